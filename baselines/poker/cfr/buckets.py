"""Hold'em's card buckets, each found by one look-up.

Before the flop a bucket is one of the 169 starting hands. After it, a holding and a board have a
key: the ranks of both, how near the board is to a flush, and which of the two cards would help to
one. Training clusters the keys into buckets.
"""

from itertools import combinations
from math import comb

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import ALL_RANKS, BITS, COUNT, RANKS

BUCKETS = RANKS * RANKS

HOLDINGS = np.array(list(combinations(range(52), 2)))
"""The 1,326 pairs of cards, the lower card first, in the order of every array over holdings."""
HOLDING_BITS = BITS[HOLDINGS[:, 0]] | BITS[HOLDINGS[:, 1]]

_RANK_PAIRS = comb(RANKS + 1, 2)
_BINOMIALS = np.array([[comb(n, k) for k in range(6)] for n in range(RANKS + 5)])
# By the size of the board: the ways to choose its ranks, and where its keys begin.
_BOARD_RANKS = np.array([comb(RANKS + size - 1, size) if size >= 3 else 0 for size in range(6)])
FIRST_KEYS = np.concatenate([[0], np.cumsum(_BOARD_RANKS * _RANK_PAIRS * 5 * 4)])


def holding_of(view: Array) -> int:
    """The row of `HOLDINGS` that has the observer's cards."""
    low, high = np.flatnonzero(view[layout.OWN_CARDS : layout.SEEN_CARDS]).tolist()
    return len(HOLDINGS) - comb(52 - low, 2) + int(high - low - 1)


@compiled
def board_key(board: int) -> tuple[int, int, int]:
    """The board's part of a key, its number of cards, and the most of them in one suit."""
    size = ranks = longest = long_suits = 0
    for rank in range(RANKS):
        for suit in range(4):
            if board >> (16 * suit + rank) & 1:
                ranks += _BINOMIALS[rank + size, size + 1]
                size += 1
    for suit in range(4):
        count = int(COUNT[board >> 16 * suit & ALL_RANKS])
        longest = max(longest, count)
        long_suits += count >= 2
    texture = longest - 1
    if size == 5 and longest == 2:
        texture = 0  # No flush is possible.
    elif size == 4 and long_suits == 2:
        texture = 4  # Two flush draws take the place of five of a suit.
    return (
        FIRST_KEYS[size] + (texture * 4 * _BOARD_RANKS[size] + ranks) * _RANK_PAIRS,
        size,
        longest,
    )


@compiled
def holding_key(low: int, high: int, board: int, size: int, longest: int) -> int:
    """What a holding adds to `board_key`."""
    # A card helps if it is of the board's longest suit, and enough cards are still to come.
    helpers = 0
    if longest + (2 if low % 4 == high % 4 else 1) >= size:
        if COUNT[board >> 16 * (low % 4) & ALL_RANKS] == longest:
            helpers += 1
        if COUNT[board >> 16 * (high % 4) & ALL_RANKS] == longest:
            helpers += 1 if low // 4 == high // 4 else 2
    ranks = _BINOMIALS[high // 4 + 1, 2] + low // 4
    return int(helpers * _BOARD_RANKS[size] * _RANK_PAIRS + ranks)


@compiled
def starting_hand(low: int, high: int) -> int:
    if low % 4 == high % 4:
        return high // 4 * RANKS + low // 4
    return low // 4 * RANKS + high // 4


@compiled
def bucket_of(low: int, high: int, board: int, buckets: Array) -> int:
    if not board:
        return starting_hand(low, high)
    key, size, longest = board_key(board)
    return int(buckets[key + holding_key(low, high, board, size, longest)])


@compiled
def all_buckets(board: int, buckets: Array, found: Array) -> None:
    """Fill `found` with each holding's bucket. One that shares a card with the board gets any."""
    key, size, longest = board_key(board)
    for holding in range(len(HOLDINGS)):
        low, high = HOLDINGS[holding, 0], HOLDINGS[holding, 1]
        if board:
            found[holding] = buckets[key + holding_key(low, high, board, size, longest)]
        else:
            found[holding] = starting_hand(low, high)
