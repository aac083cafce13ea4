"""Heads-up no-limit betting without the cards, from which trees are built and lines retraced."""

from typing import NamedTuple, Self

import numpy as np

from llm_envs.baselines.poker.cfr.situations import (
    ALL_IN,
    BIG_BLIND,
    BUTTON,
    MINE,
    POT_SHARES,
    THEIRS,
)
from llm_envs.core.types import Array
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.table import CALL, FOLD

TURN, RIVER = 2, 3

# The raises short of all in that open the betting, that answer one raise, and that answer two.
_RAISES = ((2, 3, 4), (2, 3), (2,))
_FIRST_STREET_RAISES = ((2, 3, 4), (2, 3, 4), (2, 3))
# A raise that would commit more of the stack than this is left to the all-in.
_MOST_COMMITTED = 0.6


class Betting(NamedTuple):
    """A hand's betting so far, in chips. Each pair is the button's and then the big blind's."""

    stack: float
    """The effective stack, after the antes."""
    big_blind: float
    antes: float
    committed: tuple[float, float]
    """Over all streets."""
    raises: tuple[tuple[int, int], ...] = ((0, 0),)
    """For each street so far."""
    turn: int = BUTTON
    drew: tuple[int, int] = (0, 0)
    """Cards + 1, or 0 before the draw."""

    @property
    def street(self) -> int:
        return len(self.raises) - 1

    @property
    def level(self) -> float:
        """What a player must have committed to stay in."""
        return max(self.committed)

    @property
    def pot(self) -> float:
        """The pot after a call."""
        return self.antes + 2 * self.level

    @property
    def to_call(self) -> float:
        return self.level - self.committed[self.turn]

    @property
    def call_ends_street(self) -> bool:
        opener = BIG_BLIND if self.street else BUTTON
        return self.turn != opener or any(self.raises[-1])

    def raise_level(self, move: int) -> float:
        """What the player has committed after that raise."""
        if move == ALL_IN:
            return self.stack
        increment = max(int(POT_SHARES[move] * self.pot), self.big_blind, self.to_call)
        return min(self.level + increment, self.stack)

    def moves(self) -> list[int]:
        """The moves that a tree offers here."""
        moves = [FOLD, CALL] if self.to_call else [CALL]
        if self.level == self.stack:
            return moves
        menus, count = _RAISES if self.street else _FIRST_STREET_RAISES, sum(self.raises[-1])
        sizes = menus[count] if count < len(menus) else ()
        most = self.level + _MOST_COMMITTED * (self.stack - self.level)
        return [*moves, *(move for move in sizes if self.raise_level(move) <= most), ALL_IN]

    def call(self) -> Self:
        """After a check or a call, which may begin the next street."""
        called = self._replace(committed=(self.level, self.level), turn=1 - self.turn)
        return called.next_street() if self.call_ends_street else called

    def raise_to(self, level: float) -> Self:
        button, blind = self.raises[-1]
        if self.turn == BUTTON:
            committed, raises = (level, self.level), (button + 1, blind)
        else:
            committed, raises = (self.level, level), (button, blind + 1)
        return self._replace(
            committed=committed, raises=(*self.raises[:-1], raises), turn=1 - self.turn
        )

    def draw(self, cards: int) -> Self:
        if self.turn == BIG_BLIND:
            return self._replace(drew=(0, cards + 1), turn=BUTTON)
        return self._replace(drew=(cards + 1, self.drew[BIG_BLIND])).next_street()

    def next_street(self) -> Self:
        return self._replace(raises=(*self.raises, (0, 0)), turn=BIG_BLIND)

    def view(self) -> Array:
        """As much of the numeric view of the player to act as `situation` reads."""
        view = np.zeros(THEIRS + layout.SEAT_SIZE, np.float32)
        view[layout.STREET + self.street] = 1
        view[layout.BIG_BLIND], view[layout.POT] = self.big_blind, self.antes + sum(self.committed)
        for start, position in ((MINE, self.turn), (THEIRS, 1 - self.turn)):
            view[start + layout.STACK] = self.stack - self.committed[position]
            view[start + layout.BUTTON] = position == BUTTON
            view[start + layout.DREW] = self.drew[position] / 8
            view[start + layout.BETS] = self.committed[position]
            for street, raises in enumerate(self.raises):
                view[start + layout.RAISES + street] = raises[position] / 4
        return view


Line = tuple[Betting, ...]
"""The betting before each of some moves in a row."""
