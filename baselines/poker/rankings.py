"""How each of `cfr`'s card buckets fares against the best hands of its street.

The figures are sampled when first needed, from a fixed seed, so they follow the shipped buckets.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.poker.cfr.buckets import BUCKETS, bucket_of
from llm_envs.baselines.poker.cfr.draw import draw_bucket
from llm_envs.baselines.poker.cfr.table import load_tables
from llm_envs.baselines.poker.equity import after_draw
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, randint
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import BITS, strength
from llm_envs.games.poker.table import FIRST_ROUND, SECOND_ROUND, STREETS

STEPS_PER_HALVING = 3
WIDTHS = 0.5 ** (np.arange(16) / STEPS_PER_HALVING)
"""The ranges that are tabled, each as a share of all hands."""

_DEALS = 40_000
_STRONG = 5  # Hands are put in order by their equity against all hands and against this range.


class Rankings(NamedTuple):
    buckets: Array
    """Hold'em's bucket for each key."""
    places: Array
    """By street and bucket, the share of hands that are better."""
    equities: Array
    """By street and bucket, the share of the pot against one hand from each of `WIDTHS`."""


@cache
def load_rankings(game: str) -> Rankings:
    """Of "holdem" or "draw_poker"."""
    buckets, stream = load_tables(game).buckets, np.zeros(1, np.uint64)
    wins, meetings = np.zeros((2, STREETS, BUCKETS, BUCKETS))
    if game == "holdem":
        _sample_holdem(buckets, stream, wins, meetings)
    else:
        _sample_draw(stream, wins, meetings)
    places, equities = zip(*map(_ranked, wins, meetings), strict=True)
    return Rankings(buckets, np.array(places), np.array(equities))


def _ranked(wins: Array, meetings: Array) -> tuple[Array, Array]:
    """One street's places and equities, from its showdowns between buckets."""
    # A trace of a tie gives a value to buckets that never met.
    wins, meetings = wins + 1e-6, meetings + 2e-6
    shares = meetings.sum(axis=1) / meetings.sum()
    merit = wins.sum(axis=1) / meetings.sum(axis=1)
    for _ in range(2):
        order = np.argsort(-merit, kind="stable")
        better = (shares[order].cumsum() - shares[order])[np.argsort(order)]
        in_range = np.clip((WIDTHS - better[:, None]) / shares[:, None], 0, 1)
        equities = (wins @ in_range) / (meetings @ in_range)
        merit = equities[:, 0] + equities[:, _STRONG]
    return better + shares / 2, equities


@compiled
def _sample_holdem(buckets: Array, stream: Stream, wins: Array, meetings: Array) -> None:
    players = 12
    cards = np.empty(52, np.int64)
    found, strengths = np.empty((STREETS, players), np.int64), np.empty(players, np.int64)
    for _ in range(_DEALS):
        _shuffle(cards, stream)
        board = 0
        for street, size in enumerate((0, 3, 4, 5)):
            for index in range(size):
                board |= BITS[cards[-1 - index]]
            for seat in range(players):
                one, other = cards[2 * seat], cards[2 * seat + 1]
                found[street, seat] = bucket_of(min(one, other), max(one, other), board, buckets)
                strengths[seat] = strength(board | BITS[one] | BITS[other])
        for street in range(STREETS):
            _tally(found[street], strengths, wins[street], meetings[street])


@compiled
def _sample_draw(stream: Stream, wins: Array, meetings: Array) -> None:
    players = 8
    cards, deck = np.empty(52, np.int64), np.empty(52 - 5 * players, np.int64)
    found, strengths = np.empty((STREETS, players), np.int64), np.empty(players, np.int64)
    for _ in range(_DEALS):
        _shuffle(cards, stream)
        for index in range(len(deck)):
            deck[index] = BITS[cards[-1 - index]]
        for seat in range(players):
            hand = 0
            for index in range(5):
                hand |= BITS[cards[5 * seat + index]]
            found[FIRST_ROUND, seat] = draw_bucket(hand, True)
            hand = after_draw(hand, deck, len(deck), stream)[0]
            found[SECOND_ROUND, seat], strengths[seat] = draw_bucket(hand, False), strength(hand)
        for street in (FIRST_ROUND, SECOND_ROUND):
            _tally(found[street], strengths, wins[street], meetings[street])


@compiled
def _shuffle(cards: Array, stream: Stream) -> None:
    for card in range(52):
        place = randint(stream, card + 1)
        cards[card] = cards[place]
        cards[place] = card


@compiled
def _tally(buckets: Array, strengths: Array, wins: Array, meetings: Array) -> None:
    for one in range(len(buckets)):
        for other in range(len(buckets)):
            if one != other:
                meetings[buckets[one], buckets[other]] += 1
                lead = np.sign(strengths[one] - strengths[other])
                wins[buckets[one], buckets[other]] += (1 + lead) / 2
