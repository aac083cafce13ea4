"""Where each ship can lie, given what has been announced.

All the evidence comes down to these lists: a fleet agrees with it exactly when each ship is at one
of its own positions, none overlap, and every hit is covered.
"""

import numpy as np

from llm_envs.compiled.jit import Record, compiled
from llm_envs.core.types import Array
from llm_envs.games.battleship.rules import HIT, MAX_SHIPS, MISS, SINKINGS_BEFORE, SUNK, Announce

NO_CELL = -1

# Ships that the evidence cannot tell apart, with the range of their positions.
GROUP = np.dtype(
    [
        ("length", np.int32),
        ("ships", np.int32),
        ("sunk_as", np.int32),  # the mark of a ship that was sunk by name, or 0
        ("first", np.int32),
        ("end", np.int32),
    ]
)
POSITION = np.dtype(
    [
        ("bow", np.int16),
        ("stride", np.int16),
        ("sinking", np.int16),  # the cell of the shot that sank it there, or NO_CELL
        ("has_hit", np.int16),
    ]
)


@compiled
def possible_positions(view: Array, fleet: Array, announce: int) -> tuple[Array, Array]:
    """The fleet's groups, and their positions."""
    size = view.shape[1]
    # Each row, then each column, as bits.
    misses, hits, sinkings = np.zeros((3, 2 * size), np.int64)
    named = np.zeros(MAX_SHIPS + 1, np.bool_)
    for row in range(size):
        for column in range(size):
            sunk = view[SUNK, row, column]
            named[sunk] = announce == Announce.NAMED.value
            for line, offset in ((row, column), (size + column, row)):
                misses[line] |= np.int64(view[MISS, row, column]) << offset
                hits[line] |= np.int64(view[HIT, row, column]) << offset
                sinkings[line] |= np.int64(sunk != 0) << offset

    groups = _groups(fleet, named)
    positions = np.empty(len(groups) * 2 * size * size, POSITION)
    count = 0
    for group in groups:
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
                position = positions[count]
                position.bow, position.stride, position.sinking = bow, stride, sinking
                position.has_hit = hits[line] & span != 0
                count += possible
        group.end = count
    return groups, positions[:count]


@compiled
def _groups(fleet: Array, named: Array) -> Array:
    groups = np.zeros(len(fleet), GROUP)
    count = 0
    for ship, length in enumerate(fleet):
        sunk_as = ship + 1 if named[ship + 1] else 0
        index = 0
        while index < count and (groups[index].length, groups[index].sunk_as) != (length, sunk_as):
            index += 1
        count = max(count, index + 1)
        groups[index].length, groups[index].sunk_as = length, sunk_as
        groups[index].ships += 1
    return groups[:count]


@compiled
def _sinking_shot(view: Array, group: Record, bow: int, stride: int, announce: int) -> int:
    """A ship on these hits was sunk by the last of them, and by no earlier one."""
    size = view.shape[1]
    sinking, sinking_time, latest = NO_CELL, 0, 0
    for cell in range(bow, bow + group.length * stride, stride):
        row, column = divmod(cell, size)
        time = view[SINKINGS_BEFORE, row, column]
        latest = max(latest, time)
        if view[SUNK, row, column]:
            misnamed = announce == Announce.NAMED.value and view[SUNK, row, column] != group.sunk_as
            if sinking != NO_CELL or misnamed:
                return NO_CELL
            sinking, sinking_time = cell, time
    return sinking if sinking_time == latest else NO_CELL


@compiled
def cell_at(position: Record, part: int) -> int:
    # Unsigned, which spares each use a check for a negative index.
    return np.uint64(position.bow + part * position.stride)  # type: ignore[return-value]
