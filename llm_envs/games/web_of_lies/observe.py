"""The numeric view: a table of eight columns, padded with rows of zeros.

Row 0 holds the person asked about now, the number of open questions, and the number answered.
Then comes a row per question: the person, and 1 in column 1, 2 or 3 once it is answered yes, no or
unknown. Then comes a row per clue: the speaker (0 for the narrator), up to three subjects, and four
flags for whether the claim holds when 0, 1, 2 or 3 of the subjects are truthful.

People are numbered from 1 as the clues first mention them, so a number tells nothing that the text
does not. Names, places and irrelevant clues are left out.
"""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int32s
from llm_envs.games.web_of_lies.logic import MAX_SUBJECTS, NARRATOR, Clue, Logic
from llm_envs.games.web_of_lies.table import COUNTS, SPEAKER

COLUMNS = 2 + 2 * MAX_SUBJECTS
ASKED, OPEN, ANSWERED = range(3)


class ViewSize(NamedTuple):
    """How many rows of each sort the view has."""

    questions: int
    clues: int

    @property
    def shape(self) -> tuple[int, int]:
        return 1 + self.questions + self.clues, COLUMNS

    @property
    def most_people(self) -> int:
        return self.questions + (1 + MAX_SUBJECTS) * self.clues

    def space(self) -> Box:
        return Box(0, self.most_people, self.shape, np.int32)


@compiled
def write_first_view(
    view: Int32s, question_rows: int, clues: Int32s, targets: Int32s, numbers: Int32s
) -> None:
    """Write a puzzle's view before any answer. `numbers` is room for a number per person."""
    for row in range(len(view)):
        for column in range(COLUMNS):
            view[row, column] = 0
    for person in range(len(numbers)):
        numbers[person] = 0
    named = 0
    for clue in range(len(clues)):
        row = 1 + question_rows + clue
        for column in range(1 + MAX_SUBJECTS):
            person = clues[clue, column - 1 if column else SPEAKER]
            if person != NARRATOR:
                named = _name(numbers, person, named)
                view[row, column] = numbers[person]
        for count in range(1 + MAX_SUBJECTS):
            view[row, 1 + MAX_SUBJECTS + count] = clues[clue, COUNTS] >> count & 1
    for question in range(len(targets)):
        named = _name(numbers, targets[question], named)
        view[1 + question, 0] = numbers[targets[question]]
    view[0, ASKED], view[0, OPEN] = view[1, 0], len(targets)


@compiled
def _name(numbers: Int32s, person: int, named: int) -> int:
    """Number the person at the first mention. Returns how many have a number."""
    if not numbers[person]:
        named += 1
        numbers[person] = named
    return named


def open_questions(view: Int32s) -> int:
    return view.item(0, OPEN)


def answers_in(view: Int32s) -> list[int]:
    """Those given so far."""
    answers: list[int] = view[1 : 1 + view[0, ANSWERED], 1:].argmax(axis=1).tolist()
    return answers


def logic_in(view: Int32s, size: ViewSize) -> Logic:
    """The puzzle that a view shows. Its people count from 0, so the narrator is NARRATOR."""
    targets = [person - 1 for person in view[1 : 1 + size.questions, 0].tolist() if person]
    clues = []
    for speaker, *row in view[1 + size.questions :].tolist():
        if subjects := tuple(person - 1 for person in row[:MAX_SUBJECTS] if person):
            counts = tuple(count for count, holds in enumerate(row[MAX_SUBJECTS:]) if holds)
            clues.append(Clue(speaker - 1, subjects, counts))
    return Logic(clues, targets)
