"""The longest road, the largest army, and the points that they count towards."""

import numpy as np

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.games.catan.board import (
    CORNER_DEGREES,
    CORNER_EDGES,
    CORNER_NEIGHBOURS,
    EDGE_ENDS,
    EDGES,
)
from llm_envs.games.catan.events import AwardMoved, RoadMeasured
from llm_envs.games.catan.pieces import (
    AWARD_POINTS,
    LARGEST_ARMY,
    LONGEST_ROAD,
    SHORTEST_LONGEST_ROAD,
    SMALLEST_LARGEST_ARMY,
    VICTORY_POINT,
)
from llm_envs.games.catan.state import CatanState, Island

_Corner = int | np.int64
_NO_END = np.int64(NONE)  # Numba recurses only if every argument keeps its type.


@inlined
def total_points(state: CatanState, seat: int) -> int:
    """A seat's points, with its hidden cards."""
    return int(state.points[seat] + state.cards[seat, VICTORY_POINT])


@compiled
def _extension(island: Island, seat: int, end: _Corner, other_end: _Corner) -> int:
    """The most roads that can be added to a route at its two ends. `other_end` may be NONE.

    The route's own roads are off the board while the search lasts, so none is used twice.
    """
    most = 0
    if other_end != NONE:
        most = _extension(island, seat, other_end, _NO_END)
    if island.owners[end] != NONE and island.owners[end] != seat:
        return most
    for way in range(CORNER_DEGREES[end]):
        edge = CORNER_EDGES[end, way]
        if island.roads[edge] == seat:
            island.roads[edge] = NONE
            onwards = np.int64(CORNER_NEIGHBOURS[end, way])
            most = max(most, 1 + _extension(island, seat, onwards, other_end))
            island.roads[edge] = seat
    return most


@compiled
def longest_through(island: Island, seat: int, edge: int) -> int:
    """The length of a seat's longest route that uses an edge, if it had a road there."""
    owner = island.roads[edge]
    island.roads[edge] = NONE
    length = 1 + _extension(island, seat, EDGE_ENDS[edge, 0], EDGE_ENDS[edge, 1])
    island.roads[edge] = owner
    return length


@compiled
def longest_route(island: Island, seat: int) -> int:
    longest = 0
    for edge in range(EDGES):
        if island.roads[edge] == seat:
            longest = max(longest, longest_through(island, seat, edge))
    return longest


@compiled
def set_road_length(island: Island, log: Log, seat: int, length: int) -> None:
    """Record a new length, and settle the award: a holder keeps it in a tie, and others wait."""
    if length == island.road_lengths[seat]:
        return
    island.road_lengths[seat] = length
    emit(log, EVERYONE, seat, RoadMeasured(length))
    longest, leader = SHORTEST_LONGEST_ROAD - 1, NONE
    for each in range(island.players):
        if island.road_lengths[each] > longest:
            longest, leader = island.road_lengths[each], each
        elif island.road_lengths[each] == longest:
            leader = NONE
    holder = island.awards[LONGEST_ROAD]
    if holder == NONE or island.road_lengths[holder] < max(longest, SHORTEST_LONGEST_ROAD):
        _move_award(island, log, LONGEST_ROAD, leader)


@compiled
def add_knight(island: Island, log: Log, seat: int) -> None:
    island.knights[seat] += 1
    holder = island.awards[LARGEST_ARMY]
    to_beat = SMALLEST_LARGEST_ARMY - 1 if holder == NONE else island.knights[holder]
    if island.knights[seat] > to_beat:
        _move_award(island, log, LARGEST_ARMY, seat)


@compiled
def _move_award(island: Island, log: Log, award: int, seat: int) -> None:
    loser = island.awards[award]
    if seat == loser:
        return
    island.awards[award] = seat
    if loser != NONE:
        island.points[loser] -= AWARD_POINTS
    if seat != NONE:
        island.points[seat] += AWARD_POINTS
    emit(log, EVERYONE, seat, AwardMoved(award=award, loser=loser))
