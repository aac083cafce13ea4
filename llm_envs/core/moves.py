"""A move, and a game written down as its moves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

MAX_SPEECH = 1000


@dataclass(frozen=True, slots=True)
class Move:
    """An action with what an index cannot hold. `str(move)` is its canonical name once parsed."""

    action: int
    amount: int | None = None
    """An exact quantity, such as a bet, in the games that have one."""
    say: str = ""
    """Speech, which other seats hear."""
    then: tuple[int, ...] = ()
    """Further actions by the same seat, where one reply stands for several steps."""
    name: str = field(default="", compare=False)
    amounts: tuple[int, ...] = ()
    """Several quantities, such as the cards on each side of a trade. They go with the last step."""

    def steps(self) -> list["Move"]:
        """The single steps that the move stands for, without its speech."""
        if not self.then:
            return [Move(self.action, self.amount, amounts=self.amounts)]
        *middle, last = self.then
        return [
            Move(self.action, self.amount),
            *map(Move, middle),
            Move(last, amounts=self.amounts),
        ]

    def __str__(self) -> str:
        return self.name or f"action {self.action}"


Action: TypeAlias = int | np.integer[Any] | Move


@lru_cache(maxsize=4096)
def named_move(action: int, name: str) -> Move:
    """An action with its name. Looking one up takes a tenth as long as making a frozen object."""
    return Move(action, name=name)


def as_move(action: Action) -> Move:
    return action if isinstance(action, Move) else Move(int(action))


def index_of(action: Action) -> int:
    return int(action.action if isinstance(action, Move) else action)


@dataclass(frozen=True)
class GameRecord:
    """All that it takes to play a game again, hidden state included."""

    game: str
    options: Mapping[str, Any]
    seed: int
    setup: Mapping[str, Any]
    moves: tuple[int | Move, ...]
