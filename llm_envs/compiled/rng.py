"""A random stream (SplitMix64) whose whole state is one integer, so that it fits in a record.

A stream is a `uint64` array of one element.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from llm_envs.compiled.jit import compiled, inlined, long_running
from llm_envs.compiled.record import Int64s, Record, Shape, view_as
from llm_envs.compiled.seats import count_seats as count_bits
from llm_envs.core.types import Mask

Stream: TypeAlias = Annotated[NDArray[np.uint64], np.uint64, Shape(1)]
_LONG_MASK = 256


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


@inlined
def pick(stream: Stream, mask: Mask) -> int:
    """A uniformly random index where a mask of 0 and 1 is set, or -1 if there is none."""
    if len(mask) > _LONG_MASK:
        return _pick_by_blocks(stream, mask)
    count = 0
    for index in range(len(mask)):
        count += mask[index]
    # Blind tries are as uniform as counting off, and cheaper if the mask is long and well filled.
    while count * 16 > len(mask) > 16:
        index = randint(stream, len(mask))
        if mask[index]:
            return index
    return _count_off(mask, 0, len(mask), randint(stream, count)) if count else -1


@inlined
def _count_off(mask: Mask, start: int, end: int, skip: int) -> int:
    """The index of the set entry that has `skip` others before it, from `start` on."""
    passed = start
    for index in range(start, end):
        skip -= mask[np.uint64(index)]
        passed += skip >= 0
    return passed


class _MaskWords(Record):
    """A mask's entries, eight to a word. Only those within the mask are read."""

    words: Annotated[Int64s, Shape(2**20)]


@inlined
def _count_in(mask: Mask, start: int, words: int) -> int:
    """The set entries among the next `8 * words`, which are read eight at a time."""
    count, packed = 0, view_as(_MaskWords, mask).words
    for word in range(words):
        count += count_bits(packed[np.uint64((start >> 3) + word)])
    return count


@inlined
def _pick_by_blocks(stream: Stream, mask: Mask) -> int:
    """`pick`, which narrows a long mask down to a block of 64 entries, and then to one of 8."""
    count = _count_in(mask, 0, len(mask) // 8)
    for index in range(len(mask) // 8 * 8, len(mask)):
        count += mask[index]
    skip, start = randint(stream, count), 0
    while start + 64 < len(mask) and skip >= _count_in(mask, start, 8):
        skip -= _count_in(mask, start, 8)
        start += 64
    while start + 8 < len(mask) and skip >= _count_in(mask, start, 1):
        skip -= _count_in(mask, start, 1)
        start += 8
    return _count_off(mask, start, min(start + 8, len(mask)), skip) if count else -1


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
