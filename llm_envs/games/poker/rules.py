"""The course of a hand and of a session. `betting`, `dealing` and `pots` have the details."""

from llm_envs.compiled.events import Log, emit, pay
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE
from llm_envs.core.state import NO_AMOUNT, OVER
from llm_envs.core.types import Mask
from llm_envs.games.poker.betting import (
    bet_or_raise,
    check_or_call,
    offer,
    open_round,
    post_antes,
    post_blinds,
    return_unmatched,
)
from llm_envs.games.poker.dealing import as_set, deal_board, deal_hole_cards, exchange, packed
from llm_envs.games.poker.events import (
    Drew,
    Folded,
    HandBegan,
    HoleCards,
    Seated,
    StreetBegan,
    ToAct,
)
from llm_envs.games.poker.pots import award_pots, rank_hands, show_hands
from llm_envs.games.poker.table import (
    CALL,
    DISCARD,
    FLOP,
    FOLD,
    MIN_RAISE,
    RAISE_SIZES,
    RIVER,
    SECOND_ROUND,
    STREETS,
    THE_DRAW,
    PublicTable,
    Table,
    all_seats,
)

STATE = Table


@compiled
def start(state: Table, log: Log) -> None:
    state.session_seed[0] = state.rng[0]
    _begin_hand(state, log)


@inlined
def legal(state: PublicTable, seat: int, mask: Mask) -> None:
    may_draw = seat == state.turn and is_drawing(state)
    may_bet = seat == state.turn and not may_draw
    # The last player with chips may not give up a pot that costs nothing more.
    mask[FOLD] = may_bet and (state.to_call > 0 or count_seats(state.with_chips) > 1)
    mask[CALL] = may_bet
    for size in range(RAISE_SIZES):
        mask[MIN_RAISE + size] = may_bet and state.raise_sizes[size] > 0
    for action in range(DISCARD, len(mask)):
        mask[action] = may_draw


@compiled
def step(state: Table, log: Log, action: int, amount: int) -> None:
    seat = state.turn
    if seat == AGAIN:
        _begin_hand(state, log)
        return
    if action == FOLD:
        _fold(state, log, seat)
    elif action == CALL:
        check_or_call(state, log, seat)
    elif action < DISCARD:
        bet_or_raise(state, log, seat, raise_total(state, action, amount))
    else:
        exchange(state, seat, action - DISCARD)
        emit(log, EVERYONE, seat, Drew(state.drew[seat]))
        _show_own_cards(state, log, seat)
    state.acted |= 1 << seat
    state.to_act &= ~(1 << seat)
    _pass_turn(state, log, seat)


@inlined
def raise_total(state: PublicTable, action: int, amount: int) -> int:
    return int(state.raise_sizes[action - MIN_RAISE]) if amount == NO_AMOUNT else amount


@inlined
def is_drawing(state: PublicTable) -> bool:
    return not state.is_holdem and state.street == THE_DRAW


@inlined
def _fold(state: Table, log: Log, seat: int) -> None:
    state.live &= ~(1 << seat)
    state.with_chips &= state.live
    state.muck |= as_set(state.hole_cards[seat], state.hand_size)
    emit(log, EVERYONE, seat, Folded())


@compiled
def _begin_hand(state: Table, log: Log) -> None:
    _clear_table(state)
    players = count_seats(state.live)
    if state.hand > 1:
        _move_button(state)
    deal_hole_cards(state)
    seat = state.button
    emit(log, EVERYONE, seat, HandBegan(state.hand))
    for place in range(players):
        seat = next_among(state.live, seat)
        emit(log, EVERYONE, seat, Seated(state.stacks[seat], place, players))
        _show_own_cards(state, log, seat)
    # Heads-up, the button posts the small blind.
    small_blind = state.button if players == 2 else next_among(state.live, state.button)
    state.big_blind_seat = next_among(state.live, small_blind)
    post_antes(state, log, small_blind)
    last_blind = post_blinds(state, log, small_blind)
    _pass_turn(state, log, last_blind)


@compiled
def _clear_table(state: PublicTable) -> None:
    state.hand += 1
    state.street = state.dead_money = 0
    state.live = state.with_chips = _seats_with_a_stack(state)
    for seat in all_seats(state):
        state.starting_stacks[seat] = state.stacks[seat]
        state.committed[seat] = 0
        for street in range(STREETS):
            state.bets[street, seat] = state.raises[street, seat] = 0


@compiled
def _move_button(state: PublicTable) -> None:
    if count_seats(state.live) == 2:
        # Heads-up it is the big blind that moves on, so that nobody pays it twice running.
        big_blind = next_among(state.live, state.big_blind_seat)
        state.button = next_among(state.live, big_blind)
    else:
        state.button = next_among(state.live, state.button)


@compiled
def _pass_turn(state: Table, log: Log, seat: int) -> None:
    """Find who acts after `seat`, dealing streets until somebody does or the hand is over."""
    last_street = RIVER if state.is_holdem else SECOND_ROUND
    face_up = False
    while not state.to_act or count_seats(state.live) == 1:
        if state.bet:
            return_unmatched(state, log)
        if count_seats(state.live) == 1:
            _end_hand(state, log)
            return
        # With nobody left to bet, hold'em hands go face up before the rest of the board.
        all_in = state.is_holdem and count_seats(state.with_chips) <= 1
        if not face_up and (all_in or state.street == last_street):
            show_hands(state, log)
            face_up = True
        if state.street == last_street:
            rank_hands(state, log)
            _end_hand(state, log)
            return
        _begin_street(state, log)
        seat = state.button
    state.turn = seat = next_among(state.to_act, seat)
    if is_drawing(state):
        emit(log, EVERYONE, seat, ToAct(to_call=0, smallest_raise=0, largest_raise=0))
    else:
        offer(state, log, seat)


@compiled
def _begin_street(state: Table, log: Log) -> None:
    state.street += 1
    old_cards = state.board_size
    if state.is_holdem:
        deal_board(state, 3 if state.street == FLOP else 1)
    board = packed(state.board, 0, state.board_size)
    new_cards = packed(state.board, old_cards, state.board_size)
    emit(log, EVERYONE, state.button, StreetBegan(state.street, board, new_cards))
    open_round(state, 0)
    if is_drawing(state):
        state.to_act = state.live  # Players who are all in draw too.


@compiled
def _end_hand(state: Table, log: Log) -> None:
    award_pots(state, log)
    for seat in all_seats(state):
        pay(log, seat, (state.stacks[seat] - state.starting_stacks[seat]) / state.big_blind)
    if state.hand < state.hands and count_seats(_seats_with_a_stack(state)) > 1:
        state.turn = AGAIN
    else:
        state.turn = OVER


@compiled
def _seats_with_a_stack(state: PublicTable) -> int:
    seats = 0
    for seat in all_seats(state):
        if state.stacks[seat]:
            seats |= 1 << seat
    return seats


@inlined
def _show_own_cards(state: Table, log: Log, seat: int) -> None:
    cards = packed(state.hole_cards[seat], 0, state.hand_size)
    discards = packed(state.discards[seat], 0, state.drew[seat])
    emit(log, 1 << seat, seat, HoleCards(cards, discards, state.hand))
