"""Five-card draw's buckets, and which cards to keep once the table has said how many to take."""

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.games.poker.evaluator import (
    ALL_RANKS,
    CATEGORY_SHIFT,
    COUNT,
    RANKS,
    Category,
    strength,
)

# Where each kind of hand's buckets begin. A pair has three kinds of side cards for each rank.
_HIGH_CARDS, _DRAWS, _PAIRS, _TWO_PAIRS, _TRIPS, _STRAIGHTS = 0, 6, 10, 49, 62, 69
_FLUSHES, _FULL_HOUSES, _BETTER, DRAW_BUCKETS = 71, 74, 77, 78

_EVERY_SUIT = 0x0001_0001_0001_0001
_ACE, _KING = 12, 11
_TOP_RANK = np.maximum(np.frexp(np.arange(1 << RANKS))[1] - 1, 0).astype(np.int8)


@compiled
def draw_bucket(hand: int, will_draw: bool) -> int:
    value = strength(hand)
    category = value >> CATEGORY_SHIFT
    made: int = _TOP_RANK[value >> RANKS & ALL_RANKS]
    kicker: int = _TOP_RANK[value & ALL_RANKS]
    if category == Category.HIGH_CARD.value:
        if will_draw and _flush_draw(hand):
            return _DRAWS + (3 if kicker == _ACE else 2)
        if will_draw and _straight_draw(hand):
            return _DRAWS + (1 if kicker >= _KING - 2 else 0)
        if kicker == _ACE and value >> _KING & 1:
            return _HIGH_CARDS + 5
        return _HIGH_CARDS + max(kicker - 8, 0)
    if category == Category.PAIR.value:
        if will_draw and (_flush_draw(hand) or _straight_draw(hand)):
            return _PAIRS + 3 * made + 2
        return _PAIRS + 3 * made + (1 if kicker >= _KING else 0)
    if category == Category.TWO_PAIR.value:
        return _TWO_PAIRS + made
    if category == Category.THREE_OF_A_KIND.value:
        return _TRIPS + made // 2
    if category == Category.STRAIGHT.value:
        return _STRAIGHTS + made // 9
    if category == Category.FLUSH.value:
        return _FLUSHES + max(kicker - 10, 0)
    return _FULL_HOUSES + made // 5 if category == Category.FULL_HOUSE.value else _BETTER


@compiled
def kept_cards(hand: int, taken: int) -> int:
    """The cards to keep: a draw if one is taken, else those that pair, else the highest."""
    if taken == 1 and strength(hand) >> CATEGORY_SHIFT <= Category.PAIR.value:
        draw = _flush_draw(hand) or _straight_draw(hand)
        if draw:
            return draw
    kept = hand
    for _ in range(taken):
        worst = fewest = 5
        for rank in range(RANKS):
            cards = kept & _EVERY_SUIT << rank
            count = (cards >> rank) * _EVERY_SUIT >> 48 & 7
            if 0 < count < fewest:
                worst, fewest = cards & -cards, count
        kept ^= worst
    return kept


@compiled
def _flush_draw(hand: int) -> int:
    """Four cards of a suit, or 0."""
    for suit in range(4):
        if COUNT[hand >> 16 * suit & ALL_RANKS] == 4:
            return hand & ALL_RANKS << 16 * suit
    return 0


@compiled
def _straight_draw(hand: int) -> int:
    """Four cards that a card at either end makes a straight, or 0."""
    for lowest in range(_KING - 3, -1, -1):
        draw = 0
        for rank in range(lowest, lowest + 4):
            cards = hand & _EVERY_SUIT << rank
            if not cards:
                break
            draw |= cards & -cards
        else:
            return draw
    return 0
