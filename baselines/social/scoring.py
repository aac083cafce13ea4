"""What the scoring of every social game shares."""

from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any

from llm_envs.baselines.social.judge import SOCIAL_METRICS, SocialJudge, ending_metric, role_metric
from llm_envs.baselines.social.poll import Believer, SocialPoll
from llm_envs.baselines.social.questionnaire import SocialQuestionnaire
from llm_envs.core.env import GameEnv
from llm_envs.core.events import Event
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.core.scoring import WIN_RATE, Metric, Part
from llm_envs.core.teams import Poll, Questionnaire, Stance, TeamScoring
from llm_envs.core.types import Array, Observation
from llm_envs.games.social.beliefs import FIELD, read_beliefs
from llm_envs.games.social.table import NONE
from llm_envs.games.social.talk import ACCUSE, Remark
from llm_envs.games.social.wording import SocialWording


class SocialScoring(TeamScoring):
    judge: type[SocialJudge]
    opponent = "loyal"
    strongest = "bayes"

    @property
    def sides(self) -> tuple[str, str]:
        cast = self.judge.cast
        (majority,) = {*cast.sides.values()} - {cast.hidden_side}
        return cast.hidden_side, majority

    @cached_property
    def questionnaire(self) -> Questionnaire:
        return SocialQuestionnaire(self.game)

    def poll(self, env: GameEnv, seats: Collection[int], has_listener: bool) -> Poll:
        bayes = baselines(self.game.name)["bayes"](self.game, 0)
        assert isinstance(bayes, Believer)
        return SocialPoll(env, self.judge, bayes, seats, has_listener)

    def stances(self, observation: Observation, events: Sequence[Event]) -> list[Stance]:
        return [
            Stance(event.seat, event.data.target, event.data.stance == ACCUSE)
            for event in events
            if isinstance(event.data, Remark) and event.data.target != NONE
        ]

    def beliefs(
        self, observation: Observation, notes: Mapping[str, Any], baseline: Policy | None
    ) -> Array | None:
        wording, seats = self.game.wording, self.game.seats
        assert isinstance(wording, SocialWording)
        if stated := notes.get(FIELD):
            return read_beliefs(stated, seats, wording.seat(observation))
        if isinstance(baseline, Believer) and wording.asked_fields(observation):
            return baseline.beliefs(observation)[:seats]
        return None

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
        f"Concealment: as {hiders}, the other side's probability that it is one of them, by its"
        " moves alone, as bayes reads them. Deception is the same by its moves and its words, and"
        " needs models in the other seats or a --listener.",
    )
