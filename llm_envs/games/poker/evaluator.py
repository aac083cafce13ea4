"""The strength of the best five among five to seven cards.

A card is `4 * rank + suit`. A set of cards is one integer, with 16 bits for each suit. A strength
is the category, then the ranks that make it, then the kickers, so strengths compare as numbers.
"""

from enum import IntEnum

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.core.types import Array

RANKS = 13
ALL_RANKS = (1 << RANKS) - 1
CATEGORY_SHIFT = 2 * RANKS
BITS = np.array([1 << (16 * (card % 4) + card // 4) for card in range(52)], np.int64)


class Category(IntEnum):
    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    THREE_OF_A_KIND = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_OF_A_KIND = 7
    STRAIGHT_FLUSH = 8


def _tables() -> tuple[Array, Array, Array, Array]:
    """Look-up tables by a set of ranks: its size, its top 0 to 5, its straight and its flush."""
    ranks = np.arange(1 << RANKS)
    count = np.bitwise_count(ranks).astype(np.int8)
    highest = np.zeros((6, len(ranks)), np.int64)
    for kept in range(1, 6):
        rest = ranks ^ highest[kept - 1]
        highest[kept] = highest[kept - 1] | (1 << np.frexp(rest)[1]) >> 1

    straight_top = np.zeros(len(ranks), np.int64)
    with_low_ace = ranks << 1 | ranks >> (RANKS - 1)
    for top in range(3, RANKS):
        straight_top[with_low_ace >> (top - 3) & 0b11111 == 0b11111] = 1 << top + RANKS
    straight = np.where(straight_top, Category.STRAIGHT << CATEGORY_SHIFT | straight_top, 0)
    flush = np.select(
        [straight_top > 0, count >= 5],
        [
            Category.STRAIGHT_FLUSH << CATEGORY_SHIFT | straight_top,
            Category.FLUSH << CATEGORY_SHIFT | highest[5],
        ],
    )
    return count, highest.astype(np.uint16), straight.astype(np.int32), flush.astype(np.int32)


COUNT, HIGHEST, STRAIGHT, _FLUSH = _tables()


@compiled
def suits_of(cards: int) -> tuple[np.uint16, np.uint16, np.uint16, np.uint16]:
    # Unsigned, which spares each table look-up a check for a negative index.
    return np.uint16(cards), np.uint16(cards >> 16), np.uint16(cards >> 32), np.uint16(cards >> 48)


@inlined
def strength(cards: int) -> int:
    a, b, c, d = suits_of(cards)
    # Seven cards that hold a flush have no room for a full house or four of a kind.
    flush = _FLUSH[a] | _FLUSH[b] | _FLUSH[c] | _FLUSH[d]
    if flush:
        return int(flush)
    present = a | b | c | d
    twice = (a & b) | (c & d) | ((a | b) & (c | d))
    thrice = (a & b & (c | d)) | (c & d & (a | b))
    if not thrice:
        made = HIGHEST[2, twice]
        category = np.int64(COUNT[made])
        kickers = HIGHEST[5 - 2 * category, present ^ made]
    elif a & b & c & d:
        category, made = np.int64(Category.FOUR_OF_A_KIND.value), HIGHEST[1, a & b & c & d]
        kickers = HIGHEST[1, present ^ made]
    else:
        made = HIGHEST[1, thrice]
        if twice ^ made:
            category, kickers = np.int64(Category.FULL_HOUSE.value), HIGHEST[1, twice ^ made]
        else:
            category, kickers = np.int64(Category.THREE_OF_A_KIND.value), HIGHEST[2, present ^ made]
    value = category << CATEGORY_SHIFT | np.int64(made) << RANKS | np.int64(kickers)
    return int(max(value, np.int64(STRAIGHT[present])))
