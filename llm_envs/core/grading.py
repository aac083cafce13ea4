"""Grades for single moves, and results with the luck taken out. A game's baselines provide both."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from llm_envs.core.game import Game
from llm_envs.core.moves import Action, GameRecord, Move, as_move, named_move
from llm_envs.core.policy import Policy
from llm_envs.core.state import State
from llm_envs.core.types import Array, Observation

CLEAR = 2.0
"""The standard errors by which one move must lead another to count as better."""


class Grade(NamedTuple):
    regret: float
    """What the move loses against the best, in the grader's unit. It is never negative."""
    best: str
    """The best move's name: that of the move itself, if no other is clearly better."""


class Forecaster(ABC):
    """Imagines how a game in play goes on, for the graph of its chances.

    Both methods give the rewards still to come, with a row for each of about `count` imagined
    games and a column for each seat.
    """

    gives_chances = False
    """Whether its rows are a model's chances to win instead, with no game played out."""

    @abstractmethod
    def from_state(self, state: State, count: int, seed: int) -> Array:
        """For one who knows every secret, but not the chance to come."""

    @abstractmethod
    def from_observation(self, observation: Observation, count: int, seed: int) -> Array:
        """For the seat on turn, which knows only its observation."""


class Grader(ABC):
    """Values moves from one seat's observation, so that nothing hidden bears on a grade."""

    unit: str
    """Of its values, such as "big blinds"."""
    worst: float
    """The largest regret that a move can have."""
    opinions = 1
    """How many models of the other players it has. Grades use the first."""
    position_effort = 1.0
    """The effort that values a graded position. 1,000 should be made in five CPU minutes."""
    least_lead = 0.001
    """By which a graded position's best move must lead, as a share of `worst`."""
    version = 1
    """Raised when its values change, so that stored positions are made again."""

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array | None:
        """Estimates of the moves' values, with a column for each move; None if it has no view.

        The rows, at least four, are independent, and `effort` scales their number. Within a row
        the moves share their luck. A column does not depend on which other moves are asked for.
        """

    def candidates(self, observation: Observation) -> list[Move]:
        """The moves among which the best is sought, each with its name."""
        name = self.game.wording.move_name
        actions = np.flatnonzero(observation["action_mask"]).tolist()
        return [named_move(action, name(action, observation)) for action in actions]

    def kind(self, observation: Observation) -> str:
        """The kind of decision, such as "vote", by which results are broken down."""
        return "move"

    def role(self, observation: Observation) -> str:
        """The seat's role or position, in a game that has them."""
        return ""

    def situation(self, observation: Observation) -> int:
        """A number that decisions share if they are one question, which no split may divide."""
        return seed_of(observation)

    def stake(self, observation: Observation) -> float:
        """How many moves a decision counts as in a mean regret, by how much the seat has to lose.

        Without it, a player that is soon past hope in a long game would seem to make few mistakes.
        """
        return 1.0

    def forecaster(self) -> Forecaster | None:
        """What forecasts a game's result. With None, a baseline plays it out in a batch."""
        return None

    def grade(self, observation: Observation, action: Action) -> Grade | None:
        """A move's grade, the same wherever it is asked for. None for a forced or unvalued move."""
        moves, played = self.candidates(observation), replace(as_move(action), say="")
        if played not in moves:
            moves.append(played)
        elif len(moves) == 1:
            return None
        samples = self.sample_values(observation, moves, seed_of(observation))
        if samples is None:
            return None
        best, regret = self.loss(samples, moves.index(played))
        return Grade(min(regret, self.worst), str(moves[best]))

    def loss(self, samples: Array, played: int) -> tuple[int, float]:
        """The best column, and what the one played loses to it.

        It is chosen on half of the rows and valued on the rest, or noise would count as loss.
        """
        choosing, valuing = np.array_split(samples - samples[:, [played]], 2)
        by_move = np.ascontiguousarray(choosing.T)
        leads = by_move.mean(axis=1)
        # A noisy move, such as an all-in, may lead by chance. It must not hide one that is clear.
        is_clear = leads > CLEAR * by_move.std(axis=1, ddof=1) / np.sqrt(len(choosing))
        best = int(np.where(is_clear, leads, -np.inf).argmax()) if is_clear.any() else played
        regret = float(valuing[:, best].mean())
        return (best, regret) if regret > 0 else (played, 0.0)


def seed_of(observation: Observation) -> int:
    """A seed that follows from what a seat sees, and from nothing else."""
    seen = observation["observation"].tobytes() + observation["action_mask"].tobytes()
    return int.from_bytes(blake2b(seen, digest_size=7).digest())


UNKNOWN = -1
"""The style of a player whose policy cannot be simulated, such as a model."""


class LuckRemover(ABC):
    """Estimates what a game's players earn on average by their moves, with no bias."""

    @abstractmethod
    def style_of(self, policy: Policy) -> int:
        """The number by which play-outs know exactly this policy, or UNKNOWN."""

    @abstractmethod
    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        """Each seat's reward in a finished game, with the luck taken out.

        `effort` scales the work: less leaves more noise, and has the same mean.
        """

    def suits(self, styles: Sequence[int]) -> bool:
        """Whether it lessens the noise at such a table. If not, the raw result stands."""
        return True

    def as_dealt(self) -> "LuckRemover | None":
        """One that keeps the deal, for players who were seated by their roles; if there is one."""
        return None
