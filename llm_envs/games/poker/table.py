"""The state of a poker table, and the numbers of its actions."""

from enum import IntEnum
from typing import Annotated

from llm_envs.compiled.jit import inlined
from llm_envs.compiled.record import (
    Bool,
    Float32,
    Int8,
    Int8s,
    Int16,
    Int32,
    Int32s,
    Int64,
    Record,
    Shape,
)
from llm_envs.compiled.rng import Stream

MAX_PLAYERS = 10
MAX_CARDS = 5  # in a hand, and on the board
MAX_SCRIPTED = 40
NO_CARD = -1
NOT_DRAWN = -1

# Actions. A raise is a bet if there is none yet, and may carry an exact amount.
FOLD = 0
CALL = 1  # or check
MIN_RAISE = 2
HALF_POT = 3
THREE_QUARTERS_POT = 4
POT = 5
TWICE_POT = 6
MAX_RAISE = 7
DISCARD = 8  # plus a bit for each card to give up, the highest card's first
RAISE_SIZES = DISCARD - MIN_RAISE

# Hold'em's streets, then five-card draw's.
PREFLOP, FLOP, TURN, RIVER = range(4)
FIRST_ROUND, THE_DRAW, SECOND_ROUND = range(3)
STREETS = 4


class Betting(IntEnum):
    NO_LIMIT = 0
    POT_LIMIT = 1
    FIXED_LIMIT = 2


class RaiseBlocked(IntEnum):
    """Why the seat to act may not raise."""

    NO = 0
    TOO_SHORT = 1
    NOBODY_TO_CALL = 2
    NOT_REOPENED = 3
    CAPPED = 4


class Stakes(Record):
    """What is agreed before the first hand."""

    players: Int8
    is_holdem: Bool
    hand_size: Int8
    betting: Int8
    hands: Int32
    big_blind: Int32
    chip_scale: Float32  # one chip in the numeric view
    small_bet: Int32  # the smallest bet on the first two streets
    big_bet: Int32  # and on the later ones
    # Forced bets go by place: the small blind, the big blind, and so on round the table.
    antes: Annotated[Int32s, Shape(MAX_PLAYERS)]
    blinds: Annotated[Int32s, Shape(MAX_PLAYERS)]
    last_blind: Int8  # the place after which the betting starts
    antes_are_dead: Bool  # as a big-blind ante is: nobody has to match it


class PublicTable(Stakes):
    """What every seat knows. A set of seats is a bit mask."""

    turn: Int8

    # The hand.
    hand: Int32  # its number, from 1
    street: Int8
    button: Int8
    big_blind_seat: Int8
    live: Int16  # the seats that were dealt in and have not folded
    with_chips: Int16  # the live seats that are not all in
    pot: Int32  # with this round's bets
    dead_money: Int32
    board: Annotated[Int8s, Shape(MAX_CARDS)]
    board_size: Int8

    # The betting round.
    bet: Int32  # the total to match
    min_raise: Int32  # the least that a full raise adds
    full_bet: Int32  # fixed limit: the total of the last bet or raise that counted as one
    full_bets: Int32  # fixed limit: how many counted
    to_act: Int16
    acted: Int16

    # The choices of the seat to act, which `betting.offer` works out from the rest.
    to_call: Int32
    raise_sizes: Annotated[Int32s, Shape(RAISE_SIZES)]  # totals; 0 for a size not on offer
    largest_raise: Int32
    raise_blocked: Int8

    # Each seat.
    drew: Annotated[Int8s, Shape(MAX_PLAYERS)]  # how many cards, or NOT_DRAWN
    raises: Annotated[Int8s, Shape(STREETS, MAX_PLAYERS)]  # how many bets and raises
    bets: Annotated[Int32s, Shape(STREETS, MAX_PLAYERS)]
    committed: Annotated[Int32s, Shape(MAX_PLAYERS)]  # its stake in the pot, without dead money
    stacks: Annotated[Int32s, Shape(MAX_PLAYERS)]
    starting_stacks: Annotated[Int32s, Shape(MAX_PLAYERS)]  # of this hand


class Table(PublicTable):
    """The whole state. Of the fields below, a seat knows only its own cards and discards."""

    rng: Stream  # deals the rest of this hand
    session_seed: Stream  # deals the later hands
    hole_cards: Annotated[Int8s, Shape(MAX_PLAYERS, MAX_CARDS)]  # highest first
    discards: Annotated[Int8s, Shape(MAX_PLAYERS, MAX_CARDS)]
    muck: Int64  # the set of folded and discarded cards
    deck: Annotated[Int8s, Shape(52)]  # in no order: a card is picked at random when it is needed
    deck_size: Int8
    strengths: Annotated[Int32s, Shape(MAX_PLAYERS)]  # at a showdown

    # A script for the first hand: any hole cards that are set already, and these.
    scripted: Bool
    upcoming: Annotated[Int8s, Shape(MAX_SCRIPTED)]  # the board, or the cards to be drawn
    upcoming_size: Int8
    upcoming_dealt: Int8
    conceded: Annotated[Int8s, Shape(MAX_PLAYERS)]  # who mucks at the showdown; 1 is the last to


@inlined
def short_range(count: int, most: int) -> range:
    """`range(count)`, for a count of at most `most`.

    Told how short a loop is, the compiler unrolls it rather than preparing it for a long run.
    """
    return range(min(count, most))


@inlined
def all_seats(state: Stakes) -> range:
    return short_range(state.players, MAX_PLAYERS)
