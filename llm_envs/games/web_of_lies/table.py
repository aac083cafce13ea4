"""A puzzle's clues as a table of numbers, which is how compiled code has them.

A row has up to three subjects, the speaker, and the clue's `counts` as bits.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from llm_envs.compiled.record import Int32s
from llm_envs.games.web_of_lies.logic import MAX_SUBJECTS, NARRATOR, Clue

SPEAKER, COUNTS, CLUE_COLUMNS = range(MAX_SUBJECTS, MAX_SUBJECTS + 3)
NO_SUBJECT = NARRATOR

_ALL_COUNTS = range(MAX_SUBJECTS + 1)
_COUNTS_IN = [
    tuple(count for count in _ALL_COUNTS if bits >> count & 1)
    for bits in range(2 ** len(_ALL_COUNTS))
]


def as_bits(counts: Iterable[int]) -> int:
    return sum(1 << count for count in counts)


def as_table(clues: Sequence[Clue]) -> Int32s:
    rows = [
        (*subjects, *[NO_SUBJECT] * (MAX_SUBJECTS - len(subjects)), speaker, as_bits(counts))
        for speaker, subjects, counts in clues
    ]
    return np.array(rows, np.int32).reshape(len(rows), CLUE_COLUMNS)


def as_clues(table: Int32s) -> list[Clue]:
    clues = []
    for first, second, third, speaker, bits in table.tolist():
        size = 1 if second == NO_SUBJECT else 2 if third == NO_SUBJECT else 3
        clues.append(Clue(speaker, (first, second, third)[:size], _COUNTS_IN[bits]))
    return clues
