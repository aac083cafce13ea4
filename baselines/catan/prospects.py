"""What a seat produces, where it could settle, and what it lacks for a purchase."""

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float32s
from llm_envs.compiled.seats import count_seats as count_bits
from llm_envs.compiled.seats import lowest_seat as lowest_bit
from llm_envs.compiled.views import NONE
from llm_envs.core.types import Array
from llm_envs.games.catan.actions import bank_action
from llm_envs.games.catan.board import (
    CORNER_DEGREES,
    CORNER_EDGES,
    CORNER_HARBOURS,
    CORNER_HEXES,
    CORNER_NEIGHBOURS,
    HEX_CORNER_SETS,
    HEXES,
    PIPS,
)
from llm_envs.games.catan.pieces import ANY, BANK_RATE, COSTS, DESERT, ORE, RESOURCES
from llm_envs.games.catan.state import CatanState, Island

THROWS = np.convolve([0, 1, 1, 1, 1, 1, 1], [0, 1, 1, 1, 1, 1, 1])
"""How many throws of two dice give each sum."""


@inlined
def hex_yield(state: CatanState, seat: int, tile: int) -> int:
    """The cards that a hex pays a seat in 36 rolls, if the robber is elsewhere."""
    buildings = state.settled[seat] & HEX_CORNER_SETS[tile]
    shares = count_bits(buildings) + count_bits(buildings & state.cities)
    return shares * int(PIPS[state.numbers[tile]])


@compiled
def count_production(state: CatanState, seat: int, production: Float32s) -> None:
    """Write the cards of each resource that a seat earns in 36 rolls, robber aside."""
    for resource in range(RESOURCES):
        production[resource] = 0
    for tile in range(HEXES):
        if state.resources[tile] != DESERT:
            production[state.resources[tile]] += hex_yield(state, seat, tile)


@compiled
def corner_pips(island: Island, corner: int) -> int:
    pips = 0
    for way in range(3):
        if CORNER_HEXES[corner, way] != NONE:
            pips += PIPS[island.numbers[CORNER_HEXES[corner, way]]]
    return pips


@compiled
def site_worth(state: CatanState, seat: int, production: Float32s, corner: int) -> float:
    """A corner's pips, which count for more the less the seat has of them, and its harbour."""
    worth = 0.0
    for way in range(3):
        tile = CORNER_HEXES[corner, way]
        if tile != NONE and state.resources[tile] != DESERT:
            scarcity = 1 + 2 / (3 + production[state.resources[tile]])
            worth += PIPS[state.numbers[tile]] * scarcity
    if CORNER_HARBOURS[corner] != NONE:
        harbour = state.harbours[CORNER_HARBOURS[corner]]
        if harbour != ANY:
            worth += 0.4 * production[harbour]
        elif state.rates[seat, ORE] == BANK_RATE:
            worth += 2
    return worth


@compiled
def best_site_worth(state: CatanState, seat: int, production: Float32s, corners: int) -> float:
    best = 0.0
    while corners:
        best = max(best, site_worth(state, seat, production, lowest_bit(corners)))
        corners &= corners - 1
    return best


@compiled
def one_road_on(state: CatanState, corners: int) -> int:
    """The empty corners that one new road reaches from a set of corners."""
    ends = 0
    while corners:
        corner = lowest_bit(corners)
        corners &= corners - 1
        for way in range(CORNER_DEGREES[corner]):
            if state.roads[CORNER_EDGES[corner, way]] == NONE:
                ends |= 1 << CORNER_NEIGHBOURS[corner, way]
    return ends & ~state.occupied


@inlined
def cards_missing(hand: Array, purchase: int) -> int:
    missing = 0
    for resource in range(RESOURCES):
        missing += max(COSTS[purchase, resource] - hand[resource], 0)
    return missing


@compiled
def trade_towards(hand: Array, rates: Array, bank: Array, purchase: int) -> int:
    """The first of the bank trades that would pay for a purchase, or NONE if none would."""
    missing = spare = best = 0
    given = taken = NONE
    for resource in range(RESOURCES):
        surplus = hand[resource] - COSTS[purchase, resource]
        if surplus < 0:
            if bank[resource] < -surplus:
                return NONE
            missing, taken = missing - surplus, resource
        elif surplus >= rates[resource]:
            spare += surplus // rates[resource]
            cheapness = 100 * (BANK_RATE - rates[resource]) + surplus
            if cheapness > best:
                best, given = cheapness, resource
    return bank_action(given, taken) if 0 < missing <= spare else NONE


@inlined
def cards_gained(terms: Array) -> int:
    """How many more cards the seat that names some terms would get than give."""
    gained = 0
    for resource in range(RESOURCES):
        gained += terms[resource]
    return gained


@inlined
def is_near_a_win(island: Island, seat: int) -> bool:
    """Whether one award would win for a seat, if its hidden cards were all points."""
    return bool(island.points[seat] + island.card_counts[seat] >= island.target - 2)
