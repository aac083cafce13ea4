"""A random stream (SplitMix64) whose whole state is one integer, so that it fits in a record.

A stream is a `uint64` array of one element.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from llm_envs.compiled.jit import compiled, inlined, long_running
from llm_envs.compiled.record import Int64, Record, Shape, view_as
from llm_envs.compiled.seats import count_seats as count_bits
from llm_envs.core.types import Mask

Stream: TypeAlias = Annotated[NDArray[np.uint64], np.uint64, Shape(1)]
_LONG_MASK = 128


@inlined
def random_bits(stream: Stream) -> np.uint64:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits: np.uint64 = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def seed_stream(stream: Stream, seed: np.uint64) -> None:
    """Start from a scrambled seed, so that related seeds give unrelated streams."""
    stream[0] = seed
    stream[0] = random_bits(stream)


@inlined
def randint(stream: Stream, limit: int) -> int:
    """A whole number in [0, limit), for a limit under 2**20. The bias is under 2**-24."""
    return int(
        np.int64(((random_bits(stream) >> np.uint64(20)) * np.uint64(limit)) >> np.uint64(44))
    )


@compiled
def uniform(stream: Stream) -> float:
    """A number in [0, 1)."""
    return float(random_bits(stream) >> np.uint64(11)) * 2.0**-53


class _Word(Record):
    """Eight entries of a mask, which are counted at once."""

    entries: Int64


@inlined
def _set_in_word(mask: Mask, word: int) -> int:
    return count_bits(view_as(_Word, mask[8 * word : 8 * word + 8]).entries)


@inlined
def pick(stream: Stream, mask: Mask) -> int:
    """A uniformly random index where a mask of 0 and 1 is set, or -1 if there is none."""
    count, words = 0, len(mask) // 8 if len(mask) > _LONG_MASK else 0
    for word in range(words):
        count += _set_in_word(mask, word)
    for index in range(8 * words, len(mask)):
        count += mask[index]
    # Blind tries are as uniform as counting off, and cheaper if the mask is long and well filled.
    while count * 16 > len(mask) > 16:
        index = randint(stream, len(mask))
        if mask[index]:
            return index
    skip, word = randint(stream, count), 0
    while word < words and skip >= _set_in_word(mask, word):
        skip -= _set_in_word(mask, word)
        word += 1
    passed = 8 * word
    for index in range(passed, passed + 8 if word < words else len(mask)):
        skip -= mask[index]
        passed += skip >= 0
    return passed if count else -1


@compiled
def pick_each(stream: Stream, masks: Mask) -> NDArray[np.int64]:
    picks = np.empty(len(masks), np.int64)
    for row in range(len(masks)):
        picks[row] = pick(stream, masks[row])
    return picks


@long_running
def pick_rows(seed: int, first: int, masks: Mask, picks: NDArray[np.int64]) -> None:
    """`pick` for the rows of a table from `first` on. No row's pick depends on the others."""
    stream = np.empty(1, np.uint64)
    for row in range(len(masks)):
        seed_stream(stream, np.uint64(seed + first + row))
        picks[row] = pick(stream, masks[row])
