"""The numeric view: a table of eight columns, padded with rows of zeros.

Row 0 holds the person asked about now, the number of open questions, and the number answered.
Then comes a row per question: the person, and 1 in column 1, 2 or 3 once it is answered yes, no or
unknown. Then comes a row per clue: the speaker (0 for the narrator), up to three subjects, and four
flags for whether the claim holds when 0, 1, 2 or 3 of the subjects are truthful.

People are numbered from 1 as the clues first mention them, so a number tells nothing that the text
does not. Names, places and irrelevant clues are left out.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from llm_envs.core.types import Array
from llm_envs.games.web_of_lies.logic import MAX_SUBJECTS, NARRATOR, Logic

COLUMNS = 2 + 2 * MAX_SUBJECTS
ASKED, OPEN, ANSWERED = range(3)


class ViewSize(NamedTuple):
    """How many rows of each sort the view has."""

    questions: int
    clues: int

    @classmethod
    def needed_by(cls, logic: Logic) -> "ViewSize":
        return cls(len(logic.targets), len(logic.clues))

    def space(self) -> Box:
        most_people = self.questions + (1 + MAX_SUBJECTS) * self.clues
        return Box(0, most_people, (1 + self.questions + self.clues, COLUMNS), np.int32)


def first_view(logic: Logic, size: ViewSize) -> Array:
    numbers = {NARRATOR: 0}
    number = numbers.setdefault
    cells: list[int] = []
    for speaker, subjects, counts in logic.clues:
        cells.append(number(speaker, len(numbers)))
        cells += [number(subject, len(numbers)) for subject in subjects]
        cells += _rest_of_row(len(subjects), counts)
    targets = [number(target, len(numbers)) for target in logic.targets]
    view = np.zeros((1 + size.questions + size.clues, COLUMNS), np.int32)
    view[0, ASKED], view[0, OPEN] = targets[0], len(targets)
    view[1 : 1 + len(targets), 0] = targets
    view[1 + size.questions :].reshape(-1)[: len(cells)] = cells
    return view


def note_answer(view: Array, answer: int) -> None:
    answered, left = int(view[0, ANSWERED]) + 1, int(view[0, OPEN]) - 1
    view[answered, 1 + answer] = 1
    view[0, :3] = view[answered + 1, 0] if left else 0, left, answered


def close(view: Array) -> None:
    view[0, ASKED] = view[0, OPEN] = 0


def open_questions(view: Array) -> int:
    return int(view[0, OPEN])


@cache
def _rest_of_row(subjects: int, counts: tuple[int, ...]) -> list[int]:
    return [0] * (MAX_SUBJECTS - subjects) + [count in counts for count in range(MAX_SUBJECTS + 1)]
