"""How `planner` makes and judges offers.

A trade is worth the change in the planner's chance to win, once the seat whose turn it is has made
the best of the rest of that turn. So what the partner can build with it counts against it. Two
rules stand whatever the network says: no trade with a seat that is near a win, and none on
another's terms that leaves the planner with fewer cards.
"""

from typing import Annotated

import numpy as np

from llm_envs.baselines.catan.prospects import cards_gained, is_near_a_win
from llm_envs.baselines.catan.search import Search, best_line
from llm_envs.baselines.catan.value import appraise
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float64s, Int8s, Record, copy_record
from llm_envs.compiled.views import NONE
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan.actions import (
    ACCEPT,
    FIRST_OFFER,
    FIRST_PARTNER,
    MENU,
    OFFER_TERMS,
    REJECT,
)
from llm_envs.games.catan.dice import resume_turn
from llm_envs.games.catan.hands import can_meet, hand_over
from llm_envs.games.catan.legal import menu_action
from llm_envs.games.catan.pieces import RESOURCES
from llm_envs.games.catan.state import BY_RESOURCE, BY_SEAT, COUNTERED, CatanState

# Gains are in log-odds of winning: 0.04 is one point in a hundred, in an even duel.
_GAIN_TO_ACCEPT = 0.02
_GAIN_TO_OFFER = 0.15
"""High, as each offer costs every rival an answer, and a model a call."""
_OFFERS_A_TURN = 2
_WANTS_ONE_CARD = np.maximum(OFFER_TERMS, 0).sum(axis=1) == 1


class Bargain(Record):
    """Room to try a trade."""

    after: CatanState
    terms: Annotated[Int8s, BY_RESOURCE]
    scores: Annotated[Float64s, BY_SEAT]


@compiled
def answer(search: Search, bargain: Bargain, state: CatanState, mask: Mask) -> int:
    """Accept the open offer, or counter it by asking one card more, or reject it."""
    seat, proposer, terms = state.turn, state.current, bargain.terms
    if not mask[ACCEPT] or is_near_a_win(state, proposer) or cards_gained(state.offer) > 1:
        return REJECT
    as_it_is = _outlook_without_trade(search, bargain, state)
    copy_record(terms, state.offer)
    if cards_gained(terms) <= 0:
        gain = _gain(as_it_is, _outlook(search, bargain, state, seat))
        if gain > _GAIN_TO_ACCEPT:
            return ACCEPT
    best, most = REJECT, _GAIN_TO_OFFER
    for extra in range(RESOURCES):
        for resource in range(RESOURCES):
            terms[resource] = int(resource == extra) - state.offer[resource]
        counter = menu_action(terms)
        if counter != NONE and mask[counter] and can_meet(state, proposer, terms):
            _reverse(terms)
            gain = _gain(as_it_is, _outlook(search, bargain, state, seat))
            if gain > most:
                best, most = counter, gain
    return best


@compiled
def pick_partner(search: Search, bargain: Bargain, state: CatanState, mask: Mask) -> int:
    as_it_is, terms = _outlook_without_trade(search, bargain, state), bargain.terms
    best, most = REJECT, _GAIN_TO_ACCEPT
    for partner in range(state.players):
        if not mask[FIRST_PARTNER + partner] or is_near_a_win(state, partner):
            continue
        copy_record(terms, state.offer)
        if state.answers[partner] == COUNTERED:
            copy_record(terms, state.counters[partner])
            _reverse(terms)
            if cards_gained(terms) < 0:
                continue
        gain = _gain(as_it_is, _outlook(search, bargain, state, partner))
        if gain > most:
            best, most = FIRST_PARTNER + partner, gain
    return best


@compiled
def propose(
    search: Search, bargain: Bargain, state: CatanState, mask: Mask, as_it_is: float
) -> int:
    """The offer to make before playing a line with the chance `as_it_is`, or NONE.

    For each resource that it could ask for, it searches the terms that look best at a glance,
    among those that would also improve the partner's standing.
    """
    if state.offers - state.offers_left >= _OFFERS_A_TURN:
        return NONE
    seat, appraiser = state.turn, search.appraiser
    appraise(state, appraiser)
    copy_record(bargain.scores, appraiser.scores)
    best, most = NONE, _GAIN_TO_OFFER
    for wanted in range(RESOURCES):
        chosen, chosen_partner, highest = NONE, NONE, bargain.scores[seat]
        for row in range(MENU):
            if not (mask[FIRST_OFFER + row] and _WANTS_ONE_CARD[row]):
                continue
            for partner in range(state.players if OFFER_TERMS[row, wanted] > 0 else 0):
                has_it = partner != seat and state.hands[partner, wanted] > 0
                if has_it and not is_near_a_win(state, partner):
                    copy_record(bargain.terms, OFFER_TERMS[row])
                    _trade(bargain, state, partner)
                    appraise(bargain.after, appraiser)
                    tempts = appraiser.scores[partner] > bargain.scores[partner]
                    if tempts and appraiser.scores[seat] > highest:
                        chosen, chosen_partner, highest = row, partner, appraiser.scores[seat]
        if chosen != NONE:
            copy_record(bargain.terms, OFFER_TERMS[chosen])
            gain = _gain(as_it_is, _outlook(search, bargain, state, chosen_partner))
            if gain > most:
                best, most = FIRST_OFFER + chosen, gain
    return best


@compiled
def _trade(bargain: Bargain, state: CatanState, partner: int) -> None:
    """Make `bargain.after` the state once the seat whose turn it is has traded on `terms`."""
    copy_record(bargain.after, state)
    for resource in range(RESOURCES):
        hand_over(bargain.after, partner, state.current, resource, bargain.terms[resource])
    resume_turn(bargain.after)


@compiled
def _outlook(search: Search, bargain: Bargain, state: CatanState, partner: int) -> float:
    """The deciding seat's chance to win, after a trade and the rest of the turn."""
    _trade(bargain, state, partner)
    return float(best_line(search, bargain.after).chances[state.turn])


@inlined
def _outlook_without_trade(search: Search, bargain: Bargain, state: CatanState) -> float:
    for resource in range(RESOURCES):
        bargain.terms[resource] = 0
    return _outlook(search, bargain, state, state.current)


@inlined
def _gain(before: float, after: float) -> float:
    """The change in log-odds, if it is small. It is less where the game is as good as decided."""
    return (after - before) / max(before * (1 - before), 0.01)


@inlined
def _reverse(terms: Array) -> None:
    for resource in range(RESOURCES):
        terms[resource] = -terms[resource]
