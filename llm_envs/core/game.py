"""`Game`: the rules under some options."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar, Protocol

import numpy as np
from gymnasium.spaces import Box

from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.errors import UsageError
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.settings import Settings
from llm_envs.core.state import State
from llm_envs.core.state_array import Fork, StateArray
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import Wording


class Game(ABC):
    """A game's rules under fixed options. It holds nothing about any one play of it."""

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Raised when a seed and moves lead to another game, so that results are not pooled."""
    featured: ClassVar[bool] = False
    """Whether the viewer suggests it to somebody who has not chosen a game."""
    reward_unit: ClassVar[str] = ""
    """What a reward counts, in the plural, where that is more than a win or a loss."""
    round_opener: ClassVar[str] = ""
    """The kind of event that clears the table for a new round. The viewer also draws the old."""
    options_type: ClassVar[type[Settings]] = Settings
    earlier_options: ClassVar[Mapping[str, Any]] = {}
    """For each option added since a release, the value that its stored games were played with."""
    setup_type: ClassVar[type[Settings]] = Settings
    """What `reset(options=...)` may script. Every field needs a default."""

    seats: int
    actions: int
    view_space: Box
    wording: Wording
    has_simultaneous_moves = True
    """Whether several seats may be waited for at once. False spares looking for them."""
    secrets_space = Box(0, 0, (0,), np.int8)
    """Of `State.secrets`."""
    max_moves = 10_000
    """A game that is not over after this many moves is truncated. It is far above real play."""

    def __init__(self, options: Any) -> None:
        self.options = options

    @abstractmethod
    def start(self, seed: int, setup: Any) -> State:
        """Deal a new game. Whatever `setup` leaves open comes from `seed`."""

    def deal(self, seed: int) -> State:
        """Start a game with no script."""
        return self.start(seed, self.setup_type())

    def reconstruct(self, observation: Observation) -> State:
        """A state in which the seat on turn has this observation. What it hides may be anything."""
        raise UsageError(f"To be resampled from an observation, {self.name} needs `reconstruct`.")

    def next_seed(self, last: int | None) -> int:
        """The seed for a reset that gives none. `last` is None before the first game."""
        return checked_seed(None) if last is None else derive(last, "next game")

    def amount_problem(self, view: Array, action: int, amount: int) -> str | None:
        """Why a legal action may not carry this amount, or None if it may."""
        return f"a move in {self.name} takes no amount"

    def amounts_problem(self, view: Array, action: int, amounts: Sequence[int]) -> str | None:
        """Why a legal action may not carry these several numbers, or None if it may."""
        return f"a move in {self.name} takes no list of amounts"

    def draw(self, sight: Sight) -> Picture | None:
        """The position as a picture, if the game has one. A built-in game's is in `render.py`."""
        package = f"llm_envs.games.{self.name}"
        if not find_spec(package) or not find_spec(f"{package}.render"):
            return None
        picture: Picture = import_module(f"{package}.render").draw(self, sight)
        return picture

    def state_array(self, count: int, fork: Fork | None = None) -> StateArray:
        """Room for the games of a batch."""
        return StateArray(self.deal, self.seats, count, fork)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.options,)

    def __deepcopy__(self, memo: object) -> "Game":
        return self


class HasGame(Protocol):
    """An env, a wrapped env or a batch."""

    @property
    def game(self) -> Game: ...
