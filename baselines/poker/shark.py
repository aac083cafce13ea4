"""The `shark` player, for any table: its hand's equity against the ranges that the betting shows.

It takes a rival's range to be the best hands, the fewer the more that rival has paid for the size
of the pot, with a share of bluffs.
"""

import math
from typing import NamedTuple

from llm_envs.baselines.poker.cfr.buckets import bucket_of
from llm_envs.baselines.poker.cfr.draw import draw_bucket
from llm_envs.baselines.poker.odds import at_most, sensible_draw
from llm_envs.baselines.poker.rankings import STEPS_PER_HALVING, WIDTHS, Rankings
from llm_envs.baselines.poker.reading import (
    cards_at,
    live_rivals,
    of_seat,
    seats_of,
    street_of,
    sum_over_rivals,
)
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, uniform
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.table import (
    CALL,
    DISCARD,
    FOLD,
    HALF_POT,
    MAX_RAISE,
    MIN_RAISE,
    POT,
    RIVER,
    SECOND_ROUND,
    THREE_QUARTERS_POT,
    TWICE_POT,
)


class Temperament(NamedTuple):
    opening: float
    """The share of hands that it opens with a raise, times the number of rivals."""
    limping: float
    """Likewise of those with which it pays one big blind to see more."""
    respect: float
    """How fast a range narrows with what its player has paid."""
    suspicion: float
    """The share of a rival's range that it takes for bluffs."""
    optimism: float
    """The share of its equity that it expects to realise, while there is betting to come."""
    value: float
    """The equity, if called by one rival, with which it bets or raises."""
    bluffing: float
    """How often it bets a weak hand that one rival has checked to."""
    defence: float = 1.5
    """Scales the share of its hands that call a raise or an overbet, lest any bluff should pay."""


SHARK = Temperament(
    opening=1.0, limping=0.6, respect=1.5, suspicion=0.2, optimism=0.85, value=0.55, bluffing=0.4
)
LOOSE = Temperament(
    opening=0.4, limping=1.5, respect=0.7, suspicion=0.35, optimism=1.0, value=0.65, bluffing=0.15
)
"""A player unlike `shark`: it limps, calls too much and seldom bluffs."""

# Each of these is in halvings of a range.
_CALLING_OUR_BET = 1.0
_DREW = (2.0, 0.5, 0.8, 0.0, 0.0, 0.0)  # by the number of cards
# How much of a range's narrowing is left on a later street.
_AFTER_THE_FLOP, _AFTER_A_CARD = 0.15, 0.6
_CALLER = 0.6  # A call says this much of what a bet does.
_SLOW_PLAY, _BLUFF_RAISES = 0.12, 0.1
# Fewer bluffs succeed where every caller has a made hand, or where a bet is small for the pot.
_BLUFFS_IN_DRAW, _BLUFFS_OF_FIXED_SIZE = 0.5, 0.4
_NEARLY_UNBEATABLE = 0.85


@compiled
def play_the_ranges(
    temperament: Temperament, view: Array, mask: Mask, stream: Stream, rankings: Rankings
) -> int:
    """An action, or -1 if the seat has none."""
    is_draw = len(mask) > DISCARD
    if not mask[CALL]:
        return sensible_draw(view) if mask[-1] else -1
    street, rivals, to_call = street_of(view), live_rivals(view), view[layout.TO_CALL]
    bucket = _bucket(view, is_draw, rankings.buckets)
    paid = of_seat(view, 0, layout.BETS + street) + to_call
    if street == 0 and not sum_over_rivals(view, layout.RAISES):
        return _open(temperament, view, mask, rankings.places[street, bucket] * max(rivals, 1.6))

    last_street = SECOND_ROUND if is_draw else RIVER
    equities = rankings.equities[street, bucket]
    equity, if_called, rivals = _equities(temperament, view, equities, street, last_street)
    chance = uniform(stream)
    if if_called > temperament.value / math.sqrt(rivals):
        if chance < _SLOW_PLAY and street < last_street:
            return CALL
        if if_called > _NEARLY_UNBEATABLE and chance > 0.75:
            return at_most(mask, TWICE_POT)
        return at_most(mask, POT if to_call else THREE_QUARTERS_POT)
    bluffing = temperament.bluffing / (rivals * rivals)
    if is_draw:
        bluffing *= _BLUFFS_IN_DRAW
    if not mask[MAX_RAISE]:
        bluffing *= _BLUFFS_OF_FIXED_SIZE
    if not to_call:
        if street == last_street:
            is_bluff = equity < 0.3 and chance < bluffing
            return at_most(mask, THREE_QUARTERS_POT) if is_bluff else CALL
        return at_most(mask, HALF_POT) if street and chance < bluffing else CALL
    if street < last_street and mask[MIN_RAISE]:
        equity *= temperament.optimism
    pot = _pot_after_call(view, street, paid)
    if equity * pot >= to_call:
        return CALL
    if 3 * to_call > 1.1 * pot or of_seat(view, 0, layout.RAISES + street):
        own_range = 0.5 ** (_narrowing(temperament.respect, view, 0, street, not is_draw) / 2)
        needed = (pot - 2 * to_call) / (pot - to_call) / live_rivals(view)
        if rankings.places[street, bucket] < temperament.defence * needed * own_range:
            return CALL
    is_bluff = chance < _BLUFF_RAISES * bluffing and mask[THREE_QUARTERS_POT]
    return THREE_QUARTERS_POT if is_bluff else FOLD


@compiled
def _open(temperament: Temperament, view: Array, mask: Mask, place: float) -> int:
    """The first round, before any raise. `place` is the share of better hands times the rivals."""
    to_call = view[layout.TO_CALL]
    if place < (temperament.opening if to_call else temperament.opening / 3):
        return at_most(mask, THREE_QUARTERS_POT)
    return CALL if place * to_call <= temperament.limping * view[layout.BIG_BLIND] else FOLD


@compiled
def _equities(
    temperament: Temperament, view: Array, equities: Array, street: int, last_street: int
) -> tuple[float, float, int]:
    """The seat's equity as things stand, and if its raise is called, and against how many."""
    bet = 0.0
    for place in range(seats_of(view)):
        bet = max(bet, of_seat(view, place, layout.BETS + street))
    rivals, against, against_callers = 0, 0.0, 0.0
    beats_all = beats_all_callers = 1.0
    for place in range(1, seats_of(view)):
        if not of_seat(view, place, layout.LIVE):
            continue
        # Of those who have yet to pay a raise in the first round, most will fold.
        is_behind = of_seat(view, place, layout.BETS) < bet and of_seat(view, place, layout.STACK)
        if street == 0 and is_behind and not of_seat(view, place, layout.RAISES):
            continue
        halvings = _narrowing(temperament.respect, view, place, street, last_street == RIVER)
        now = _against(equities, halvings, temperament.suspicion)
        called = _against(equities, halvings + _CALLING_OUR_BET, temperament.suspicion / 4)
        rivals += 1
        beats_all, beats_all_callers = beats_all * now, beats_all_callers * called
        against, against_callers = against + 1 / now - 1, against_callers + 1 / called - 1
    equity = _multiway(beats_all, against, street / last_street)
    if_called = _multiway(beats_all_callers, against_callers, street / last_street)
    return equity, if_called, max(rivals, 1)


@compiled
def tabled_equity(view: Array, is_draw: bool, rankings: Rankings) -> float:
    """The seat's equity against random hands, by a look-up in place of trials."""
    street, rivals = street_of(view), live_rivals(view)
    one = max(rankings.equities[street, _bucket(view, is_draw, rankings.buckets), 0], 1e-3)
    settled = street / (SECOND_ROUND if is_draw else RIVER)
    return _multiway(one**rivals, rivals * (1 / one - 1), settled)


@compiled
def _multiway(product: float, odds_against: float, settled: float) -> float:
    """Equity against several, from the product of the equities and the sum of the odds.

    At the showdown a hand must beat each rival. Earlier, the cards that beat one beat the rest too.
    """
    return settled * product + (1 - settled) / (1 + odds_against)


@compiled
def _narrowing(respect: float, view: Array, place: int, street: int, is_holdem: bool) -> float:
    """How many times a rival's range has halved."""
    seats, blind = seats_of(view), view[layout.BIG_BLIND]
    pot = view[layout.POT]
    for each in range(street + 1):
        for seat in range(seats):
            pot -= of_seat(view, seat, layout.BETS + each)
    halvings = 0.0
    for each in range(street + 1):
        paid = of_seat(view, place, layout.BETS + each)
        if each == 0:
            # The more players, the better the best of their hands.
            price = max(paid - blind, 0) / (pot + 1.5 * blind) * (seats - 1) / 4
        else:
            price = paid / pot
        if price:
            weight = 1 if of_seat(view, place, layout.RAISES + each) else _CALLER
            halvings += math.log2(1 + respect * weight * price)
        if each < street and (is_holdem or each == 0):
            halvings *= _AFTER_THE_FLOP if is_holdem and each == 0 else _AFTER_A_CARD
        for seat in range(seats):
            pot += of_seat(view, seat, layout.BETS + each)
    drew = int(8 * of_seat(view, place, layout.DREW)) - 1
    return halvings + _DREW[drew] if drew >= 0 else halvings


@compiled
def _against(equities: Array, halvings: float, bluffs: float) -> float:
    width = min(int(STEPS_PER_HALVING * halvings + 0.5), len(WIDTHS) - 1)
    return float(max((1 - bluffs) * equities[width] + bluffs * equities[0], 1e-3))


@compiled
def _pot_after_call(view: Array, street: int, paid: float) -> float:
    """Without what a rival has bet beyond the seat's stack."""
    pot = float(view[layout.POT] + view[layout.TO_CALL])
    for place in range(1, seats_of(view)):
        pot -= max(of_seat(view, place, layout.BETS + street) - paid, 0)
    return pot


@compiled
def _bucket(view: Array, is_draw: bool, buckets: Array) -> int:
    if is_draw:
        return draw_bucket(cards_at(view, layout.OWN_CARDS), street_of(view) == 0)
    low = high = 0
    for card in range(52):
        if view[layout.OWN_CARDS + card]:
            low, high = high, card
    return bucket_of(low, high, cards_at(view, layout.SEEN_CARDS), buckets)
