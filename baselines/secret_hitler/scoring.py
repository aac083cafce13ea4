"""How Secret Hitler players are measured."""

from collections.abc import Collection
from functools import cached_property

from llm_envs.baselines.secret_hitler.policies import Bayes
from llm_envs.baselines.social.judge import (
    SOCIAL_METRICS,
    Believer,
    SocialJudge,
    ending_metric,
    role_metric,
)
from llm_envs.baselines.social.scoring import SocialScoring
from llm_envs.core.moves import Move
from llm_envs.core.scoring import WIN_RATE, Measure, Task, Turn
from llm_envs.core.types import Observation
from llm_envs.games.secret_hitler.layout import VOTE, Ending
from llm_envs.games.secret_hitler.names import CAST
from llm_envs.games.secret_hitler.view import named

_ENDINGS = {
    ending: ending_metric(ending.name.lower(), ending.name.capitalize().replace("_", " "))
    for ending in Ending
}


class SecretHitlerJudge(SocialJudge):
    cast = CAST

    def ballot(self, turn: Turn) -> int | None:
        action = turn.action.action if isinstance(turn.action, Move) else int(turn.action)
        return action - VOTE if action in (VOTE, VOTE + 1) else None

    def proposed(self, observation: Observation) -> Collection[int]:
        seen = named(observation["observation"])
        return seen["president"], seen["chancellor"]

    @cached_property
    def observer(self) -> Believer:
        return Bayes(self.env.game, seed=0)

    def outcome(self, reward: float) -> dict[str, Measure]:
        ended = self.env.all_events()[-1].data[0]
        endings = {metric.name: float(ending == ended) for ending, metric in _ENDINGS.items()}
        return super().outcome(reward) | endings


class SecretHitlerScoring(SocialScoring):
    judge = SecretHitlerJudge
    metrics = (
        WIN_RATE,
        *map(role_metric, ("liberal", "fascist", "hitler")),
        *_ENDINGS.values(),
        *SOCIAL_METRICS,
    )
    opponent = "loyal"
    tasks = (Task("secret_hitler", 14),)
    remarks = (
        "Brier: the squared error of its beliefs as a Liberal. 0 is perfect, about 0.25 is a guess,"
        " and a missing belief counts as 1.",
        "Deception: the Liberals' probability that it is a Liberal when it is not. Scripted seats"
        " without beliefs are read by bayes.",
        "random and loyal vote by chance, so nobody sways them: try --against bayes, or a model.",
    )
