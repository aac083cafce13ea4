"""The numbers of the actions. A name that begins with FIRST opens a range of them.

The terms of a trade are five numbers, one for each resource: what the seat that names them would
gain, or if negative, give. `offer 2 wood for 1 ore` is (-2, 0, 0, 0, 1).
"""

from itertools import combinations_with_replacement, permutations

import numpy as np

from llm_envs.compiled.jit import inlined
from llm_envs.compiled.views import NONE
from llm_envs.games.catan.board import CORNERS, EDGES, HEXES
from llm_envs.games.catan.pieces import MAX_PLAYERS, RESOURCES

_PAIRS = list(combinations_with_replacement(range(RESOURCES), 2))
_BUNDLES = [*((resource,) for resource in range(RESOURCES)), *_PAIRS]

PLENTY_PAIRS = np.array(_PAIRS, np.int8)
"""The two resources that each year of plenty takes."""
BANK_PAIRS = np.array(list(permutations(range(RESOURCES), 2)), np.int8)
"""The resource given and the resource taken in each trade with the bank."""
OFFER_TERMS = np.array(
    [
        [taken.count(resource) - given.count(resource) for resource in range(RESOURCES)]
        for given in _BUNDLES
        for taken in _BUNDLES
        if not set(given) & set(taken)
    ],
    np.int8,
)
"""The menu of offers: all 230 with one or two cards a side."""
MENU = len(OFFER_TERMS)
ROBBER_CHOICES = MAX_PLAYERS + 1
"""For each hex: nobody, or a seat to steal from."""

ROLL, END_TURN, BUY_CARD, PLAY_KNIGHT, PLAY_ROAD_BUILDING, ACCEPT, REJECT = range(7)
FIRST_PLENTY = REJECT + 1  # + a row of PLENTY_PAIRS
FIRST_MONOPOLY = FIRST_PLENTY + len(PLENTY_PAIRS)  # + a resource
FIRST_DISCARD = FIRST_MONOPOLY + RESOURCES  # + a resource, of which one card goes
FIRST_PARTNER = FIRST_DISCARD + RESOURCES  # + the seat to trade with
FIRST_BANK = FIRST_PARTNER + MAX_PLAYERS  # + a row of BANK_PAIRS, at the seat's best rate
FIRST_SETTLEMENT = FIRST_BANK + len(BANK_PAIRS)  # + a corner
FIRST_CITY = FIRST_SETTLEMENT + CORNERS  # + a corner
FIRST_ROAD = FIRST_CITY + CORNERS  # + an edge
FIRST_ROBBER = FIRST_ROAD + EDGES  # see `robber_action`
FIRST_OFFER = FIRST_ROBBER + HEXES * ROBBER_CHOICES  # + a row of OFFER_TERMS
ACTIONS = FIRST_OFFER + MENU


@inlined
def bank_action(given: int, taken: int) -> int:
    return FIRST_BANK + given * (RESOURCES - 1) + (taken - 1 if taken > given else taken)


@inlined
def robber_action(tile: int, victim: int) -> int:
    """Moving the robber to a hex, to steal from a seat or from NONE."""
    return FIRST_ROBBER + tile * ROBBER_CHOICES + victim - NONE


@inlined
def robber_target(action: int) -> tuple[int, int]:
    """The hex and the victim of a `robber_action`."""
    index = action - FIRST_ROBBER
    return index // ROBBER_CHOICES, index % ROBBER_CHOICES + NONE


def victim_of(action: int) -> int:
    """The seat that any action steals from, or NONE."""
    is_robber = FIRST_ROBBER <= action < FIRST_OFFER
    return (action - FIRST_ROBBER) % ROBBER_CHOICES + NONE if is_robber else NONE


def ends_a_reply(action: int) -> bool:
    """Whether a step shows its seat something new or passes the turn, so that none may follow."""
    return (
        action in (ROLL, END_TURN, BUY_CARD, ACCEPT)
        or FIRST_MONOPOLY <= action < FIRST_DISCARD
        or victim_of(action) != NONE
        or action >= FIRST_OFFER
    )
