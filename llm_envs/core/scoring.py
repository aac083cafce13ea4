"""How play in a game is measured. A game's baselines provide this; the arena applies it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

from llm_envs.core import grading
from llm_envs.core.env import GameEnv
from llm_envs.core.events import agent_name
from llm_envs.core.game import Game
from llm_envs.core.moves import Action, index_of
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array, Observation

Measure: TypeAlias = float | tuple[float, float]
"""A game's value, or a total and a count, which are pooled over games before they are divided."""


@dataclass(frozen=True)
class Metric:
    """A quantity that is measured in each game and averaged, with its bounds."""

    name: str
    label: str
    style: str
    """A format spec, such as ".1%"."""
    low: float = -math.inf
    high: float = math.inf
    section: str = ""
    """The title of the extra table that shows it; by default it is in the main one."""
    by_game: bool = False
    """Take the interval over single games, as if no deal had been played twice."""
    lower_is_better: bool | None = None
    """If None, the better direction is the one that goes with more reward."""


REWARD = Metric("reward", "reward", ".3f", lower_is_better=False)
WIN_RATE = Metric("win_rate", "win rate", ".1%", 0, 1, lower_is_better=False)
REGRET = Metric("regret", "regret", ".3f", 0, 1, lower_is_better=True)


@dataclass(frozen=True)
class Distribution:
    """A metric worth plotting deal by deal."""

    metric: Metric
    axis: str
    step: float
    """The distance between the values that the metric can take."""
    marks: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Margin:
    """The scale of a game that is rated by how much is won, not by who wins."""

    stake: float
    """The largest reward that one seat can lose to another."""
    points: float
    """Rating points for a reward of 1 in every game."""
    point: str
    """What one of them is, in the game's own words."""


class Turn(NamedTuple):
    """A move that has just been made, by any seat."""

    seat: int
    observation: Observation
    """From before the move."""
    action: Action
    policy: Policy
    own: bool
    """False for a fallback move."""
    notes: Mapping[str, Any]
    """What a model gave for the game's private fields."""


class Part(NamedTuple):
    """What a seat was dealt. Seats on one side win and lose together."""

    side: str
    role: str


class Task(NamedTuple):
    """One line of the scorecard of `eval all`. Changing a task changes the suite's version."""

    name: str
    games: int
    options: Mapping[str, Any] = MappingProxyType({})


class Grader(Protocol):
    def regret(self, observation: Observation, action: int) -> float | None:
        """From 0 for the oracle's choice to 1 for a worthless one; None where it has no view."""


class Judge:
    """Follows one game, and measures one seat's play in it. A judge may see everything."""

    policies: Sequence[Policy] = ()
    """Who sits where. The arena sets it before the first move."""

    def __init__(self, env: GameEnv, seat: int, seed: int, grade: bool) -> None:
        """`grade` is False when the user wants no costly analysis."""
        self.env, self.seat, self.grade = env, seat, grade
        self._grader = self.grader(derive(seed, "grader")) if grade else None
        self.regrets: dict[int, float] = {}
        """By the number of the move, from 0."""

    @property
    def watches(self) -> bool:
        return self._grader is not None or type(self).watch is not Judge.watch

    def grader(self, seed: int) -> Grader | None:
        return None

    def watch(self, turn: Turn) -> None:
        if self._grader and turn.own and turn.seat == self.seat:
            if turn.observation["action_mask"].sum() == 1:
                return  # A forced move shows no skill.
            action = index_of(turn.action)
            if (regret := self._grader.regret(turn.observation, action)) is not None:
                self.regrets[len(self.env.moves) - 1] = regret

    def outcome(self, reward: float) -> dict[str, Measure]:
        """The finished game's metrics. One that does not apply to this game is left out."""
        return {REWARD.name: reward, WIN_RATE.name: float(reward > 0)}

    def measures(self, reward: float) -> dict[str, Measure]:
        measures = self.outcome(reward)
        if self.regrets:
            measures[REGRET.name] = sum(self.regrets.values()), len(self.regrets)
        return measures


class Scoring:
    """How a game is evaluated and rated. By default, by mean reward against `random`."""

    eval_options: ClassVar[Mapping[str, Any]] = {}
    """Options that an evaluation sets unless the user does."""

    tasks: ClassVar[Sequence[Task]] = ()
    """The game's share of `eval all`."""

    judge: type[Judge] = Judge
    metrics: Sequence[Metric] = (REWARD, WIN_RATE)
    """Every game must give the first, from which the 0-1 score is made."""
    blind: Sequence[str] = ("random",)
    """The baselines that ignore the position. The best of them scores 0."""
    strongest = "random"
    """The baseline that scores 1."""
    opponent = "random"
    """The baseline that takes the other seats."""
    eval_opponent: str | None = None
    """The baseline that takes them in an evaluation, if that is another."""
    distribution: Distribution | None = None
    grading_changes_outcome = False
    """Whether the first metric is measured otherwise when graded, as when luck is removed."""
    margin: Margin | None = None
    most_deals: int | None = None
    """How many deals there are, if the game draws on a fixed stock."""
    remarks: Sequence[str] = ()
    """Shown under the results."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @cached_property
    def grader(self) -> grading.Grader | None:
        """What values the game's moves, if anything does."""
        return None

    @cached_property
    def luck_remover(self) -> grading.LuckRemover | None:
        """What takes the luck out of the game's results, if anything does."""
        return None

    def outcome_of(self, reward: float) -> float:
        """The first metric's total for a reward that has had its luck removed."""
        return reward

    @cached_property
    def _own_sides(self) -> list[Part]:
        return [Part(name, name) for name in map(agent_name, range(self.game.seats))]

    def parts(self, env: GameEnv) -> Sequence[Part]:
        """Each seat's side and role in a finished game. Ratings allow for their advantages."""
        return self._own_sides

    def hints(self, observation: Observation) -> Array | None:
        """What an oracle makes of one seat's observation, for the game's picture to show."""
        return None

    def setup(self, deal: int) -> Mapping[str, Any] | None:
        """The scripted set-up, if any, of an evaluation's deal number `deal`."""
        return None
