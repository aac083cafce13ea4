"""One puzzle being answered."""

import copy
import operator
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from llm_envs.core.events import EVERYONE, Event
from llm_envs.core.game import OVER, State
from llm_envs.core.moves import Move
from llm_envs.core.types import Array, Mask
from llm_envs.games.web_of_lies import view
from llm_envs.games.web_of_lies.logic import Answer
from llm_envs.games.web_of_lies.puzzle import Puzzle

PUZZLE, ANSWER, RESULT = "puzzle", "answer", "result"

GIVE_UP = Move(Answer.NO.value, amount=0, name="no answer")
"""Gives 0 answers, so all open questions are wrong. As an action it would handicap `random`."""


class PuzzleState(State):
    def __init__(self, puzzle: Puzzle, room: view.Room) -> None:
        super().__init__()
        self.turn = 0
        self._puzzle = puzzle
        self._view = view.first_view(puzzle.logic, room)
        self._given: list[int] = []

    def legal(self, seat: int) -> Mask:
        asked = self.turn != OVER
        return np.array([asked, asked, asked and self._puzzle.offers_unknown], np.int8)

    def allows(self, action: int) -> bool:
        return action != Answer.UNKNOWN or self._puzzle.offers_unknown

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        key = self._puzzle.key
        if amount != GIVE_UP.amount:
            self._given.append(action)
            view.note_answer(self._view, action)
            if len(self._given) < len(key):
                return None
        self.turn = OVER
        view.close(self._view)
        return [float(self._right() == len(key))]

    def observe(self, seat: int) -> Array:
        return self._view.copy()

    def events(self) -> list[Event]:
        """Caught up on demand, so that a player of the numeric view never waits for text."""
        events = self._events
        if not events:
            events.append(Event(PUZZLE, EVERYONE, 0, (self._puzzle.text(),)))
        for number in range(len(events), len(self._given) + 1):
            events.append(Event(ANSWER, EVERYONE, 0, (number, self._given[number - 1])))
        if self.turn == OVER and events[-1].kind != RESULT:
            events.append(Event(RESULT, EVERYONE, 0, (self._right(), len(self._puzzle.key))))
        return events

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The puzzle never changes, and copying it would cost more than playing it."""
        twin = copy.copy(self)
        twin._view, twin._given = self._view.copy(), self._given.copy()
        twin._events = self._events.copy()
        return twin

    def _right(self) -> int:
        return sum(map(operator.eq, self._given, self._puzzle.key))
