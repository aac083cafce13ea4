"""Catan's records: what everybody knows, what one seat sees, and the whole state.

The state and each view begin with the public fields, so showing those is one copy, and a function
that reads only public fields takes either. Seats keep their numbers in every view.
"""

from typing import Annotated

from llm_envs.compiled.record import Bool, Int8, Int8s, Int16, Int64, Int64s, Record, Shape
from llm_envs.compiled.rng import Stream
from llm_envs.compiled.views import High
from llm_envs.games.catan.board import CORNERS, EDGES, HARBOURS, HEXES
from llm_envs.games.catan.pieces import (
    ANY,
    BANK_RATE,
    BANK_STOCK,
    CARD_KINDS,
    CITY,
    DECK,
    DESERT,
    MAX_CITIES,
    MAX_PLAYERS,
    MAX_ROADS,
    MAX_SETTLEMENTS,
    RESOURCES,
)

(
    FIRST_SETTLEMENTS,  # the set-up: a settlement,
    FIRST_ROADS,  # and then its road
    BEFORE_ROLL,
    DISCARDING,
    MOVING_ROBBER,
    BUILDING,  # after the roll: trades, purchases and the end of the turn
    FREE_ROADS,  # of a road building card
    ANSWERING,  # the rivals answer an offer, all at once
    CHOOSING,  # its proposer picks a partner, or nobody
    FINISHED,
) = range(10)

REJECTED, ACCEPTED, COUNTERED = range(3)

MAX_POINTS = 22
"""Four cities, five settlements, both awards and every victory point card."""
MAX_OFFERS = 100
MAX_PATIENCE = 10_000
REFUSALS_KEPT = 8
"""How many of a turn's latest refused offers may not be made again."""
ALL_CARDS = RESOURCES * BANK_STOCK
ONLOOKER = MAX_PLAYERS
"""The row of `CatanState.unsure` for somebody who sees only what is public."""

SEAT = High(MAX_PLAYERS - 1)
TERMS = High(BANK_STOCK, low=-BANK_STOCK)
BY_SEAT, BY_RESOURCE, BY_KIND = Shape(MAX_PLAYERS), Shape(RESOURCES), Shape(CARD_KINDS)
BY_SEAT_AND_RESOURCE = Shape(MAX_PLAYERS, RESOURCES)


class Island(Record):
    """The public fields."""

    players: Annotated[Int8, High(MAX_PLAYERS)]
    target: Annotated[Int8, High(MAX_POINTS)]
    discard_limit: Annotated[Int8, High(ALL_CARDS)]
    offers: Annotated[Int8, High(MAX_OFFERS)]  # allowed in a turn

    phase: Annotated[Int8, High(FINISHED)]
    current: Annotated[Int8, SEAT]  # whose turn it is, even while others discard or answer
    roll: Annotated[Int8, High(12)]  # this turn's, or 0 before it
    card_played: Annotated[Int8, High(1)]  # in this turn
    cards_bought: Annotated[Int8, High(DECK)]  # in this turn
    free_roads: Annotated[Int8, High(2)]
    offers_left: Annotated[Int8, High(MAX_OFFERS)]
    refusals: Annotated[Int8, High(MAX_OFFERS)]  # in this turn
    last_settlement: Annotated[Int8, High(CORNERS - 1)]  # while its road is due in the set-up
    robber: Annotated[Int8, High(HEXES - 1)]
    deck_size: Annotated[Int8, High(DECK)]
    awards: Annotated[Int8s, Shape(2), SEAT]  # who holds the longest road, and the largest army
    bank: Annotated[Int8s, BY_RESOURCE, High(BANK_STOCK)]
    played: Annotated[Int8s, BY_KIND, High(DECK)]  # development cards, by anybody

    points: Annotated[Int8s, BY_SEAT, High(MAX_POINTS)]  # without hidden cards
    hand_sizes: Annotated[Int8s, BY_SEAT, High(ALL_CARDS)]
    card_counts: Annotated[Int8s, BY_SEAT, High(DECK)]  # development cards in hand
    knights: Annotated[Int8s, BY_SEAT, High(DECK)]  # played
    road_lengths: Annotated[Int8s, BY_SEAT, High(MAX_ROADS)]
    roads_left: Annotated[Int8s, BY_SEAT, High(MAX_ROADS)]
    settlements_left: Annotated[Int8s, BY_SEAT, High(MAX_SETTLEMENTS)]
    cities_left: Annotated[Int8s, BY_SEAT, High(MAX_CITIES)]
    to_discard: Annotated[Int8s, BY_SEAT, High(ALL_CARDS // 2)]
    rates: Annotated[Int8s, BY_SEAT_AND_RESOURCE, High(BANK_RATE)]

    offer: Annotated[Int8s, BY_RESOURCE, TERMS]  # while it is open, from its proposer's side
    answers: Annotated[Int8s, BY_SEAT, High(COUNTERED)]  # while the proposer chooses, else NONE
    counters: Annotated[Int8s, BY_SEAT_AND_RESOURCE, TERMS]  # each from its own seat's side
    refused: Annotated[Int8s, Shape(REFUSALS_KEPT, RESOURCES), TERMS]

    resources: Annotated[Int8s, Shape(HEXES), High(DESERT)]
    numbers: Annotated[Int8s, Shape(HEXES), High(12)]  # 0 on the desert
    harbours: Annotated[Int8s, Shape(HARBOURS), High(ANY)]
    owners: Annotated[Int8s, Shape(CORNERS), SEAT]
    buildings: Annotated[Int8s, Shape(CORNERS), High(CITY)]  # 0, SETTLEMENT or CITY
    roads: Annotated[Int8s, Shape(EDGES), SEAT]


class SeatView(Island):
    """A seat's numeric view."""

    seat: Annotated[Int8, SEAT]
    hand: Annotated[Int8s, BY_RESOURCE, High(BANK_STOCK)]
    cards: Annotated[Int8s, BY_KIND, High(DECK)]  # development cards, the new ones too
    new_cards: Annotated[Int8s, BY_KIND, High(DECK)]  # bought in this turn
    known: Annotated[Int8s, BY_SEAT_AND_RESOURCE, High(BANK_STOCK)]
    """The cards that each seat must hold, by all that this seat has seen."""
    known_to_all: Annotated[Int8s, BY_SEAT_AND_RESOURCE, High(BANK_STOCK)]


class CatanState(Island):
    turn: Int8
    hands: Annotated[Int8s, BY_SEAT_AND_RESOURCE]
    unsure: Annotated[Int8s, Shape(MAX_PLAYERS + 1, MAX_PLAYERS, RESOURCES)]
    """For each reader, the cards in each hand that it cannot be sure of after unseen thefts."""
    cards: Annotated[Int8s, Shape(MAX_PLAYERS, CARD_KINDS)]
    new_cards: Annotated[Int8s, BY_KIND]
    deck: Annotated[Int8s, Shape(DECK)]  # the top card is at `deck_size - 1`
    unanswered: Int8  # the set of seats that have yet to answer
    sealed_answers: Annotated[Int8s, BY_SEAT]
    sealed_counters: Annotated[Int8s, BY_SEAT_AND_RESOURCE]
    pool: Annotated[Int8s, BY_RESOURCE]  # room for the unseen cards while a world is drawn

    # What the set-up scripts. The next dice and the next theft are 0 and NONE if left to chance.
    hexes_scripted: Bool
    harbours_scripted: Bool
    cards_scripted: Int8
    next_dice: Annotated[Int8s, Shape(2)]
    next_steal: Int8

    # The public fields again, in forms that are quick to search.
    producers: Annotated[Int8s, Shape(13, 2)]  # the hexes with each number, padded with NONE
    settled: Annotated[Int64s, BY_SEAT]  # the corners with a seat's settlements and cities
    reached: Annotated[Int64s, BY_SEAT]  # the corners that its roads touch
    cities: Int64
    occupied: Int64
    crowded: Int64  # the corners that the distance rule closes

    rng: Stream  # for the deal and the thefts
    dice_rng: Stream

    patience: Int16  # the option; 0 in an imagined world, as no view counts the idle turns
    idle_turns: Int16  # begun since the last purchase or trade
