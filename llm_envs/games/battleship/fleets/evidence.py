"""Where each ship can lie, given what has been announced.

All the evidence comes down to these lists: a fleet agrees with it exactly when each ship is at one
of its own placements, none overlap, and every hit is covered.
"""

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import (
    Bool,
    Float64s,
    Int8s,
    Int16,
    Int32,
    Int64s,
    Record,
    Records,
    dtype_of,
)
from llm_envs.games.battleship.rules import HIT, MAX_SHIPS, MISS, SINKINGS_BEFORE, SUNK, Announce

NO_CELL = -1


class ShipGroup(Record):
    """Ships that the evidence cannot tell apart. Their placements run from `first` up to `end`."""

    length: Int32
    ships: Int32
    sunk_as: Int32  # the mark of a ship that was sunk by name, or 0
    first: Int32
    end: Int32


class Placement(Record):
    """Where a ship may lie."""

    bow: Int16
    stride: Int16
    sinking: Int16  # the cell of the shot that sank it there, or NO_CELL
    has_hit: Bool


_GROUP, _PLACEMENT = dtype_of(ShipGroup), dtype_of(Placement)


@compiled
def possible_placements(
    view: Int8s, fleet: Int64s, announce: int
) -> tuple[Records[ShipGroup], Records[Placement]]:
    """The fleet's groups, and their placements."""
    size = view.shape[1]
    # Each row, then each column, as bits.
    misses = np.zeros(2 * size, np.int64)
    hits = np.zeros(2 * size, np.int64)
    sinkings = np.zeros(2 * size, np.int64)
    named = np.zeros(MAX_SHIPS + 1, np.int64)
    for row in range(size):
        for column in range(size):
            sunk = view[SUNK, row, column]
            named[sunk] = announce == Announce.NAMED.value
            for line, offset in ((row, column), (size + column, row)):
                misses[line] |= np.int64(view[MISS, row, column]) << offset
                hits[line] |= np.int64(view[HIT, row, column]) << offset
                sinkings[line] |= np.int64(sunk != 0) << offset

    groups = _groups(fleet, named)
    placements = np.empty(len(groups) * 2 * size * size, _PLACEMENT)
    count = 0
    for index in range(len(groups)):
        group = groups[index]
        group.first = count
        for line in range(size if group.length == 1 else 2 * size):
            if group.sunk_as and not sinkings[line]:
                continue
            stride, origin = (1, line * size) if line < size else (size, line - size)
            for offset in range(size - group.length + 1):
                span = ((1 << group.length) - 1) << offset
                bow, sinking = origin + offset * stride, NO_CELL
                if hits[line] & span == span and announce != Announce.HIT_MISS.value:
                    sinking = _sinking_shot(view, group, bow, stride, announce)
                    possible = sinking != NO_CELL
                else:
                    possible = ((misses[line] | sinkings[line]) & span | group.sunk_as) == 0
                placement: Placement = placements[count]
                placement.bow, placement.stride, placement.sinking = bow, stride, sinking
                placement.has_hit = hits[line] & span != 0
                count += possible
        group.end = count
    return groups, placements[:count]


@compiled
def _groups(fleet: Int64s, named: Int64s) -> Records[ShipGroup]:
    """The ships by length, with each that was sunk by name in a group of its own."""
    groups = np.empty(len(fleet), _GROUP)
    count = 0
    for ship in range(len(fleet)):
        sunk_as = ship + 1 if named[ship + 1] else 0
        for index in range(count + 1):
            group: ShipGroup = groups[index]
            if index == count:
                group.length, group.sunk_as, group.ships = fleet[ship], sunk_as, 0
                count += 1
            if group.length == fleet[ship] and group.sunk_as == sunk_as:
                group.ships += 1
                break
    return groups[:count]


@compiled
def _sinking_shot(view: Int8s, group: ShipGroup, bow: int, stride: int, announce: int) -> int:
    """The cell whose shot sank a ship on these hits, or NO_CELL. It must be their last shot."""
    size = view.shape[1]
    sinking, sinking_time, latest = NO_CELL, 0, 0
    for cell in range(bow, bow + group.length * stride, stride):
        row, column = divmod(cell, size)
        time = view[SINKINGS_BEFORE, row, column]
        if time > latest:
            latest = time
        if view[SUNK, row, column]:
            misnamed = announce == Announce.NAMED.value and view[SUNK, row, column] != group.sunk_as
            if sinking != NO_CELL or misnamed:
                return NO_CELL
            sinking, sinking_time = cell, time
    return sinking if sinking_time == latest else NO_CELL


@inlined
def add_along(scores: Float64s, placement: Placement, length: int, amount: float) -> None:
    """Add to the score of each cell of a placement."""
    for part in range(length):
        scores[cell_at(placement, part)] += amount


@inlined
def cell_at(placement: Placement, part: int) -> int:
    # Unsigned, which spares each use a check for a negative index.
    return np.uint64(placement.bow + part * placement.stride)  # type: ignore[return-value]
