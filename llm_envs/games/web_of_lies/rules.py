"""The rules of Web of Lies: the events, and the state of one puzzle that is being answered."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s, Int32s
from llm_envs.core.events import EVENT_KINDS, EVERYONE, Event, event
from llm_envs.core.moves import Move
from llm_envs.core.state import OVER, State
from llm_envs.core.types import Array, Mask
from llm_envs.games.web_of_lies.logic import Answer
from llm_envs.games.web_of_lies.observe import (
    ANSWERED,
    ASKED,
    OPEN,
    ViewSize,
    open_questions,
    write_first_view,
)
from llm_envs.games.web_of_lies.puzzle import Puzzle

_NO_ANSWERS = 0
GIVE_UP = Move(Answer.NO.value, amount=_NO_ANSWERS, name="no answer")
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


@compiled
def answer(view: Int32s, key: Int8s, action: int, amount: int) -> bool:
    """Answer the next question or give up, in the view. Returns whether all are now right."""
    if amount == _NO_ANSWERS:
        view[0, OPEN] = 0
    else:
        view[0, OPEN] -= 1
        view[0, ANSWERED] += 1
        view[view[0, ANSWERED], 1 + action] = 1
    view[0, ASKED] = view[1 + view[0, ANSWERED], 0] if view[0, OPEN] else 0
    return view[0, ANSWERED] == len(key) and right_answers(view, key) == len(key)


@compiled
def right_answers(view: Int32s, key: Int8s) -> int:
    right = 0
    for question in range(len(key)):
        right += view[1 + question, 1 + key[question]]
    return right


def legal_answers(offers_unknown: bool) -> Mask:
    return np.array([True, True, offers_unknown], np.int8)


class PuzzleState(State):
    def __init__(self, puzzle: Puzzle, size: ViewSize) -> None:
        super().__init__()
        self.turn = 0
        self._puzzle = puzzle
        self._view, numbers = np.empty(size.shape, np.int32), np.empty(size.most_people, np.int32)
        write_first_view(self._view, size.questions, puzzle.clues, puzzle.targets, numbers)
        self._given: list[int] = []

    def legal(self, seat: int) -> Mask:
        if self.turn == OVER:
            return np.zeros(len(Answer), np.int8)
        return legal_answers(self._puzzle.offers_unknown)

    def allows(self, action: int) -> bool:
        return action != Answer.UNKNOWN or self._puzzle.offers_unknown

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        solved = answer(self._view, self._puzzle.key, action, amount)
        if amount != _NO_ANSWERS:
            self._given.append(action)
        if open_questions(self._view):
            return None
        self.turn = OVER
        return [float(solved)]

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
            key = self._puzzle.key
            self._add(PuzzleMarked(right_answers(self._view, key), len(key)))
        return events

    def redraw(self, seat: int, seed: int) -> None:
        """A puzzle hides nothing, and leaves nothing to chance."""

    def clone(self) -> Self:
        return self.__deepcopy__(None)  # The usual way would first write the puzzle's text.

    def __deepcopy__(self, memo: object) -> Self:
        """A copy that shares the puzzle, which never changes and is slow to copy."""
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin._view, twin._given = self._view.copy(), self._given.copy()
        twin._events = self._events.copy()
        return twin

    def _add(self, data: PuzzlePosed | AnswerGiven | PuzzleMarked) -> None:
        self._events.append(Event(EVENT_KINDS[type(data)], EVERYONE, 0, data))
