"""The course of a hand and of a session."""

from llm_envs.compiled.jit import Record, compiled, inlined
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.log import emit, pay
from llm_envs.core.events import EVERYONE
from llm_envs.core.game import NO_AMOUNT, OVER
from llm_envs.core.types import Mask
from llm_envs.games.poker.betting import offer, open_round, put_in, raise_to, return_unmatched
from llm_envs.games.poker.dealing import as_set, deal_board, deal_hands, exchange, packed
from llm_envs.games.poker.evaluator import COUNT
from llm_envs.games.poker.pots import award
from llm_envs.games.poker.table import (
    CALL,
    DISCARD,
    FOLD,
    MIN_RAISE,
    RAISES,
    STATE,
    STREETS,
    THE_DRAW,
    Kind,
    all_seats,
    next_seat,
    several,
)

__all__ = ["STATE", "Kind", "is_drawing", "legal", "start", "step"]


@compiled
def start(state: Record, log: Record) -> None:
    state.seed = state.rng[0]
    _begin_hand(state, log)


@inlined
def legal(state: Record, seat: int, mask: Mask) -> None:
    drawing = is_drawing(state)
    bets = (seat == state.turn) & (not drawing)
    # The last player with chips may not give up a pot that costs nothing more.
    mask[FOLD] = bets & ((state.to_call > 0) | several(state.with_chips))
    mask[CALL] = bets
    for size in range(RAISES):
        mask[MIN_RAISE + size] = bets & (state.menu[size] > 0)
    draws = (seat == state.turn) & drawing
    for action in range(DISCARD, len(mask)):
        mask[action] = draws


@compiled
def step(state: Record, log: Record, action: int, amount: int) -> None:
    seat = state.turn
    if seat < 0:  # AGAIN
        _begin_hand(state, log)
        return
    if action == FOLD:
        state.live &= ~(1 << seat)
        state.with_chips &= state.live
        state.muck |= as_set(state.holes[seat], state.hand_size)
        emit(log, Kind.FOLD, EVERYONE, seat, 0, 0, 0)
    elif action == CALL:
        put_in(state, log, Kind.CALL if state.to_call else Kind.CHECK, seat, state.to_call)
    elif action < DISCARD:
        raise_to(
            state, log, seat, state.menu[action - MIN_RAISE] if amount == NO_AMOUNT else amount
        )
    else:
        count = exchange(state, seat, action - DISCARD)
        emit(log, Kind.DRAW, EVERYONE, seat, count, 0, 0)
        _show_own_cards(state, log, seat, count)
    state.acted |= 1 << seat
    state.to_act &= ~(1 << seat)
    _move_on(state, log, seat)


@compiled
def is_drawing(state: Record) -> bool:
    return bool((state.hand_size == 5) & (state.street == THE_DRAW))


@compiled
def _begin_hand(state: Record, log: Record) -> None:
    state.hand += 1
    state.street = state.dead_money = 0
    state.live = state.with_chips = _funded(state)
    dealt_in = COUNT[state.live]
    if state.hand > 1:
        # Heads-up it is the big blind that moves on, so that nobody pays it twice running.
        moves_from = next_seat(state.live, state.big_blind_seat) if dealt_in == 2 else state.button
        state.button = next_seat(state.live, moves_from)
    for seat in all_seats(state):
        state.stacks_before[seat], state.committed[seat] = state.stacks[seat], 0
        for street in range(STREETS):
            state.bets[street, seat] = state.raises[street, seat] = 0
    deal_hands(state)

    emit(log, Kind.HAND, EVERYONE, state.button, state.hand, 0, 0)
    seat = state.button
    for place in range(dealt_in):
        seat = next_seat(state.live, seat)
        emit(log, Kind.SEAT, EVERYONE, seat, state.stacks[seat], place, dealt_in)
        _show_own_cards(state, log, seat, 0)

    # Heads-up the button posts the small blind.
    small_blind = state.button if dealt_in == 2 else next_seat(state.live, state.button)
    state.big_blind_seat = next_seat(state.live, small_blind)
    _post_antes(state, log, small_blind)
    seat, last_blind, blind = small_blind, small_blind, 0
    for place in range(dealt_in):
        chips = min(state.blinds[place], state.stacks[seat])
        if chips:
            put_in(state, log, Kind.BLIND, seat, chips)
        last_blind = seat if place == state.last_blind else last_blind
        blind = max(blind, state.blinds[place])
        seat = next_seat(state.live, seat)
    open_round(state, blind)
    _move_on(state, log, last_blind)


@compiled
def _post_antes(state: Record, log: Record, seat: int) -> None:
    for place in range(COUNT[state.live]):
        chips = min(state.antes[place], state.stacks[seat])
        if chips:
            put_in(state, log, Kind.ANTE, seat, chips)
        seat = next_seat(state.live, seat)
    if state.pot:
        if state.antes_are_dead:
            state.dead_money = state.pot
        else:
            return_unmatched(state, log)
        for payer in all_seats(state):
            state.bets[0, payer] = 0  # Antes do not count towards a call.
            state.committed[payer] *= not state.antes_are_dead


@compiled
def _move_on(state: Record, log: Record, seat: int) -> None:
    """Find who acts after `seat`, dealing streets until somebody does or the hand is over."""
    holdem = state.hand_size == 2
    last_street, shown = (3 if holdem else 2), False
    while not (state.to_act and several(state.live)):
        if state.bet:
            return_unmatched(state, log)
        over = state.street == last_street
        # With nobody left to bet, hold'em hands go face up before the rest of the board.
        if (
            several(state.live)
            and not shown
            and (over or (holdem and not several(state.with_chips)))
        ):
            _show_hands(state, log)
            shown = True
        if over or not several(state.live):
            _end_hand(state, log)
            return
        _begin_street(state, log)
        seat = state.button
    state.turn = seat = next_seat(state.to_act, seat)
    if is_drawing(state):
        emit(log, Kind.TURN, EVERYONE, seat, 0, 0, 0)
    else:
        offer(state, log, seat)


@compiled
def _begin_street(state: Record, log: Record) -> None:
    state.street += 1
    before = state.board_size
    if state.hand_size == 2:
        deal_board(state, 3 if state.street == 1 else 1)
    board, new = (
        packed(state.board, 0, state.board_size),
        packed(state.board, before, state.board_size),
    )
    emit(log, Kind.STREET, EVERYONE, state.button, state.street, board, new)
    open_round(state, 0)
    if is_drawing(state):
        state.to_act = state.live


@compiled
def _end_hand(state: Record, log: Record) -> None:
    award(state, log)
    for seat in all_seats(state):
        pay(log, seat, (state.stacks[seat] - state.stacks_before[seat]) / state.big_blind)
    state.turn = AGAIN if state.hand < state.hands and several(_funded(state)) else OVER


@compiled
def _funded(state: Record) -> int:
    seats = 0
    for seat in all_seats(state):
        seats |= (state.stacks[seat] > 0) << seat
    return seats


@inlined
def _show_own_cards(state: Record, log: Record, seat: int, discarded: int) -> None:
    hand, discards = (
        packed(state.holes[seat], 0, state.hand_size),
        packed(state.discards[seat], 0, discarded),
    )
    emit(log, Kind.CARDS, 1 << seat, seat, hand, discards, state.hand)


@compiled
def _show_hands(state: Record, log: Record) -> None:
    seat = state.button
    for _ in range(COUNT[state.live]):
        seat = next_seat(state.live, seat)
        if not state.conceded[seat]:
            emit(
                log, Kind.SHOW, EVERYONE, seat, packed(state.holes[seat], 0, state.hand_size), 0, 0
            )
