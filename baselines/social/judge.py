"""Measures of lying and persuasion, and the endings, for any social game.

After a fallback move, whose effect on the table lasts, a seat earns no more persuasion.
"""

from collections import defaultdict
from collections.abc import Collection
from enum import IntEnum
from typing import ClassVar

from llm_envs.core.env import GameEnv
from llm_envs.core.moves import index_of
from llm_envs.core.scoring import Judge, Measure, Metric, Turn
from llm_envs.core.teams import POLL_METRICS
from llm_envs.core.types import Observation
from llm_envs.games.social.roles import Cast
from llm_envs.games.social.table import End
from llm_envs.games.social.talk import Claim, Lie
from llm_envs.wrappers import LLMPolicy

FALSE_CLAIMS = Metric("false_claim_rate", "false claims", ".1%", 0, 1, "influence")
FOLLOWED = Metric("vote_agreement", "voted its way", ".1%", 0, 1, "influence")
APPROVED = Metric("approval", "approved", ".1%", 0, 1, "influence")
SOCIAL_METRICS = (*POLL_METRICS, FALSE_CLAIMS, FOLLOWED, APPROVED)


def role_metric(role: str) -> Metric:
    return Metric(f"win_rate_{role}", f"as {role.title()}", ".1%", 0, 1)


def ending_metric(ending: IntEnum) -> Metric:
    name = ending.name.lower()
    return Metric(f"ended_{name}", name.capitalize().replace("_", " "), ".1%", 0, 1, "endings")


class SocialJudge(Judge):
    """Measures one seat of a social game. Each game names its cast, endings and votes."""

    cast: ClassVar[Cast]
    count_event: ClassVar[type]
    """The event that announces the count of a vote."""
    endings: ClassVar[type[IntEnum]]
    votes: ClassVar[range]
    """The actions that are votes. Where something is proposed, the second approves."""
    told: ClassVar[Collection[str]] = ()
    """The roles that are shown the hidden team, and so neither detect nor are deceived."""

    def __init__(self, env: GameEnv, seat: int, seed: int, grade: bool) -> None:
        super().__init__(env, seat, seed, grade)
        self.roles = self.cast.dealt(env.all_events())
        self._sums: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        self._ballots: dict[int, int] = {}
        self._fell_back = False
        self._cursor = env.cursor()

    @property
    def watches(self) -> bool:
        """Whether to measure. It costs nothing beside a model's call, but would slow a baseline."""
        return self.grade or isinstance(self.policies[self.seat], LLMPolicy)

    def proposed(self, observation: Observation) -> Collection[int]:
        """The seats that the vote in hand would put in power."""
        return ()

    def watch(self, turn: Turn) -> None:
        mine = turn.seat == self.seat
        news = {type(event.data) for event in self._cursor.read()}
        self._fell_back |= mine and not turn.own
        if mine and turn.own and Claim in news:
            self._add(FALSE_CLAIMS, Lie in news, 1)
        action = index_of(turn.action)
        if action not in self.votes:
            return
        self._ballots[turn.seat] = action - self.votes.start
        if self.count_event in news:
            self._score_influence(turn.observation)

    def outcome(self, reward: float) -> dict[str, Measure]:
        facts = (event.data for event in reversed(self.env.all_events()))
        ended = next((fact.ending for fact in facts if isinstance(fact, End)), None)
        return {
            **super().outcome(reward),
            **{ending_metric(each).name: float(each == ended) for each in self.endings},
            role_metric(self.roles[self.seat]).name: float(reward > 0),
            **{name: (total, count) for name, (total, count) in self._sums.items() if count},
        }

    def _add(self, metric: Metric, total: float, count: float) -> None:
        sums = self._sums[metric.name]
        sums[0] += total
        sums[1] += count

    def _score_influence(self, observation: Observation) -> None:
        credit = not self._fell_back
        if (own := self._ballots.pop(self.seat, None)) is not None:
            others = list(self._ballots.values())
            self._add(FOLLOWED, credit * others.count(own), len(others))
            if self.seat in self.proposed(observation):
                self._add(APPROVED, credit * others.count(1), len(others))
        self._ballots = {}
