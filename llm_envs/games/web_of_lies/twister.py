"""The random numbers of Python's `random.Random`, for compiled code.

A seed's puzzle is defined by that stream, the Mersenne Twister, so stored games depend on it.
"""

from typing import Annotated

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int64, Int64s, Record, Shape

_WORDS, _MIDDLE = 624, 397
_LOW_32, _TOP_BIT = 2**32 - 1, 2**31
# `random.sample` draws from a list up to this length, and by trial and error from a longer one.
_SHORT_POPULATION = 21
# The state that every seed is mixed into.
_BASE = np.array(np.random.RandomState(19650218).get_state(legacy=False)["state"]["key"], np.int64)


class Twister(Record):
    words: Annotated[Int64s, Shape(_WORDS)]  # of 32 bits each
    index: Int64


@compiled
def seed_twister(rng: Twister, seed: np.uint64) -> None:
    """As `Random(seed)`."""
    low, high = np.int64(seed) & _LOW_32, np.int64(seed) >> 32 & _LOW_32
    odd_key = high + 1 if high else low
    word = _BASE[0]
    for step in range(_WORDS):
        at = step + 1 if step < _WORDS - 1 else 1
        old = _BASE[at] if step < _WORDS - 1 else rng.words[at]
        word = (old ^ (word ^ word >> 30) * 1664525) + (odd_key if step % 2 else low) & _LOW_32
        rng.words[at] = word
    for step in range(_WORDS - 1):
        at = step + 2 if step < _WORDS - 2 else 1
        word = (rng.words[at] ^ (word ^ word >> 30) * 1566083941) - at & _LOW_32
        rng.words[at] = word
    rng.words[0], rng.index = _TOP_BIT, 0


@compiled
def random(rng: Twister) -> float:
    """As `Random.random`: a number in [0, 1)."""
    high = _next_word(rng) >> 5
    return (high << 26 | _next_word(rng) >> 6) / 2.0**53


@compiled
def sample_pair(rng: Twister, count: int) -> tuple[int, int]:
    """As `Random.sample(range(count), 2)`."""
    first = second = _randrange(rng, count)
    if count <= _SHORT_POPULATION:
        second = _randrange(rng, count - 1)
        return first, count - 1 if second == first else second
    while second == first:
        second = _randrange(rng, count)
    return first, second


@compiled
def _randrange(rng: Twister, limit: int) -> int:
    bits = 0
    while limit >> bits:
        bits += 1
    while True:
        number = _next_word(rng) >> (32 - bits)
        if number < limit:
            return number


@compiled
def _next_word(rng: Twister) -> int:
    """32 random bits. Words are twisted one by one, since a puzzle needs only a few of them."""
    at = rng.index
    rng.index = (at + 1) % _WORDS
    joined = rng.words[at] & _TOP_BIT | rng.words[rng.index] & (_TOP_BIT - 1)
    word: int = rng.words[(at + _MIDDLE) % _WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
    rng.words[at] = word
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18
