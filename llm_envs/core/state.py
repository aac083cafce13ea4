"""`State`: one play of a game."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVENT_KINDS, EVERYONE, Event
from llm_envs.core.types import Array, Mask

OVER = -1
"""The turn of a finished game."""
NO_AMOUNT = -1
NO_MOVE = -1
ALL_SEEING = -1
"""In place of a seat to redraw for: one who knows what any seat does, but not what is to come."""


class State(ABC):
    """A game in progress. It owns its random stream, and can be copied and pickled."""

    turn: int
    """The seat to move, or OVER."""
    opening_rewards: Sequence[float] | None = None
    """What the deal itself paid, before any move."""

    def __init__(self) -> None:
        self._events: list[Event] = []

    @abstractmethod
    def legal(self, seat: int) -> Mask:
        """A new mask of the seat's actions, all zero unless the game waits for this seat.

        Several seats may have actions at once if none learns of another's choice before its own.
        """

    @abstractmethod
    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        """Make a legal move for the seat on turn. Return each seat's reward, or None for none."""

    @abstractmethod
    def observe(self, seat: int) -> Array:
        """A new array with the seat's numeric view."""

    def apply_amounts(self, action: int, amounts: Sequence[int]) -> Sequence[float] | None:
        """`apply`, for a move with several numbers that `Game.amounts_problem` has accepted."""
        raise NotImplementedError(f"{type(self).__name__} needs apply_amounts.")

    def allows(self, action: int) -> bool:
        return bool(self.legal(self.turn)[action])

    def listeners(self) -> int:
        """The audience of what the seat on turn says."""
        return EVERYONE

    def events(self) -> list[Event]:
        """All events so far, the hidden ones too."""
        return self._events

    def emit(self, kind: str, audience: int, seat: int, *data: Any) -> None:
        """Record what `seat` did, or what happened to it."""
        self.events().append(Event(kind, audience, seat, data))

    def announce(self, audience: int, seat: int, data: tuple[Any, ...]) -> None:
        """`emit`, for a named tuple whose class is marked with `event`."""
        self.events().append(Event(EVENT_KINDS[type(data)], audience, seat, data))

    def clone(self) -> Self:
        """An independent copy, with the same future."""
        events = self.events()
        return copy.deepcopy(self, {id(events): events.copy()})

    def redraw(self, seat: int, seed: int) -> None:
        """Draw anew, from `seed`, all that `seat` cannot see and all chance to come."""
        raise UsageError(f"To be resampled, {type(self).__name__} needs a method `redraw`.")

    def resample(self, seat: int, seed: int) -> Self:
        """A copy that `seat` cannot tell from this one, and that keeps none of its secrets."""
        world = self.clone()
        world.redraw(seat, seed)
        world.events()[:] = [event for event in self.events() if event.reaches(seat)]
        world.opening_rewards = None
        return world

    def secrets(self) -> Array:
        """For `env.state()`: what no seat's view shows, in the game's `secrets_space`."""
        return np.empty(0, np.int8)
