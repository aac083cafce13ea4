"""What a player is to the rest of the package."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np

from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.moves import Action, Move
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.types import Array, Mask, Observation


class Policy(ABC):
    """Chooses moves from one seat's observation. It knows the rules, but never a game's state."""

    reads: ClassVar[Literal["numeric", "text"]] = "numeric"
    version = ""
    """Tells apart policies of one name, such as two sets of weights, in a leaderboard."""

    def __init__(self, game: Game, seed: int | None = None) -> None:
        self.game = game
        self.seed(seed)

    @classmethod
    def plays(cls, game: Game) -> bool:
        """False for options that the policy was not made for, and refuses."""
        return True

    def seed(self, seed: int | None) -> None:
        """Restart the policy's random streams, which are unrelated to an env's of the same seed."""
        self._seed = derive(checked_seed(seed), "policy")
        self.stream = np.array([self._seed], np.uint64)
        self._rng: np.random.Generator | None = None

    @property
    def rng(self) -> np.random.Generator:
        """Randomness for Python code, as `stream` is for compiled code."""
        if self._rng is None:
            self._rng = np.random.default_rng(self._seed)
        return self._rng

    def reset(self) -> None:  # noqa: B027
        """Called before each game, for a policy that remembers."""

    @abstractmethod
    def act(self, observation: Observation) -> Action: ...

    def probabilities(self, observation: Observation) -> Array | None:
        """The exact chance of each action, from a policy that knows it."""
        return None

    def act_batch(self, views: Array, masks: Mask) -> Array:
        """An action for each row of a batch's `observation` and `action_mask`."""
        if self.reads != "numeric":
            raise UsageError(f"{type(self).__name__} reads text, which a batch does not have.")
        rows = zip(views, masks, strict=True)
        moves = (self.act({"observation": view, "action_mask": mask}) for view, mask in rows)
        return np.array(list(map(self._as_index, moves)))

    def _as_index(self, move: Action) -> int | np.integer[Any]:
        if not isinstance(move, Move):
            return move
        if move.amount is not None or move.amounts:
            raise UsageError(f"{type(self).__name__} names an amount, which a batch does not take.")
        return move.action
