"""Poker's numeric view: one `float32` vector.

Chips are divided by a power of two near the starting stack, which keeps every amount exact.
"""

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import inlined
from llm_envs.core.types import Array
from llm_envs.games.poker.rules import is_drawing
from llm_envs.games.poker.table import PublicTable, Table

MAX_CHIPS = 2**24  # the largest whole number that a float32 is sure to hold

OWN_CARDS = 0  # 52 flags
SEEN_CARDS = 52  # 52 flags: the board, or in five-card draw the seat's own discards
TURN_CARD = 104  # (card + 1) / 64, and then the river's likewise
STREET = 106  # 4 flags
HANDS_LEFT = 110  # as a share of the session
BIG_BLIND = 111
POT = 112
# Zero unless it is the seat's turn to bet:
TO_CALL = 113
SMALLEST_RAISE = 114
LARGEST_RAISE = 115

# Then a block for each seat, clockwise from the observer's.
SEATS = 116
STACK = 0
LIVE = 1
BUTTON = 2
DREW = 3  # (cards + 1) / 8, or 0 before the seat's draw
BETS = 4  # on each street
RAISES = 8  # on each street: the number of bets and raises / 4
SEAT_SIZE = 12


def chip_scale(stack: int) -> float:
    """What one chip is in the view."""
    return 2.0 ** -stack.bit_length()


def space(players: int, stack: int) -> Box:
    high = np.ones(SEATS + players * SEAT_SIZE, np.float32)
    seats = high[SEATS:].reshape(players, SEAT_SIZE)
    high[BIG_BLIND:SEATS] = seats[:, STACK] = seats[:, BETS:RAISES] = MAX_CHIPS * chip_scale(stack)
    seats[:, RAISES:] = 32
    return Box(0, high, dtype=np.float32)


@inlined
def observe(state: Table, seat: int, view: Array) -> None:
    for index in range(len(view)):
        view[index] = 0
    _observe_cards(state, seat, view)
    _observe_betting(state, seat, view)
    _observe_seats(state, seat, view)


@inlined
def _observe_cards(state: Table, seat: int, view: Array) -> None:
    if state.starting_stacks[seat]:  # An empty seat is not shown the cards dealt to it.
        for index in range(state.hand_size):
            view[OWN_CARDS + state.hole_cards[seat, index]] = 1
    for index in range(state.drew[seat]):
        view[SEEN_CARDS + state.discards[seat, index]] = 1
    for index in range(state.board_size):
        view[SEEN_CARDS + state.board[index]] = 1
        if index >= 3:
            view[TURN_CARD + index - 3] = (state.board[index] + 1) / 64


@inlined
def _observe_betting(state: PublicTable, seat: int, view: Array) -> None:
    view[STREET + state.street] = 1
    view[HANDS_LEFT] = (state.hands - state.hand) / state.hands
    view[BIG_BLIND] = _scaled(state, state.big_blind)
    view[POT] = _scaled(state, state.pot)
    if seat == state.turn and not is_drawing(state):
        view[TO_CALL] = _scaled(state, state.to_call)
        view[SMALLEST_RAISE] = _scaled(state, state.raise_sizes[0])
        view[LARGEST_RAISE] = _scaled(state, state.largest_raise)


@inlined
def _observe_seats(state: PublicTable, observer: int, view: Array) -> None:
    seat = observer
    for place in range(state.players):
        block = SEATS + place * SEAT_SIZE
        view[block + STACK] = _scaled(state, state.stacks[seat])
        view[block + LIVE] = state.live >> seat & 1
        view[block + BUTTON] = seat == state.button
        view[block + DREW] = (state.drew[seat] + 1) / 8
        for street in range(state.street + 1):
            view[block + BETS + street] = _scaled(state, state.bets[street, seat])
            view[block + RAISES + street] = state.raises[street, seat] / 4
        seat = seat + 1 if seat + 1 < state.players else 0


@inlined
def _scaled(state: PublicTable, chips: int) -> np.float32:
    return np.float32(chips) * state.chip_scale
