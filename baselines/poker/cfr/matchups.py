"""The solver's classes of holdings on a turn or a river, and how each fares against each."""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, HOLDINGS
from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import ALL_RANKS, BITS, strength

_HOLDINGS = len(HOLDINGS)
_SUITS = [ALL_RANKS << 16 * suit for suit in range(4)]

# The river's betting, as seen from the turn: the best holdings win this many pots more from those
# that would call. Each chance rises evenly between two percentiles of the players' ranges.
_RIVER_BET = 0.5
_BETTING = (0.65, 1.0)
_CALLING = (0.3, 0.8)


class Matchups(NamedTuple):
    classes: Array
    """Each holding's class. One that shares a card with the board gets the first."""
    edges: Array
    """What a class of the button's wins from one of the big blind's, for a stake of 1.

    The first matrix is for a showdown. The turn has a second, for a river with chips left to bet.
    """


def river_matchups(board: int) -> Matchups:
    """A class has one strength, and all or none of it has a card of the flush suit."""
    flush_suit = sum(suit for suit in _SUITS if (board & suit).bit_count() >= 3)
    kinds, classes = _classes(2 * strengths_on(board) + (HOLDING_BITS & flush_suit > 0), board)
    return Matchups(classes, np.sign(kinds[:, None] // 2 - kinds // 2)[None])


def turn_matchups(board: int, buckets: Array, ranges: Array) -> Matchups:
    """A class is a bucket, with the edges of its holdings on this board over every river."""
    kinds, classes = _classes(buckets, board)
    rivers = BITS[BITS & board == 0]
    strengths = np.array([strengths_on(board | river) for river in rivers.tolist()])
    # Each river's holdings from the weakest up, with a strength and a holding in one number.
    ranked = np.sort(strengths * _HOLDINGS + np.arange(_HOLDINGS))
    weights = ranges[:, None] * (HOLDING_BITS & rivers[:, None] == 0)
    # By position, showdown or river bet, winning class and losing class.
    wins = np.zeros((2, 2, len(kinds), len(kinds)))
    _add_wins(ranked, weights, classes, np.zeros((len(rivers), 2, 2, len(kinds))), wins)
    members = np.eye(len(kinds))[classes]
    button, blind = weights @ members
    shown, bet = (wins[0] - wins[1].transpose(0, 2, 1)) / (button.T @ blind)
    return Matchups(classes, np.array([shown, shown + 2 * _RIVER_BET * bet]))


def strengths_on(board: int) -> Array:
    """Each holding's strength on a whole board. One that shares a card with it gets any."""
    found = np.empty(len(HOLDINGS), np.int64)
    _fill_strengths(board, HOLDING_BITS, found)
    return found


def _classes(kinds: Array, board: int) -> tuple[Array, Array]:
    """The kinds that the board leaves possible, and each holding's place among them."""
    live, classes = HOLDING_BITS & board == 0, np.zeros(len(HOLDINGS), np.int64)
    possible, classes[live] = np.unique(kinds[live], return_inverse=True)
    return possible, classes


@compiled
def _fill_strengths(board: int, holdings: Array, found: Array) -> None:
    for holding in range(len(holdings)):
        found[holding] = strength(board | holdings[holding])


@compiled
def _add_wins(ranked: Array, weights: Array, classes: Array, beaten: Array, wins: Array) -> None:
    """Go up each river's holdings, with `beaten` the weight of each class passed so far.

    Shared cards are ignored.
    """
    count = beaten.shape[-1]
    for river in range(len(ranked)):
        start, passed = 0, 0.0
        while start < _HOLDINGS:
            end, tied, value = start, 0.0, ranked[river, start] // _HOLDINGS
            while end < _HOLDINGS and ranked[river, end] // _HOLDINGS == value:
                holding = ranked[river, end] % _HOLDINGS
                tied += (weights[0, river, holding] + weights[1, river, holding]) / 2
                end += 1
            # A river blocks 2 in 48 of the holdings.
            percentile = (passed + tied / 2) * 48 / 46
            bets, calls = _ramp(percentile, _BETTING), _ramp(percentile, _CALLING)
            for place in range(start, end):
                holding = ranked[river, place] % _HOLDINGS
                for position in range(2):
                    for ending, share in enumerate((1.0, bets)):
                        weight = weights[position, river, holding] * share
                        if weight > 0:
                            won = wins[position, ending, classes[holding]]
                            losers = beaten[river, 1 - position, ending]
                            for loser in range(count):
                                won[loser] += weight * losers[loser]
            for place in range(start, end):
                holding = ranked[river, place] % _HOLDINGS
                for position in range(2):
                    weight = weights[position, river, holding]
                    beaten[river, position, 0, classes[holding]] += weight
                    beaten[river, position, 1, classes[holding]] += weight * calls
            start, passed = end, passed + tied


@compiled
def _ramp(percentile: float, ends: tuple[float, float]) -> float:
    low, high = ends
    return min(max((percentile - low) / (high - low), 0.0), 1.0)
