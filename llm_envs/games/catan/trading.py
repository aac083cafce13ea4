"""Trades with the bank, and between players: an offer, its answers, and the choice of a partner.

Nothing here lets a hand show. Every rival answers, even one that cannot pay; the answers stay
sealed until the last is in; and the proposer chooses even among counters that it cannot pay.
"""

from collections.abc import Sequence

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import copy_record
from llm_envs.compiled.seats import next_among
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array
from llm_envs.games.catan.actions import ACCEPT, FIRST_OFFER, OFFER_TERMS, REJECT
from llm_envs.games.catan.dice import resume_turn
from llm_envs.games.catan.events import BankTraded, OfferAnswered, Offered, OfferLapsed, Traded
from llm_envs.games.catan.hands import hand_over, pay_bank, prove, take_from_bank
from llm_envs.games.catan.pieces import BANK_STOCK, MAX_PLAYERS, RESOURCES
from llm_envs.games.catan.state import (
    ACCEPTED,
    ANSWERING,
    CHOOSING,
    COUNTERED,
    REFUSALS_KEPT,
    REJECTED,
    CatanState,
)

_TERM_BITS = 6


@compiled
def trade_with_bank(state: CatanState, log: Log, given: int, taken: int, rate: int) -> None:
    """`rate` is NO_AMOUNT for the seat's best."""
    seat = state.current
    if rate == NO_AMOUNT:
        rate = state.rates[seat, given]
    pay_bank(state, seat, given, rate)
    take_from_bank(state, seat, taken, 1)
    state.idle_turns = 0
    emit(log, EVERYONE, seat, BankTraded(given=given, rate=rate, taken=taken))


def packed_terms(terms: Sequence[int]) -> int:
    """Any terms as the `amount` of an offer's step, which then stand in place of the menu's."""
    return sum(int(each) + BANK_STOCK << _TERM_BITS * place for place, each in enumerate(terms))


@inlined
def _read_terms(terms: Array, action: int, amount: int) -> None:
    if amount == NO_AMOUNT:
        copy_record(terms, OFFER_TERMS[action - FIRST_OFFER])
        return
    for resource in range(RESOURCES):
        terms[resource] = (amount >> _TERM_BITS * resource) % (1 << _TERM_BITS) - BANK_STOCK


@compiled
def _prove_payment(state: CatanState, seat: int, terms: Array, side: int) -> None:
    """Naming terms (`side` -1) or accepting another's (1) shows that a seat can pay them."""
    for resource in range(RESOURCES):
        prove(state, seat, resource, side * terms[resource])


@compiled
def make_offer(state: CatanState, log: Log, action: int, amount: int) -> None:
    seat, terms = state.current, state.offer
    _read_terms(terms, action, amount)
    _prove_payment(state, seat, terms, -1)
    emit(log, EVERYONE, seat, Offered(terms[0], terms[1], terms[2], terms[3], terms[4]))
    state.offers_left -= 1
    state.unanswered = rivals_of(state, seat)
    state.phase, state.turn = ANSWERING, next_among(state.unanswered, seat)


@inlined
def rivals_of(state: CatanState, seat: int) -> int:
    return (1 << state.players) - 1 - (1 << seat)


@compiled
def answer_offer(state: CatanState, log: Log, action: int, amount: int) -> None:
    seat = state.turn
    if action == REJECT:
        state.sealed_answers[seat] = REJECTED
    elif action == ACCEPT:
        state.sealed_answers[seat] = ACCEPTED
    else:
        state.sealed_answers[seat] = COUNTERED
        _read_terms(state.sealed_counters[seat], action, amount)
    state.unanswered &= ~(1 << seat)
    if state.unanswered:
        state.turn = next_among(state.unanswered, seat)
    else:
        _reveal_answers(state, log)


@compiled
def _reveal_answers(state: CatanState, log: Log) -> None:
    copy_record(state.counters, state.sealed_counters)
    accepted = countered = False
    for seat in range(state.players):
        if seat == state.current:
            continue
        answer = state.answers[seat] = state.sealed_answers[seat]
        terms = state.counters[seat]
        if answer == ACCEPTED:
            accepted = True
            _prove_payment(state, seat, state.offer, 1)
        elif answer == COUNTERED:
            countered = True
            _prove_payment(state, seat, terms, -1)
        told = OfferAnswered(answer, terms[0], terms[1], terms[2], terms[3], terms[4])
        emit(log, EVERYONE, seat, told)
    if not accepted:
        copy_record(state.refused[state.refusals % REFUSALS_KEPT], state.offer)
        state.refusals += 1
    if accepted or countered:
        state.phase, state.turn = CHOOSING, state.current
    else:
        drop_offer(state, log)


@compiled
def drop_offer(state: CatanState, log: Log) -> None:
    emit(log, EVERYONE, state.current, OfferLapsed(declined=state.phase == CHOOSING))
    _close_offer(state)


@compiled
def trade_with(state: CatanState, log: Log, partner: int) -> None:
    """Close the offer on the partner's terms."""
    seat, terms = state.current, state.offer
    for resource in range(RESOURCES):
        if state.answers[partner] == COUNTERED:
            terms[resource] = -state.counters[partner, resource]
        if terms[resource] > 0:
            hand_over(state, partner, seat, resource, terms[resource])
        elif terms[resource] < 0:
            hand_over(state, seat, partner, resource, -terms[resource])
    state.idle_turns = 0
    emit(log, EVERYONE, seat, Traded(partner, terms[0], terms[1], terms[2], terms[3], terms[4]))
    _close_offer(state)


@compiled
def _close_offer(state: CatanState) -> None:
    for resource in range(RESOURCES):
        state.offer[resource] = 0
    for seat in range(MAX_PLAYERS):
        state.answers[seat] = NONE
        for resource in range(RESOURCES):
            state.counters[seat, resource] = state.sealed_counters[seat, resource] = 0
    resume_turn(state)


@compiled
def forget_refusals(state: CatanState) -> None:
    for row in range(min(state.refusals, REFUSALS_KEPT)):
        for resource in range(RESOURCES):
            state.refused[row, resource] = 0
    state.refusals = 0
