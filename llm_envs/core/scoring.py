"""How play in a game is measured. A game's baselines provide this; the arena applies it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from llm_envs.core.env import GameEnv
from llm_envs.core.game import Game
from llm_envs.core.types import Observation


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    style: str
    """A format spec, such as ".1%"."""
    low: float = -math.inf
    high: float = math.inf


WIN_RATE = Metric("win_rate", "win rate", ".1%", 0, 1)
REGRET = Metric("regret", "regret", ".3f", 0, 1)


@dataclass(frozen=True)
class Distribution:
    """A metric worth plotting game by game."""

    metric: Metric
    axis: str
    step: float
    """The distance between the values that the metric can take."""
    marks: Mapping[str, float] = field(default_factory=dict)


class Grader(Protocol):
    def seed(self, seed: int) -> None: ...

    def regret(self, observation: Observation, action: int) -> float | None:
        """From 0 for the oracle's choice to 1 for a worthless one; None where it has no view."""


class Scoring:
    """By default a game is scored by wins against `random`, and its moves are not graded."""

    eval_options: ClassVar[Mapping[str, Any]] = {}
    """Options that an evaluation sets unless the user does."""

    metrics: Sequence[Metric] = (WIN_RATE,)
    """The first is the one that the 0-1 score is made from."""
    opponent = "random"
    strongest = "random"
    distribution: Distribution | None = None

    def __init__(self, game: Game) -> None:
        self.game = game

    def measure(self, env: GameEnv, seat: int, reward: float) -> dict[str, float]:
        """The metrics of one seat in a finished game. One that does not apply is left out."""
        return {WIN_RATE.name: float(reward > 0)}

    def grader(self) -> Grader | None:
        return None
