"""The probability of a ship at each cell, over all whole fleets that agree with the evidence.

A fleet is a cover of the hits (see `covers`) and the other ships in open water. Those are drawn
one by one from the room that is left, and the draw is weighted by how much room that was. Each
such ship is then credited to every spot that the others leave it, which removes most of the noise.
"""

import numpy as np

from llm_envs.baselines.battleship.covers import (
    Spots,
    cover_hits,
    fit_weights,
    overlap,
    sort_spots,
)
from llm_envs.baselines.battleship.evidence import cell_at, possible_positions
from llm_envs.compiled.jit import compiled, copy_bytes
from llm_envs.compiled.rng import randint
from llm_envs.core.types import Array, Stream
from llm_envs.games.battleship.rules import HIT

# If few covers survive to the last hit, the search runs again this much wider, so many times.
_WIDENING = 4
_ATTEMPTS = 4


@compiled
def posterior(
    view: Array, fleet: Array, announce: int, samples: int, stream: Stream
) -> tuple[Array, bool]:
    """Each cell's probability, and whether whole fleets were found.

    If none were, which takes dozens of ships, the probabilities ignore that ships cannot overlap.
    """
    size = view.shape[1]
    groups, positions = possible_positions(view, fleet, announce)
    hit_cells = np.flatnonzero(view[HIT].ravel())
    spots = sort_spots(groups, positions, hit_cells, size)
    weights = fit_weights(spots, groups, hit_cells, size)
    credit, width = np.zeros(len(weights)), samples
    for _ in range(_ATTEMPTS):
        covers, sizes, shares, guesses = cover_hits(
            spots, weights, groups, hit_cells, size, width, stream
        )
        credit = _complete(spots, groups, covers, sizes, shares, guesses, samples, stream)
        if credit.any():
            break
        width *= _WIDENING
    found = bool(credit.any())
    return _by_cell(credit if found else weights, spots, groups, positions, size), found


@compiled
def _complete(
    spots: Spots,
    groups: Array,
    covers: Array,
    sizes: Array,
    shares: Array,
    guesses: Array,
    samples: int,
    stream: Stream,
) -> Array:
    """Each spot's weight among about `samples` whole fleets."""
    rows, columns, group_of = spots.rows, spots.columns, spots.group
    water = spots.starts[-len(groups) - 1 :]
    credit = np.zeros(len(rows))
    # For each spot in open water, how many ships of the fleet are in its way.
    under_cover, blocked = np.zeros(len(rows), np.int32), np.zeros(len(rows), np.int32)
    left, last = np.empty(len(groups), np.int64), np.empty(len(groups), np.int64)

    def block(counts: Array, spot: int, first: int, end: int, change: int) -> None:
        spot_rows, spot_columns = rows[spot], columns[spot]
        for other in range(np.uint64(first), np.uint64(end)):
            counts[other] += change * overlap(rows[other], columns[other], spot_rows, spot_columns)

    def room_for(group: int) -> int:
        room = 0
        for spot in range(np.uint64(water[group]), np.uint64(water[group + 1])):
            room += blocked[spot] == 0
        return room

    for cover in range(len(shares)):
        for group in range(len(groups)):
            left[group] = groups[group].ships
        under_cover[:] = 0
        for ship in range(sizes[cover]):
            left[group_of[covers[cover, ship]]] -= 1
        if left.any():
            for ship in range(sizes[cover]):
                block(under_cover, covers[cover, ship], water[0], water[-1], 1)
        # One ship in open water needs no sampling.
        draws = int(np.ceil(shares[cover] * samples)) if left.sum() > 1 else 1
        for _ in range(draws):
            copy_bytes(blocked, under_cover, blocked.nbytes)
            weight = shares[cover] / draws
            for group in range(len(groups)):
                for _ in range(left[group]):
                    weight *= room_for(group) / guesses[group]
                    if weight > 0:
                        spot = water[group] + randint(stream, water[group + 1] - water[group])
                        while blocked[spot]:
                            spot = water[group] + randint(stream, water[group + 1] - water[group])
                        block(blocked, spot, water[0], water[-1], 1)
                        last[group] = spot
            if weight == 0:
                continue
            for ship in range(sizes[cover]):
                credit[covers[cover, ship]] += weight
            for group in range(len(groups)):
                if left[group]:
                    # The group's ships are alike, so its last stands for them all.
                    block(blocked, last[group], water[group], water[group + 1], -1)
                    each = weight * left[group] / room_for(group)
                    for spot in range(np.uint64(water[group]), np.uint64(water[group + 1])):
                        credit[spot] += each * (blocked[spot] == 0)
    return credit


@compiled
def _by_cell(credit: Array, spots: Spots, groups: Array, positions: Array, size: int) -> Array:
    totals, chances = np.zeros(len(groups)), np.zeros(size * size)
    for spot, group in enumerate(spots.group):
        totals[group] += credit[spot]
    for spot, group in enumerate(spots.group):
        chance = credit[spot] * groups[group].ships / totals[group]
        for part in range(groups[group].length):
            chances[cell_at(positions[spots.position[spot]], part)] += chance
    return chances
