"""A hand's share of the pot against random hands, by Monte Carlo. Cards are sets of bits."""

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.rng import Stream, randint
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import (
    BITS,
    CATEGORY_SHIFT,
    COUNT,
    HIGHEST,
    Category,
    strength,
    suits_of,
)

_EVERY_SUIT = 0x0001_0001_0001_0001
_ACE_AND_KING = 0b11 << 11


@compiled
def holdem_equity(hand: int, board: int, rivals: int, trials: int, stream: Stream) -> float:
    deck, size = _unseen(hand | board)
    to_come, share = size - 45, 0.0
    for _ in range(trials):
        whole_board = board | _take(deck, size, to_come, stream)
        left, mine, best, ties = size - to_come, strength(hand | whole_board), 0, 1
        for _ in range(rivals):
            theirs = strength(whole_board | _take(deck, left, 2, stream))
            left, best, ties = left - 2, max(best, theirs), ties + (theirs == mine)
        share += (mine >= best) / ties
    return share / trials


@compiled
def draw_equity(
    hand: int, discards: int, will_draw: bool, rivals: int, trials: int, stream: Stream
) -> float:
    """The share of the pot if everybody draws sensibly. Each rival draws on all unseen cards."""
    deck, size = _unseen(hand | discards)
    share = 0.0
    for _ in range(trials):
        final, left = after_draw(hand, deck, size, stream) if will_draw else (hand, size)
        mine, best, ties = strength(final), 0, 1
        for _ in range(rivals):
            dealt = _take(deck, left, 5, stream)
            theirs = strength(after_draw(dealt, deck, left - 5, stream)[0])
            best, ties = max(best, theirs), ties + (theirs == mine)
        share += (mine >= best) / ties
    return share / trials


@compiled
def worth_keeping(hand: int) -> int:
    """The cards to keep: a made hand, else four to a flush or straight, else the high cards."""
    if strength(hand) >> CATEGORY_SHIFT >= Category.STRAIGHT.value:
        return hand
    a, b, c, d = suits_of(hand)
    present, paired = a | b | c | d, (a & b) | (c & d) | ((a | b) & (c | d))
    if paired:
        return hand & np.int64(paired) * _EVERY_SUIT  # type: ignore[return-value]
    for suit in range(4):
        if COUNT[np.uint16(hand >> 16 * suit)] == 4:
            return hand & 0xFFFF << 16 * suit
    run = four_in_a_row(int(present))
    if not run:
        run = _ACE_AND_KING if present >> 11 == 0b11 else int(HIGHEST[1, present])
    return hand & run * _EVERY_SUIT


@compiled
def four_in_a_row(ranks: int) -> int:
    """Four ranks that a card at either end makes a straight, or 0."""
    below_ace = np.int64(ranks) & 0xFFF
    lowest = below_ace & below_ace >> 1 & below_ace >> 2 & below_ace >> 3
    return int((lowest & -lowest) * 0b1111)


@compiled
def after_draw(hand: int, deck: Array, left: int, stream: Stream) -> tuple[int, int]:
    kept = worth_keeping(hand)
    wanted = 5
    for ranks in suits_of(kept):
        wanted -= COUNT[ranks]
    return kept | _take(deck, left, wanted, stream), left - wanted


@compiled
def _unseen(seen: int) -> tuple[Array, int]:
    deck, size = np.empty(52, np.int64), 0
    for card in BITS:
        deck[size] = card
        size += seen & card == 0
    return deck, size


@inlined
def _take(deck: Array, left: int, count: int, stream: Stream) -> int:
    """Draw from the deck's first `left` cards. Those drawn move to the end, so none is lost."""
    cards = 0
    for last in range(left - 1, left - 1 - count, -1):
        index = np.uint64(randint(stream, last + 1))
        card = deck[index]
        deck[index], deck[np.uint64(last)] = deck[np.uint64(last)], card
        cards |= card
    return cards
