"""The record that holds a poker table, and the names of its numbers."""

from enum import IntEnum

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from llm_envs.compiled.jit import Record, compiled, inlined

MAX_PLAYERS = 10
NO_CARD = -1
CARD_BITS = 6

# Actions. Each of RAISES is a bet if there is none yet, and may carry an exact amount.
FOLD = 0
CALL = 1  # or check
MIN_RAISE = 2
HALF_POT = 3
THREE_QUARTERS_POT = 4
POT = 5
TWICE_POT = 6
MAX_RAISE = 7
DISCARD = 8  # plus a bit for each card to give up, the highest card's first
RAISES = DISCARD - MIN_RAISE

# Hold'em's streets are 0 to 3. Five-card draw bets on 0 and 2.
STREETS = 4
THE_DRAW = 1


class Betting(IntEnum):
    NO_LIMIT = 0
    POT_LIMIT = 1
    FIXED_LIMIT = 2


class Bar(IntEnum):
    """Why the seat to act may not raise."""

    NONE = 0
    TOO_SHORT = 1
    NOBODY_TO_CALL = 2
    NOT_REOPENED = 3
    CAPPED = 4


class Kind(IntEnum):
    HAND = 0  # at the button: the hand's number
    SEAT = 1  # chips, place from the button's left, players dealt in
    ANTE = 2  # chips put in, -, chips left
    BLIND = 3  # chips put in, total bet, chips left; likewise the next three
    CALL = 4
    BET = 5
    RAISE = 6
    CHECK = 7
    FOLD = 8
    RETURN = 9  # chips that nobody matched
    CARDS = 10  # private: the hand, the cards just given up, the number of the hand
    DRAW = 11  # how many cards
    STREET = 12  # its number, the board, the new cards
    TURN = 13  # to call, smallest and largest total of a raise or else 0
    SHOW = 14  # the hand
    RANK = 15  # its strength
    WIN = 16  # chips, which pot (0 is the main one), how many pots


# What every step reads comes first, in as few cache lines as possible.
STATE = np.dtype(
    [
        # The options.
        ("players", np.int8),
        ("hand_size", np.int8),
        ("betting", np.int8),
        ("last_blind", np.int8),
        ("hands", np.int32),
        ("big_blind", np.int32),
        ("chip_scale", np.float32),
        # The betting round.
        ("bet", np.int32),
        ("full_bet", np.int32),  # fixed limit: the last wager that counted as one
        ("wagers", np.int32),
        ("increment", np.int32),
        # The choices of the seat to act.
        ("to_call", np.int32),
        ("menu", np.int32, RAISES),  # totals, 0 for a size that is not offered
        ("largest", np.int32),
        ("bar", np.int8),
        # The hand. Sets of seats are bit masks.
        ("turn", np.int8),
        ("button", np.int8),
        ("street", np.uint8),
        ("hand", np.int32),
        ("live", np.int16),
        ("with_chips", np.int16),  # the live seats that are not all in
        ("to_act", np.int16),
        ("acted", np.int16),
        ("pot", np.int32),  # this round's bets included
        ("board", np.int8, 5),
        ("board_size", np.int8),
        ("drew", np.int8, MAX_PLAYERS),  # cards + 1, or 0 before the seat's draw
        ("holes", np.int8, (MAX_PLAYERS, 5)),
        ("raises", np.int8, (STREETS, MAX_PLAYERS)),
        ("muck", np.int64),
        ("stacks", np.int32, MAX_PLAYERS),
        ("stacks_before", np.int32, MAX_PLAYERS),
        ("committed", np.int32, MAX_PLAYERS),
        ("bets", np.int32, (STREETS, MAX_PLAYERS)),
        ("dead_money", np.int32),
        ("big_blind_seat", np.int8),
        # The other cards. Those not yet dealt are in no order: each is picked as it is needed.
        ("rng", np.uint64, 1),
        ("seed", np.uint64),
        ("deck", np.int8, 52),
        ("deck_size", np.int8),
        ("discards", np.int8, (MAX_PLAYERS, 5)),
        ("strengths", np.int32, MAX_PLAYERS),
        # The stakes. Forced bets are by place: small blind, big blind, and so on round.
        ("small_bet", np.int32),
        ("big_bet", np.int32),
        ("antes", np.int32, MAX_PLAYERS),
        ("blinds", np.int32, MAX_PLAYERS),
        ("antes_are_dead", np.int8),  # as a big-blind ante is: it needs no matching
        # A script for the first hand.
        ("scripted", np.int8),
        ("upcoming", np.int8, 40),
        ("upcoming_size", np.int8),
        ("upcoming_dealt", np.int8),
        ("conceded", np.int8, MAX_PLAYERS),  # hands mucked at a recorded showdown; the last is 1
    ],
    align=True,
)


@inlined
def up_to(count: int, most: int) -> range:
    """`range(count)`. Told how short a loop is, the compiler does not prepare it for a long run."""
    return range(min(count, most))


@inlined
def all_seats(state: Record) -> range:
    return up_to(state.players, MAX_PLAYERS)


@compiled
def next_seat(seats: int, after: int) -> int:
    """The first of `seats`, which is not empty, clockwise from `after`."""
    later = seats >> (after + 1) << (after + 1)
    return lowest(later if later else seats)


@compiled
def lowest(seats: int) -> int:
    return int(trailing_zeros(np.int64(seats)))  # type: ignore[call-arg]


@compiled
def several(seats: int) -> bool:
    return seats & (seats - 1) != 0
