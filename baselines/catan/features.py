"""A seat's standing as a row of numbers, most of them between -1 and 2."""

from typing import Annotated

import numpy as np

from llm_envs.baselines.catan.prospects import (
    best_site_worth,
    cards_missing,
    corner_pips,
    count_production,
    hex_yield,
    one_road_on,
)
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float32, Float32s, Int64s, Record, Shape, size_of
from llm_envs.compiled.seats import count_seats as count_bits
from llm_envs.compiled.seats import lowest_seat as lowest_bit
from llm_envs.games.catan.awards import total_points
from llm_envs.games.catan.board import ALL_CORNERS, EDGE_ENDS, HARBOUR_EDGES, HEXES
from llm_envs.games.catan.building import city_sites, road_starts
from llm_envs.games.catan.pieces import (
    BANK_RATE,
    CARD_KINDS,
    COSTS,
    DECK,
    KNIGHT,
    LARGEST_ARMY,
    LONGEST_ROAD,
    MAX_PLAYERS,
    MAX_SETTLEMENTS,
    RESOURCES,
    SHORTEST_LONGEST_ROAD,
    SMALLEST_LARGEST_ARMY,
    VICTORY_POINT,
)
from llm_envs.games.catan.state import BEFORE_ROLL, BY_RESOURCE, BY_SEAT, CatanState

_PURCHASES = len(COSTS)
_RINGS = 3  # Sites count if they need no road, one or two.
_LONG_WAIT = 10  # rolls
_HARBOUR_CORNERS = sum(1 << int(corner) for corner in EDGE_ENDS[HARBOUR_EDGES].flat)


class Standing(Record):
    """All that the value network is told about one seat."""

    # The race
    points_to_go: Float32
    within: Annotated[Float32s, Shape(4)]  # 1, 2, 3 and 5 points of the target
    points: Float32
    rival_to_go: Float32  # the least of any rival
    rival_production: Float32  # the most
    players: Annotated[Float32s, Shape(2)]  # whether 2, and whether 4
    rolls_next: Float32
    wait: Float32  # the turns before its own
    unplaced: Annotated[Float32s, Shape(2)]  # whether one and two settlements of the set-up are due

    # Production, in tens of cards for 36 rolls
    production: Annotated[Float32s, BY_RESOURCE]
    supplied: Annotated[Float32s, BY_RESOURCE]  # whether the robber leaves it a fair supply
    discount: Annotated[Float32s, BY_RESOURCE]  # at the bank
    trade_income: Float32
    blocked: Float32
    richest_hex: Float32
    numbers: Float32  # how many different rolls pay

    # The hand
    hand: Annotated[Float32s, BY_RESOURCE]
    holds: Annotated[Float32s, BY_RESOURCE]
    hand_size: Float32
    over_limit: Float32
    near_limit: Float32
    missing: Annotated[Float32s, Shape(_PURCHASES)]
    shortfall: Annotated[Float32s, Shape(3, _PURCHASES)]  # after trades: now, next turn, and later
    cards: Annotated[Float32s, Shape(CARD_KINDS - 1)]  # all but points
    has_knight: Float32
    deck: Float32

    # The awards
    knights: Float32
    has_army: Float32
    army_lead: Float32
    army_reach: Float32  # the lead if all played the knights that they hold
    army_next_turn: Float32
    road_length: Float32
    has_road: Float32
    road_lead: Float32
    road_within: Annotated[Float32s, Shape(2)]  # one and two roads of the award, or of losing it
    roads_left: Float32

    # Room to build
    settlements: Float32
    out_of_settlements: Float32
    cities_left: Float32
    best_city: Float32
    best_site: Annotated[Float32s, Shape(_RINGS)]
    sites: Annotated[Float32s, Shape(_RINGS)]
    has_site: Float32
    uncontested_sites: Float32
    harbour_near: Float32  # whether a site that needs at most one road has one


FEATURES = size_of(Standing) // 4
assert FEATURES % 4 == 0, "The network takes them in fours."


class Survey(Record):
    """What is worked out once for each seat, as its rivals' standings need it too."""

    production: Annotated[Float32s, Shape(MAX_PLAYERS, RESOURCES)]
    total_production: Annotated[Float32s, BY_SEAT]
    rings: Annotated[Int64s, Shape(MAX_PLAYERS, _RINGS)]  # the free sites at each distance


@compiled
def take_survey(state: CatanState, survey: Survey) -> None:
    for seat in range(state.players):
        count_production(state, seat, survey.production[seat])
        survey.total_production[seat] = 0
        for resource in range(RESOURCES):
            survey.total_production[seat] += survey.production[seat, resource]
        seen, frontier = state.reached[seat], road_starts(state, seat)
        survey.rings[seat, 0] = seen & ~state.crowded
        for ring in range(1, _RINGS):
            frontier = one_road_on(state, frontier) & ~seen
            seen |= frontier
            survey.rings[seat, ring] = frontier & ~state.crowded


@compiled
def describe(state: CatanState, survey: Survey, seat: int, standing: Standing) -> None:
    """Write a seat's standing. A turn whose dice have been rolled counts as over."""
    next_to_roll = state.current + 1 if state.roll else state.current
    wait = (seat - (0 if state.phase < BEFORE_ROLL else next_to_roll)) % state.players
    standing.rolls_next, standing.wait = wait == 0, wait / 3
    _describe_race(state, survey, seat, standing)
    _describe_production(state, survey.production[seat], seat, standing)
    _describe_hand(state, seat, wait, standing)
    _describe_awards(state, seat, standing)
    _describe_room(state, survey, seat, standing)


@compiled
def _describe_race(state: CatanState, survey: Survey, seat: int, standing: Standing) -> None:
    points = total_points(state, seat)
    to_go = max(state.target - points, 0)
    standing.points_to_go, standing.points = to_go / 5 - 1, points / 5 - 1
    for index, margin in enumerate((1, 2, 3, 5)):
        standing.within[index] = to_go <= margin
    rival_points, rival_production = 0, 0.0
    for rival in range(state.players):
        if rival != seat:
            rival_points = max(rival_points, total_points(state, rival))
            rival_production = max(rival_production, survey.total_production[rival])
    standing.rival_to_go = max(state.target - rival_points, 0) / 5 - 1
    standing.rival_production = rival_production / 20 - 1.5
    standing.players[0], standing.players[1] = state.players == 2, state.players == 4
    standing.unplaced[0], standing.unplaced[1] = state.points[seat] == 1, state.points[seat] == 0


@compiled
def _describe_production(
    state: CatanState, production: Float32s, seat: int, standing: Standing
) -> None:
    blocked, income = hex_yield(state, seat, state.robber), 0.0
    for resource in range(RESOURCES):
        left = production[resource] - (blocked if resource == state.resources[state.robber] else 0)
        standing.production[resource] = production[resource] / 10
        standing.supplied[resource] = left / (left + 3)
        standing.discount[resource] = (BANK_RATE - state.rates[seat, resource]) / 2
        income += production[resource] / state.rates[seat, resource]
    richest = numbers = 0
    for tile in range(HEXES):
        cards = hex_yield(state, seat, tile)
        if cards:
            richest, numbers = max(richest, cards), numbers | 1 << state.numbers[tile]
    standing.trade_income, standing.blocked = income / 10, blocked / 10
    standing.richest_hex, standing.numbers = richest / 10, count_bits(numbers) / 5 - 1


@compiled
def _describe_hand(state: CatanState, seat: int, wait: int, standing: Standing) -> None:
    hand, size = state.hands[seat], state.hand_sizes[seat]
    for resource in range(RESOURCES):
        standing.hand[resource] = min(hand[resource], 8) / 3
        standing.holds[resource] = hand[resource] > 0
    standing.hand_size, standing.over_limit = min(size, 20) / 7, size > state.discard_limit
    standing.near_limit = min(max(size + 3 - state.discard_limit, 0), 8) / 4
    for purchase in range(_PURCHASES):
        standing.missing[purchase] = cards_missing(hand, purchase) / 3
    _describe_shortfalls(state, seat, 0, standing.shortfall[0], standing)
    _describe_shortfalls(state, seat, wait + 1, standing.shortfall[1], standing)
    _describe_shortfalls(state, seat, _LONG_WAIT, standing.shortfall[2], standing)
    for card in range(VICTORY_POINT):
        standing.cards[card] = min(state.cards[seat, card], 5) / 2
    standing.has_knight, standing.deck = state.cards[seat, KNIGHT] > 0, state.deck_size / DECK


@inlined
def _describe_shortfalls(
    state: CatanState, seat: int, rolls: int, shortfalls: Float32s, standing: Standing
) -> None:
    """The cards that each purchase would lack after some average rolls, and trades at the bank."""
    for purchase in range(_PURCHASES):
        shortfalls[purchase] = 0
    for resource in range(RESOURCES):
        held = state.hands[seat, resource] + standing.production[resource] * (rolls * (10 / 36))
        price = 1.001 / state.rates[seat, resource]  # So that rounding loses no whole trade.
        for purchase in range(_PURCHASES):
            spare = held - COSTS[purchase, resource]
            bought = spare * price if rolls else np.floor(spare * price)
            shortfalls[purchase] -= min(spare, 0.0) + max(bought, 0.0)
    for purchase in range(_PURCHASES):
        shortfalls[purchase] = max(shortfalls[purchase], -0.5 if rolls else 0.0) / 2


@compiled
def _describe_awards(state: CatanState, seat: int, standing: Standing) -> None:
    rival_knights = rival_reach = SMALLEST_LARGEST_ARMY - 1
    rival_length = SHORTEST_LONGEST_ROAD - 1
    for rival in range(state.players):
        if rival != seat:
            rival_knights = max(rival_knights, state.knights[rival])
            rival_reach = max(rival_reach, state.knights[rival] + state.cards[rival, KNIGHT])
            rival_length = max(rival_length, state.road_lengths[rival])
    knights, held = state.knights[seat], state.cards[seat, KNIGHT]
    has_army, has_road = state.awards[LARGEST_ARMY] == seat, state.awards[LONGEST_ROAD] == seat
    standing.knights, standing.has_army = min(knights, 6) / 3, has_army
    standing.army_lead = min(max(knights - rival_knights, -4), 3) / 3
    standing.army_reach = min(max(knights + held - rival_reach, -4), 3) / 3
    standing.army_next_turn = not has_army and held > 0 and knights == rival_knights
    lead = state.road_lengths[seat] - rival_length
    standing.road_length, standing.has_road = state.road_lengths[seat] / 6, has_road
    standing.road_lead = min(max(lead, -6), 5) / 4
    for roads in range(2):
        within = lead <= roads if has_road else -lead <= roads < state.roads_left[seat]
        standing.road_within[roads] = (-1 if has_road else 1) if within else 0
    standing.roads_left = min(state.roads_left[seat], 6) / 6


@compiled
def _describe_room(state: CatanState, survey: Survey, seat: int, standing: Standing) -> None:
    standing.settlements = (MAX_SETTLEMENTS - state.settlements_left[seat]) / 3
    standing.out_of_settlements = state.settlements_left[seat] == 0
    standing.cities_left = state.cities_left[seat] / 4
    corners, most = city_sites(state, seat), 0
    while corners:
        most = max(most, corner_pips(state, lowest_bit(corners)))
        corners &= corners - 1
    standing.best_city = most / 10
    sites, best = 0, 0.0
    for ring in range(_RINGS):
        found = survey.rings[seat, ring]
        sites |= found
        if state.points[seat] < 2 and ring == _RINGS - 1:
            found = ALL_CORNERS & ~state.crowded  # The set-up needs no road.
        best = max(best, best_site_worth(state, seat, survey.production[seat], found))
        standing.best_site[ring] = best / 10
        standing.sites[ring] = min(count_bits(sites), 2 + 2 * ring) / (2 + ring)
    standing.has_site = survey.rings[seat, 0] != 0 and state.settlements_left[seat] > 0
    sites = survey.rings[seat, 0] | survey.rings[seat, 1]
    standing.harbour_near = sites & _HARBOUR_CORNERS != 0
    for rival in range(state.players):
        if rival != seat:
            sites &= ~(survey.rings[rival, 0] | survey.rings[rival, 1])
    standing.uncontested_sites = min(count_bits(sites), 3) / 2
