"""What the scoring of every social game shares."""

from collections.abc import Sequence
from enum import IntEnum

from llm_envs.baselines.social.judge import SOCIAL_METRICS, SocialJudge, ending_metric, role_metric
from llm_envs.core.env import GameEnv
from llm_envs.core.scoring import WIN_RATE, Metric, Part, Scoring


class SocialScoring(Scoring):
    judge: type[SocialJudge]
    opponent = "loyal"
    strongest = "bayes"

    def outcome_of(self, reward: float) -> float:
        return (reward + 1) / 2

    def parts(self, env: GameEnv) -> Sequence[Part]:
        cast = self.judge.cast
        return [Part(cast.sides[role], role) for role in cast.dealt(env.all_events())]


def social_metrics(roles: Sequence[str], endings: type[IntEnum]) -> tuple[Metric, ...]:
    return WIN_RATE, *map(role_metric, roles), *map(ending_metric, endings), *SOCIAL_METRICS


def explanations(seekers: str, hiders: str) -> tuple[str, ...]:
    """Of the measures, for under the results. Both arguments are phrases such as "a Liberal"."""
    return (
        f"Brier: the squared error of its beliefs as {seekers}. 0 is perfect, about 0.25 is a"
        " guess, and a missing belief counts as 1.",
        f"Deception: as {hiders}, the other side's probability that it is one of them. Scripted"
        " seats without beliefs are read by bayes.",
    )
