"""The probability of a ship at each cell, over all whole fleets that agree with the evidence.

A fleet is a cover of the hits (see `covers`) and the other ships in open water. Those are drawn
one by one from the room that is left, and the draw is weighted by how much room that was. Each
such ship is then credited to every spot that the others leave it, which removes most of the noise.
"""

import math

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float64s, Int8s, Int32s, Int64s, Records, copy_record
from llm_envs.compiled.rng import Stream, randint, uniform
from llm_envs.games.battleship.fleets.covers import (
    Covers,
    Spots,
    cover_hits,
    fit_weights,
    guess_room,
    overlap,
    sort_spots,
)
from llm_envs.games.battleship.fleets.evidence import (
    Placement,
    ShipGroup,
    add_along,
    possible_placements,
)
from llm_envs.games.battleship.rules import HIT, MAX_SHIPS

# If no whole fleet is found, the search runs again this much wider, so many times.
_WIDENING = 4
_ATTEMPTS = 4

# The columns of a fleet that is drawn.
BOW, STRIDE, LENGTH, SUNK_AS = range(4)


@compiled
def posterior(
    view: Int8s, fleet: Int64s, announce: int, samples: int, stream: Stream
) -> tuple[Float64s, bool]:
    """Each cell's probability, and whether whole fleets were found.

    If none were, which takes dozens of ships, the probabilities ignore that ships cannot overlap.
    """
    return weigh_fleets(view, fleet, announce, samples, stream, np.empty((0, 4), np.int64))


@compiled
def weigh_fleets(
    view: Int8s, fleet: Int64s, announce: int, samples: int, stream: Stream, drawn: Int64s
) -> tuple[Float64s, bool]:
    """`posterior`. If `drawn` has a row for each ship, one fleet is drawn into it by its weight."""
    size = view.shape[1]
    groups, placements = possible_placements(view, fleet, announce)
    hit_cells = _hit_cells(view)
    spots = sort_spots(groups, placements, hit_cells, size)
    weights = fit_weights(spots, groups, hit_cells, size)
    guesses = guess_room(spots, weights, len(hit_cells), len(groups))
    credit, width, found = np.zeros(len(weights), np.float64), samples, False
    chosen = np.zeros(len(drawn), np.int64)
    for _ in range(_ATTEMPTS):
        covers = cover_hits(spots, weights, guesses, groups, hit_cells, size, width, stream)
        found = _complete(credit, spots, groups, covers, guesses, samples, stream, chosen)
        if found:
            break
        width *= _WIDENING
    for ship in range(len(chosen)):
        group, placement = (
            groups[spots.group[chosen[ship]]],
            placements[spots.placement[chosen[ship]]],
        )
        drawn[ship, BOW], drawn[ship, STRIDE] = placement.bow, placement.stride
        drawn[ship, LENGTH], drawn[ship, SUNK_AS] = group.length, group.sunk_as
    return _by_cell(credit if found else weights, spots, groups, placements, size), found


@compiled
def _hit_cells(view: Int8s) -> Int64s:
    size = view.shape[1]
    cells, count = np.zeros(size * size, np.int64), 0
    for row in range(size):
        for column in range(size):
            cells[count] = row * size + column
            count += view[HIT, row, column] != 0
    return cells[:count]


@compiled
def _complete(
    credit: Float64s,
    spots: Spots,
    groups: Records[ShipGroup],
    covers: Covers,
    guesses: Float64s,
    samples: int,
    stream: Stream,
    chosen: Int64s,
) -> bool:
    """Add up each spot's weight in about `samples` whole fleets. Returns whether there were any.

    Unless `chosen` is empty, it gets the spots of one of those fleets, drawn by its weight.
    """
    rows, columns, group_of = spots.rows, spots.columns, spots.group
    members, bounds, shares = covers
    # Where each group's spots in open water begin, and the guess at how many there are.
    water = spots.starts[len(spots.starts) - len(groups) - 1 :]
    guessed = guesses[len(guesses) - len(groups) :]
    shore, end = water[0], water[len(groups)]
    # For each spot in open water, how many ships of the fleet are in its way.
    under_cover, blocked = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    left, last = np.zeros(len(groups), np.int64), np.zeros(len(groups), np.int64)
    afloat, total = np.zeros(MAX_SHIPS, np.int64), 0.0
    for cover in range(len(shares)):
        ships, in_water = range(bounds[cover], bounds[cover + 1]), 0
        for group in range(len(groups)):
            left[group] = groups[group].ships
            in_water += left[group]
        for ship in ships:
            left[group_of[members[ship]]] -= 1
            in_water -= 1
        for spot in range(len(rows)):
            under_cover[spot] = 0
        if in_water:
            for ship in ships:
                _block(under_cover, rows, columns, members[ship], shore, end, 1)
        # One ship in open water needs no sampling.
        draws = math.ceil(shares[cover] * samples) if in_water > 1 else 1
        for _ in range(draws):
            copy_record(blocked, under_cover)
            weight, launched = shares[cover] / draws, 0
            for group in range(len(groups)):
                first, choices = water[group], water[group + 1] - water[group]
                for _ in range(left[group]):
                    weight *= _room(blocked, first, water[group + 1]) / guessed[group]
                    if weight > 0:
                        last[group] = _free_spot(blocked, first, choices, stream)
                        _block(blocked, rows, columns, last[group], shore, end, 1)
                        afloat[launched] = last[group]
                        launched += 1
            if weight == 0:
                continue
            total += weight
            if len(chosen) and uniform(stream) * total < weight:
                for ship in range(len(chosen)):
                    is_afloat = ship < launched
                    chosen[ship] = (
                        afloat[ship] if is_afloat else members[ships.start + ship - launched]
                    )
            for ship in ships:
                credit[members[ship]] += weight
            for group in range(len(groups)):
                if left[group]:
                    # The group's ships are alike, so its last stands for them all.
                    first, stop = water[group], water[group + 1]
                    _block(blocked, rows, columns, last[group], first, stop, -1)
                    each = weight * left[group] / _room(blocked, first, stop)
                    for spot in _span(first, stop):
                        credit[spot] += each * (blocked[spot] == 0)
    return total > 0


@inlined
def _span(first: int, end: int) -> range:
    """`range`, unsigned. With no check for negative indices, a loop over it is vectorised."""
    return range(np.uint64(first), np.uint64(end))


@compiled
def _block(
    blocked: Int32s, rows: Int32s, columns: Int32s, spot: int, first: int, end: int, change: int
) -> None:
    """Change the count of each spot from `first` to `end` that overlaps `spot`."""
    spot_rows, spot_columns = rows[spot], columns[spot]
    for other in _span(first, end):
        blocked[other] += change * overlap(rows[other], columns[other], spot_rows, spot_columns)


@compiled
def _room(blocked: Int32s, first: int, end: int) -> int:
    room = 0
    for spot in _span(first, end):
        room += blocked[spot] == 0
    return room


@inlined
def _free_spot(blocked: Int32s, first: int, choices: int, stream: Stream) -> int:
    while True:
        spot = first + randint(stream, choices)
        if not blocked[spot]:
            return spot


@compiled
def _by_cell(
    credit: Float64s,
    spots: Spots,
    groups: Records[ShipGroup],
    placements: Records[Placement],
    size: int,
) -> Float64s:
    """Each cell's probability, from the weights of the spots."""
    totals, chances = np.zeros(len(groups), np.float64), np.zeros(size * size, np.float64)
    for spot in range(len(credit)):
        totals[spots.group[spot]] += credit[spot]
    for spot in range(len(credit)):
        group = groups[spots.group[spot]]
        chance = credit[spot] * group.ships / totals[spots.group[spot]]
        add_along(chances, placements[spots.placement[spot]], group.length, chance)
    return chances
