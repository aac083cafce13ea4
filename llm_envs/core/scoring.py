"""How play in a game is measured. A game's baselines provide this; the arena applies it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, TypeAlias

from llm_envs.core.env import GameEnv
from llm_envs.core.events import agent_name
from llm_envs.core.exploiting import Exploiter
from llm_envs.core.game import Game
from llm_envs.core.grading import Grader, LuckRemover
from llm_envs.core.moves import Action
from llm_envs.core.policy import Policy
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
    unit: str = ""
    """What it is measured in, where the label does not say."""
    by_rival: bool = False
    """A judge gives it for each other seat, and a ranking shows it by who sat there."""

    def against(self, rival: int | str) -> "Metric":
        """Its part that concerns one seat, or one player."""
        name, label = f"{self.name}/{rival}", f"{self.label} {rival}"
        return replace(self, name=name, label=label, by_rival=False)

    @property
    def raw(self) -> "Metric":
        """Its twin with the luck left in."""
        return replace(self, name=f"{self.name}_raw", label=f"raw {self.label}")


REWARD = Metric("reward", "reward", ".3f", lower_is_better=False)
WIN_RATE = Metric("win_rate", "win rate", ".1%", 0, 1, lower_is_better=False)
REGRET = Metric("regret", "regret", ".3f", 0, lower_is_better=True)
"""The mean loss of a graded move. The game's grader gives it a unit and a bound."""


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
    """One line of the scorecard of `eval all`. Changing a task changes the suite's version.

    A spread is the standard deviation of a middling player's score over one position or one game.
    Sizes and expected intervals follow from it. `python -m benchmarks.suite` measures the figures.
    """

    name: str
    games: int
    """Its size in whole games."""
    options: Mapping[str, Any] = MappingProxyType({})
    position_spread: float = 0.87
    """The default is that of a choice between two moves."""
    game_spread: float | None = None
    ends: tuple[float, float] | None = None
    """The first metric's long-run means at the scores 0 and 1.

    They give a score from the first game on. The suite plays a task that has them in whole games,
    and any other in graded positions.
    """


class Judge:
    """Follows one game, and measures one seat's play in it. A judge may see everything."""

    policies: Sequence[Policy] = ()
    """Who sits where. The arena sets it before the first move."""

    def __init__(self, env: GameEnv, seat: int, seed: int, grade: bool) -> None:
        """`grade` is False when the user wants no costly analysis."""
        self.env, self.seat, self.seed, self.grade = env, seat, seed, grade

    @property
    def watches(self) -> bool:
        return type(self).watch is not Judge.watch

    def watch(self, turn: Turn) -> None:
        """Called after each move, by any seat."""

    def outcome(self, reward: float) -> dict[str, Measure]:
        """The finished game's metrics, luck and all. One that does not apply is left out."""
        return {REWARD.name: reward, WIN_RATE.name: float(reward > 0)}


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
    margin: Margin | None = None
    most_deals: int | None = None
    """How many deals there are, if the game draws on a fixed stock."""
    remarks: Sequence[str] = ()
    """Shown under the results."""
    opening_share = 0.15
    """The share of a game's decisions that give no graded position, as many games begin alike."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds its own grader and luck remover, which hold compiled code."""
        built = "grader", "luck_remover"
        return {name: value for name, value in vars(self).items() if name not in built}

    @cached_property
    def grader(self) -> Grader | None:
        """What values the game's moves, if anything does."""
        return None

    @cached_property
    def luck_remover(self) -> LuckRemover | None:
        """What takes the luck out of the game's results, if anything does."""
        return None

    def exploiter(self) -> Exploiter | None:
        """What finds a player's exploitability, if anything does."""
        return None

    def was_played_out(self, env: GameEnv) -> bool:
        """Whether a game reached its true end. One that was cut short keeps its raw result."""
        return not env.truncated

    def outcome_of(self, reward: float) -> float:
        """The first metric's total for a reward that has had its luck removed."""
        return reward

    def graded_metrics(self) -> list[Metric]:
        """The metrics, with those that luck removal and grading add."""
        first, *others = self.metrics
        if self.luck_remover:  # Without its luck, it no longer shows its direction by the rewards.
            first = replace(first, lower_is_better=self.outcome_of(1) < self.outcome_of(0))
        if self.luck_remover and all(each.name != first.raw.name for each in others):
            others.insert(0, first.raw)
        if grader := self.grader:
            others = [each for each in others if each.name != REGRET.name]
            style = ".3f" if grader.worst < 100 else ".2f"
            others.append(replace(REGRET, style=style, high=grader.worst, unit=grader.unit))
        return [first, *others]

    @cached_property
    def _own_sides(self) -> list[Part]:
        return [Part(name, name) for name in map(agent_name, range(self.game.seats))]

    def parts(self, env: GameEnv) -> Sequence[Part]:
        """Each seat's side and role in a finished game. Ratings allow for their advantages."""
        return self._own_sides

    def is_worth_asking(self, observation: Observation) -> bool:
        """Whether a decision may become a graded position. If not, a like one is tried."""
        return True

    def hints(self, observation: Observation) -> Array | None:
        """What an oracle makes of one seat's observation, for the game's picture to show."""
        return None

    def setup(self, deal: int) -> Mapping[str, Any] | None:
        """The scripted set-up, if any, of an evaluation's deal number `deal`."""
        return None
