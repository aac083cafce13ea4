"""Poker's numeric view: one `float32` vector.

Chips are divided by a power of two near the starting stack, which keeps every amount exact.
"""

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import Record, inlined
from llm_envs.core.types import Array
from llm_envs.games.poker.rules import is_drawing
from llm_envs.games.poker.table import MAX_PLAYERS, STREETS, up_to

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
    return 2.0 ** -stack.bit_length()


def space(players: int, stack: int) -> Box:
    high = np.ones(SEATS + players * SEAT_SIZE, np.float32)
    seats = high[SEATS:].reshape(players, SEAT_SIZE)
    high[BIG_BLIND:SEATS] = seats[:, STACK] = seats[:, BETS:RAISES] = MAX_CHIPS * chip_scale(stack)
    seats[:, RAISES:] = 32
    return Box(0, high, dtype=np.float32)


@inlined
def observe(state: Record, seat: int, view: Array) -> None:
    for index in range(len(view)):
        view[index] = 0
    if state.stacks_before[seat]:
        for index in up_to(state.hand_size, 5):
            view[np.uint8(OWN_CARDS + state.holes[seat, index])] = 1
    for index in up_to(state.drew[seat] - 1, 5):
        view[SEEN_CARDS + state.discards[seat, index]] = 1
    for index in up_to(state.board_size, 5):
        view[SEEN_CARDS + state.board[index]] = 1
    for index in up_to(state.board_size - 3, 2):
        view[TURN_CARD + index] = (state.board[3 + index] + 1) / 64

    scale = state.chip_scale
    view[STREET + state.street] = 1
    if state.hand < state.hands:
        view[HANDS_LEFT] = (state.hands - state.hand) / state.hands
    view[BIG_BLIND] = np.float32(state.big_blind) * scale
    view[POT] = np.float32(state.pot) * scale
    if seat == state.turn and not is_drawing(state):
        view[TO_CALL] = np.float32(state.to_call) * scale
        view[SMALLEST_RAISE] = np.float32(state.menu[0]) * scale
        view[LARGEST_RAISE] = np.float32(state.largest) * scale

    players, live, button = state.players, state.live, state.button
    for place in range(MAX_PLAYERS):  # Of fixed length, so that it is unrolled.
        if place == players:
            break
        other, at = _seat_at(place, seat, players), SEATS + place * SEAT_SIZE
        view[at + STACK] = np.float32(state.stacks[other]) * scale
        view[at + LIVE] = live >> np.int64(other) & 1
        _observe_bets(state, other, 0, scale, view, at)
    view[SEATS + (button - seat + players * (button < seat)) * SEAT_SIZE + BUTTON] = 1
    if state.street:
        for place in range(MAX_PLAYERS):
            if place == players:
                break
            other, at = _seat_at(place, seat, players), SEATS + place * SEAT_SIZE
            view[at + DREW] = np.float32(state.drew[other]) * np.float32(1 / 8)
            for street in range(1, STREETS):
                _observe_bets(state, other, street, scale, view, at)


@inlined
def _observe_bets(
    state: Record, seat: np.uint32, street: int, scale: float, view: Array, at: int
) -> None:
    view[at + BETS + street] = np.float32(state.bets[street, seat]) * scale
    view[at + RAISES + street] = np.float32(state.raises[street, seat]) * np.float32(1 / 4)


@inlined
def _seat_at(place: int, observer: int, players: int) -> np.uint32:
    """Unsigned, so a negative number is the larger, and no look-up has to check for one."""
    return min(np.uint32(observer + place), np.uint32(observer + place - players))
