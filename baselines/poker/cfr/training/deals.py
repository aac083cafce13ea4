"""Random deals, reduced to what the trainer needs of them.

Each function fills `held[deal, player, stage]` with buckets, and `results[deal, stage, stage]` with
the first player's result at a showdown, from 1 for a win to -1 for a loss.
"""

import numpy as np

from llm_envs.baselines.poker.cfr.buckets import bucket_of
from llm_envs.baselines.poker.cfr.draw import draw_bucket, kept_cards
from llm_envs.baselines.poker.cfr.situations import MOST_DRAWN
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.rng import Stream, randint
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import BITS, strength

STAGES = MOST_DRAWN + 2

# An all-in before the river is worth its mean over this many boards, which takes out most noise.
_RUN_OUTS = 8


@compiled
def deal_holdem(held: Array, results: Array, buckets: Array, stream: Stream) -> None:
    deck = np.arange(52)
    for deal in range(len(held)):
        first, second = _deal(deck, 0, 2, stream), _deal(deck, 2, 4, stream)
        board, dealt = 0, 4
        for street, shown in enumerate((4, 7, 8, 9)):
            board |= _deal(deck, dealt, shown, stream)
            dealt = shown
            for player in range(2):
                one, other = deck[2 * player], deck[2 * player + 1]
                held[deal, player, street] = bucket_of(
                    min(one, other), max(one, other), board, buckets
                )
            run_outs, total = _RUN_OUTS if dealt < 9 else 1, 0
            for _ in range(run_outs):
                whole = board | _deal(deck, dealt, 9, stream)
                total += np.sign(strength(first | whole) - strength(second | whole))
            results[deal, street, street] = total / run_outs


@compiled
def deal_draw(held: Array, results: Array, stream: Stream) -> None:
    deck, values = np.arange(52), np.zeros((2, STAGES), np.int64)
    for deal in range(len(held)):
        for player in range(2):
            start = player * (5 + MOST_DRAWN)
            hand, new = _deal(deck, start, start + 5, stream), 0
            held[deal, player, 0] = draw_bucket(hand, True)
            for taken in range(MOST_DRAWN + 1):
                if taken:
                    new |= _deal(deck, start + 4 + taken, start + 5 + taken, stream)
                final = kept_cards(hand, taken) | new
                held[deal, player, taken + 1] = draw_bucket(final, False)
                values[player, taken + 1] = strength(final)
        for first in range(STAGES):
            for second in range(STAGES):
                results[deal, first, second] = np.sign(values[0, first] - values[1, second])


@inlined
def _deal(deck: Array, start: int, end: int, stream: Stream) -> int:
    """Shuffle later cards into those places of the deck, and give them as a set."""
    cards = 0
    for place in range(start, end):
        other = place + randint(stream, 52 - place)
        deck[place], deck[other] = deck[other], deck[place]
        cards |= BITS[deck[place]]
    return cards
