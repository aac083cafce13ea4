"""Poker's numeric view: one `float32` vector.

Chips are divided by a power of two near the starting stack, which keeps every amount exact.
"""

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import inlined
from llm_envs.core.types import Array
from llm_envs.games.poker.rules import is_drawing
from llm_envs.games.poker.table import (
    MAX_CARDS,
    STREETS,
    PublicTable,
    Table,
    all_seats,
    short_range,
)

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


def size(players: int) -> int:
    return SEATS + players * SEAT_SIZE


def space(players: int, stack: int) -> Box:
    high = np.ones(size(players), np.float32)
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
        for index in short_range(state.hand_size, MAX_CARDS):
            view[OWN_CARDS + state.hole_cards[seat, index]] = 1
    for index in short_range(state.drew[seat], MAX_CARDS):
        view[SEEN_CARDS + state.discards[seat, index]] = 1
    for index in short_range(state.board_size, MAX_CARDS):
        view[SEEN_CARDS + state.board[index]] = 1
        if index >= 3:
            view[TURN_CARD + index - 3] = (state.board[index] + 1) / 64


@inlined
def _observe_betting(state: PublicTable, seat: int, view: Array) -> None:
    scale = state.chip_scale
    view[STREET + state.street] = 1
    if state.hand < state.hands:
        view[HANDS_LEFT] = (state.hands - state.hand) / state.hands
    view[BIG_BLIND] = _times(state.big_blind, scale)
    view[POT] = _times(state.pot, scale)
    if seat == state.turn and not is_drawing(state):
        view[TO_CALL] = _times(state.to_call, scale)
        view[SMALLEST_RAISE] = _times(state.raise_sizes[0], scale)
        view[LARGEST_RAISE] = _times(state.largest_raise, scale)


@inlined
def _observe_seats(state: PublicTable, observer: int, view: Array) -> None:
    players, live, button, scale = state.players, state.live, state.button, state.chip_scale
    for place in all_seats(state):
        seat, block = _clockwise(observer, place, players), SEATS + place * SEAT_SIZE
        view[block + STACK] = _times(state.stacks[seat], scale)
        view[block + LIVE] = live >> np.int64(seat) & 1
        view[block + BUTTON] = seat == button
        view[block + BETS] = _times(state.bets[0, seat], scale)
        view[block + RAISES] = _times(state.raises[0, seat], 1 / 4)
    if state.street == 0:
        return  # The rest is still zero, as it is for most decisions.
    for place in all_seats(state):
        seat, block = _clockwise(observer, place, players), SEATS + place * SEAT_SIZE
        view[block + DREW] = _times(state.drew[seat] + 1, 1 / 8)
        for street in range(1, STREETS):
            view[block + BETS + street] = _times(state.bets[street, seat], scale)
            view[block + RAISES + street] = _times(state.raises[street, seat], 1 / 4)


@inlined
def _clockwise(seat: int, steps: int, players: int) -> np.uint32:
    """`(seat + steps) % players`, without a division.

    Unsigned, a negative number is the larger of the two, and an index needs no check of its sign.
    """
    return min(np.uint32(seat + steps), np.uint32(seat + steps - players))


@inlined
def _times(number: int, scale: float) -> np.float32:
    """The product in the view's own precision, which saves two conversions."""
    return np.float32(number) * np.float32(scale)
