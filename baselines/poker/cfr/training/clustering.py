"""Hold'em's buckets: k-means over how each key's equity is distributed once the board is out."""

from itertools import chain, combinations

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from llm_envs.baselines.poker.cfr.buckets import (
    BUCKETS,
    FIRST_KEYS,
    HOLDING_BITS,
    HOLDINGS,
    board_key,
    holding_key,
)
from llm_envs.baselines.poker.cfr.matchups import strengths_on
from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import ALL_RANKS, BITS, COUNT

# By the size of the board. The river is solved in play, so its table may be coarser.
_CLUSTERS = {3: BUCKETS, 4: BUCKETS, 5: 100}

# A key's first features are the chances that its final equity against a random hand passes each
# band between these knots. They lie closer among the strong hands, which play the large pots.
_KNOTS = np.array([0, 0.2, 0.38, 0.53, 0.66, 0.77, 0.86, 0.92, 0.96, 0.985, 1])
_BANDS = len(_KNOTS) - 1
# Then come its equity against high cards and against pairs, and two facts about the board.
_HIGH_CARDS, _PAIRS, _SUITED_BOARD, _PAIRED_BOARD, _FEATURES = range(_BANDS, _BANDS + 5)
_RANKS = HOLDINGS // 4
_RIVALS = np.array(
    [
        np.ones(len(HOLDINGS)),
        (_RANKS[:, 0] >= 8) & (_RANKS[:, 0] < _RANKS[:, 1]),
        (_RANKS[:, 0] >= 5) & (_RANKS[:, 0] == _RANKS[:, 1]),
    ]
)
_SCALES = np.array([*np.ones(_BANDS), 1.0, 0.7, 0.12, 0.12], np.float32)

# The boards of one key hardly differ, so the flop and the turn look at a few of them.
_BOARDS_PER_KEY = 3
_SAMPLE = 100_000


def cluster_keys() -> Array:
    """The bucket of every key."""
    features = np.zeros((FIRST_KEYS[-1], _FEATURES), np.float32)
    frequencies, seen = np.zeros((2, FIRST_KEYS[-1]), np.float32)
    buckets = np.zeros(FIRST_KEYS[-1], np.uint8)
    rng = np.random.default_rng(0)
    for size in (5, 4, 3):
        for board, count in zip(*distinct_boards(size), strict=True):
            holdings = np.flatnonzero(HOLDING_BITS & board == 0)
            if size == 5:
                values = strengths_on(board)[holdings]
                order = values.argsort()
                holdings = holdings[order]
                found = _river_features(holdings, values[order])
            else:
                found = _expected_features(board, holdings, features, seen)
            _add_board(board, count, holdings, found, features, frequencies, seen)
        keys = FIRST_KEYS[size] + np.flatnonzero(seen[FIRST_KEYS[size] : FIRST_KEYS[size + 1]])
        points = features[keys] * _SCALES
        weights = frequencies[keys] * (1.0 + points[:, :_BANDS].sum(axis=1, dtype=float))
        sample = points[rng.choice(len(keys), _SAMPLE, p=weights / weights.sum())]
        seeds, _ = kmeans2(sample[: _SAMPLE // 10], _CLUSTERS[size], 1, minit="++", seed=rng)
        centres, _ = kmeans2(sample, seeds, 30, minit="matrix")
        centres = centres[centres[:, :_BANDS].sum(axis=1).argsort()]
        for part in np.array_split(np.arange(len(keys)), 100):
            buckets[keys[part]] = vq(points[part], centres)[0]
    return buckets


def distinct_boards(size: int) -> tuple[Array, Array]:
    """One board of each set that differs only in the names of the suits, and each set's size."""
    cards = np.fromiter(chain.from_iterable(combinations(range(52), size)), np.uint8)
    suits = BITS[cards].reshape(-1, size).sum(axis=1).view(np.uint16).reshape(-1, 4)
    return np.unique(np.sort(suits, axis=1).view(np.int64), return_counts=True)


@compiled
def _river_features(holdings: Array, values: Array) -> Array:
    """For holdings in order of strength. Card removal is ignored."""
    found = np.zeros((len(holdings), _FEATURES), np.float32)
    for rival, feature in enumerate((0, _HIGH_CARDS, _PAIRS)):
        total = beaten = 0.0
        for holding in holdings:
            total += _RIVALS[rival, holding]
        start = 0
        while start < len(holdings):
            end, tied = start, 0.0
            while end < len(holdings) and values[end] == values[start]:
                tied += _RIVALS[rival, holdings[end]]
                end += 1
            for row in range(start, end):
                found[row, feature] = (beaten + tied / 2) / total
            start, beaten = end, beaten + tied
    for row in range(len(holdings)):
        equity = found[row, 0]
        for band in range(_BANDS):
            passed = (equity - _KNOTS[band]) / (_KNOTS[band + 1] - _KNOTS[band])
            found[row, band] = min(max(passed, 0.0), 1.0)
    return found


@compiled
def _expected_features(board: int, holdings: Array, features: Array, seen: Array) -> Array:
    """The mean over the next card, for the holdings whose keys want another board."""
    found = np.zeros((len(holdings), _FEATURES), np.float32)
    wanted = np.empty(len(holdings), np.bool_)
    key, size, longest = board_key(board)
    for row, holding in enumerate(holdings):
        own = holding_key(HOLDINGS[holding, 0], HOLDINGS[holding, 1], board, size, longest)
        wanted[row] = seen[key + own] < _BOARDS_PER_KEY
    share = np.float32(1 / (50 - size))
    for card in BITS:
        if board & card:
            continue
        key, size, longest = board_key(board | card)
        for row, holding in enumerate(holdings):
            if wanted[row] and not HOLDING_BITS[holding] & card:
                low, high = HOLDINGS[holding, 0], HOLDINGS[holding, 1]
                later = key + holding_key(low, high, board | card, size, longest)
                for feature in range(_SUITED_BOARD):
                    found[row, feature] += share * features[later, feature]
    return found


@compiled
def _add_board(
    board: int,
    count: int,
    holdings: Array,
    found: Array,
    features: Array,
    frequencies: Array,
    seen: Array,
) -> None:
    """Take a board's features into the running means of its keys."""
    first, size, longest = board_key(board)
    ranks = (board | board >> 16 | board >> 32 | board >> 48) & ALL_RANKS
    for row, holding in enumerate(holdings):
        key = first + holding_key(HOLDINGS[holding, 0], HOLDINGS[holding, 1], board, size, longest)
        frequencies[key] += count
        if size == 5 or seen[key] < _BOARDS_PER_KEY:
            seen[key] += 1
            found[row, _SUITED_BOARD] = max(longest, 2 if size == 5 else 1)
            found[row, _PAIRED_BOARD] = COUNT[ranks] < size
            for feature in range(_FEATURES):
                features[key, feature] += (found[row, feature] - features[key, feature]) / seen[key]
