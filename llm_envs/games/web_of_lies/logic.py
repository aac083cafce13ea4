"""A puzzle without its words."""

from collections.abc import Iterable
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

NARRATOR = -1
MAX_SUBJECTS = 3


class Answer(IntEnum):
    """Whether a person tells the truth. These are the game's actions."""

    YES = 0
    NO = 1
    UNKNOWN = 2


_NAMES: dict[int, str] = {answer: answer.name.lower() for answer in Answer}


class Clue(NamedTuple):
    """A clue: `speaker` is truthful just when the number of truthful `subjects` is in `counts`.

    Every kind of clue has this form. The narrator is always truthful, and "I am the same kind as B"
    says that 0 or 2 of the speaker and B are.
    """

    speaker: int
    subjects: tuple[int, ...]
    counts: tuple[int, ...]


class Logic(NamedTuple):
    """The clues and the people asked about, in the order of the text. People count from 0."""

    clues: list[Clue]
    targets: list[int]


SAME_KIND, OTHER_KIND = (0, 2), (1,)
# Indexed by whether the claim is "tells the truth" rather than "lies".
ONE_IS = (0,), (1,)
ONE_OF_TWO_IS = (0, 1), (1, 2)
COUNTING_CLAIMS = [counts for size in (1, 2) for counts in combinations(range(4), size)]


def canonical(answers: Iterable[int]) -> str:
    """The answers as a move's name, such as "yes, no"."""
    return ", ".join(map(_NAMES.__getitem__, answers))
