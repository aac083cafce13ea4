"""Roads, settlements and cities: where they may stand, and putting them there."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.seats import lowest_seat as lowest_bit
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.games.catan.awards import longest_route, longest_through, set_road_length
from llm_envs.games.catan.board import (
    CORNER_DEGREES,
    CORNER_EDGES,
    CORNER_HARBOURS,
    EDGE_ENDS,
    NEIGHBOUR_SETS,
)
from llm_envs.games.catan.events import CityBuilt, RoadBuilt, SettlementBuilt
from llm_envs.games.catan.pieces import ANY, ANY_RATE, CITY, RESOURCES, SETTLEMENT, SPECIAL_RATE
from llm_envs.games.catan.state import CatanState


@inlined
def settlement_sites(state: CatanState, seat: int) -> int:
    """The set of corners where a seat may settle after the set-up."""
    return int(state.reached[seat] & ~state.crowded) if state.settlements_left[seat] else 0


@inlined
def city_sites(state: CatanState, seat: int) -> int:
    return int(state.settled[seat] & ~state.cities) if state.cities_left[seat] else 0


@inlined
def road_starts(state: CatanState, seat: int) -> int:
    """The set of corners from which a seat may lay a road: a rival's building stops it."""
    starts = state.reached[seat] & ~state.occupied | state.settled[seat]
    return int(starts) if state.roads_left[seat] else 0


@compiled
def can_lay_road(state: CatanState, seat: int) -> bool:
    corners = road_starts(state, seat)
    while corners:
        corner = lowest_bit(corners)
        corners &= corners - 1
        for way in range(CORNER_DEGREES[corner]):
            if state.roads[CORNER_EDGES[corner, way]] == NONE:
                return True
    return False


@inlined
def mark_road(state: CatanState, seat: int, edge: int) -> None:
    state.reached[seat] |= 1 << EDGE_ENDS[edge, 0] | 1 << EDGE_ENDS[edge, 1]


@inlined
def mark_building(state: CatanState, seat: int, corner: int) -> None:
    state.settled[seat] |= 1 << corner
    state.occupied |= 1 << corner
    state.crowded |= 1 << corner | NEIGHBOUR_SETS[corner]


@compiled
def place_road(state: CatanState, log: Log, seat: int, edge: int, free: bool) -> None:
    state.roads[edge] = seat
    state.roads_left[seat] -= 1
    mark_road(state, seat, edge)
    emit(log, EVERYONE, seat, RoadBuilt(edge=edge, free=free))
    length = max(state.road_lengths[seat], longest_through(state, seat, edge))
    set_road_length(state, log, seat, length)


@compiled
def place_settlement(state: CatanState, log: Log, seat: int, corner: int, free: bool) -> None:
    state.owners[corner], state.buildings[corner] = seat, SETTLEMENT
    state.settlements_left[seat] -= 1
    state.points[seat] += 1
    mark_building(state, seat, corner)
    emit(log, EVERYONE, seat, SettlementBuilt(corner=corner, free=free))
    if CORNER_HARBOURS[corner] != NONE:
        _open_harbour(state, seat, state.harbours[CORNER_HARBOURS[corner]])
    for rival in range(state.players):
        if rival != seat and state.reached[rival] >> corner & 1:
            set_road_length(state, log, rival, longest_route(state, rival))


@compiled
def _open_harbour(state: CatanState, seat: int, harbour: int) -> None:
    if harbour == ANY:
        for resource in range(RESOURCES):
            state.rates[seat, resource] = min(state.rates[seat, resource], ANY_RATE)
    else:
        state.rates[seat, harbour] = SPECIAL_RATE


@compiled
def place_city(state: CatanState, log: Log, seat: int, corner: int) -> None:
    state.buildings[corner] = CITY
    state.cities |= 1 << corner
    state.cities_left[seat] -= 1
    state.settlements_left[seat] += 1
    state.points[seat] += 1
    emit(log, EVERYONE, seat, CityBuilt(corner))
