"""The rules of Web of Lies: the events, and the state of one puzzle that is being answered."""

import copy
import operator
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from llm_envs.core.events import EVENT_KINDS, EVERYONE, Event, event
from llm_envs.core.moves import Move
from llm_envs.core.state import OVER, State
from llm_envs.core.types import Array, Mask
from llm_envs.games.web_of_lies import observe
from llm_envs.games.web_of_lies.logic import Answer
from llm_envs.games.web_of_lies.puzzle import Puzzle

GIVE_UP = Move(Answer.NO.value, amount=0, name="no answer")
"""The move that leaves all open questions wrong. As an action it would handicap `random`."""


@event("puzzle")
class PuzzlePosed(NamedTuple):
    text: str


@event("answer")
class AnswerGiven(NamedTuple):
    question: int  # counted from 1
    answer: int


@event("result")
class PuzzleMarked(NamedTuple):
    right: int
    questions: int


class PuzzleState(State):
    def __init__(self, puzzle: Puzzle, size: observe.ViewSize) -> None:
        super().__init__()
        self.turn = 0
        self._puzzle = puzzle
        self._view = observe.first_view(puzzle.logic, size)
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
            observe.note_answer(self._view, action)
            if len(self._given) < len(key):
                return None
        self.turn = OVER
        observe.close(self._view)
        return [float(self._right() == len(key))]

    def observe(self, seat: int) -> Array:
        return self._view.copy()

    def events(self) -> list[Event]:
        """The events, made on demand so that a player of the numeric view never waits for text."""
        events = self._events
        if not events:
            self._add(PuzzlePosed(self._puzzle.text()))
        for question in range(len(events), len(self._given) + 1):
            self._add(AnswerGiven(question, self._given[question - 1]))
        if self.turn == OVER and not isinstance(events[-1].data, PuzzleMarked):
            self._add(PuzzleMarked(self._right(), len(self._puzzle.key)))
        return events

    def clone(self) -> Self:
        return copy.deepcopy(self)  # The usual way would first write the puzzle's text.

    def __deepcopy__(self, memo: object) -> Self:
        """A copy that shares the puzzle, which never changes and is slow to copy."""
        twin = copy.copy(self)
        twin._view, twin._given = self._view.copy(), self._given.copy()
        twin._events = self._events.copy()
        return twin

    def _add(self, data: PuzzlePosed | AnswerGiven | PuzzleMarked) -> None:
        self._events.append(Event(EVENT_KINDS[type(data)], EVERYONE, 0, data))

    def _right(self) -> int:
        return sum(map(operator.eq, self._given, self._puzzle.key))
