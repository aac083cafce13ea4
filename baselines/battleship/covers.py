"""The ways in which some of the ships can cover all the hits.

The hits are taken in order. Each partial cover that leaves the next hit open branches on the ship
that covers it. When there are more than `width`, the likely ones are all kept and the rest are
sampled, with their weights raised to match (Fearnhead and Clifford's resampling), so the result is
exact when it fits and unbiased when it does not.

"Likely" needs a guess at how many fleets a partial cover leads to. Every whole fleet covers each
hit once, so multiplying a position's weight by a factor for each of its hits changes no
probability. With factors under which independent ships cover each hit once on average, the total
weight of a ship's remaining positions is a good guess.
"""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.battleship.evidence import cell_at
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import uniform
from llm_envs.core.types import Array, Stream

_FITTING_SWEEPS = 6
# A group's guess falls at most this much per hit, which keeps every weight finite.
_STEEPEST_FALL = 1e-3


class Spots(NamedTuple):
    """Positions as rectangles, sorted by their first hit; then those without one, by group."""

    rows: Array
    columns: Array
    group: Array
    position: Array
    starts: Array
    """Where each hit's spots begin, then each group's spots without a hit, then the end."""


@compiled
def sort_spots(groups: Array, positions: Array, hit_cells: Array, size: int) -> Spots:
    order = np.full(size * size, len(hit_cells))
    order[hit_cells] = np.arange(len(hit_cells))
    buckets = np.empty(len(positions), np.int64)
    starts = np.zeros(len(hit_cells) + len(groups) + 1, np.int64)
    for index, group in enumerate(groups):
        for at in range(group.first, group.end):
            bucket = len(hit_cells) + index
            if positions[at].has_hit:
                for part in range(group.length):
                    bucket = min(bucket, order[cell_at(positions[at], part)])
            buckets[at] = bucket
            starts[bucket + 1] += 1
    starts = np.cumsum(starts)

    table = np.empty((4, len(positions)), np.int32)
    filled = starts.copy()
    for index, group in enumerate(groups):
        run = (1 << group.length) - 1
        for at in range(group.first, group.end):
            spot = filled[buckets[at]]
            filled[buckets[at]] += 1
            row, column = divmod(positions[at].bow, size)
            across = positions[at].stride == 1
            table[0, spot] = (1 if across else run) << row
            table[1, spot] = (run if across else 1) << column
            table[2, spot], table[3, spot] = index, at
    return Spots(table[0], table[1], table[2], table[3], starts)


@compiled
def fit_weights(spots: Spots, groups: Array, hit_cells: Array, size: int) -> Array:
    """Each spot's weight, such that independent ships cover each hit about once."""
    rows, columns, group_of = spots.rows, spots.columns, spots.group
    weights = np.ones(len(rows))
    totals = np.zeros(len(groups))
    for group in group_of:
        totals[group] += 1.0
    through = np.empty(len(rows), np.int64)
    for _ in range(_FITTING_SWEEPS):
        for hit, cell in enumerate(hit_cells):
            row, column = divmod(cell, size)
            count = 0
            for spot in range(spots.starts[hit + 1]):
                through[count] = spot
                count += (rows[spot] >> row) & (columns[spot] >> column) & 1
            cover = 0.0
            for spot in through[:count]:
                cover += groups[group_of[spot]].ships * weights[spot] / totals[group_of[spot]]
            for spot in through[:count]:
                totals[group_of[spot]] += weights[spot] * (1.0 / cover - 1.0)
                weights[spot] /= cover
    return weights


@compiled
def cover_hits(
    spots: Spots,
    weights: Array,
    groups: Array,
    hit_cells: Array,
    size: int,
    width: int,
    stream: Stream,
) -> tuple[Array, Array, Array, Array]:
    """Covers as rows of spots, the ships in each, their shares, and each group's guess.

    A share times (the ways to place the other ships) / (the product of their guesses) is in
    proportion to the cover's probability. No covers come back if all those kept led nowhere.
    """
    rows, columns, group_of, starts = spots.rows, spots.columns, spots.group, spots.starts
    guesses = _guesses(spots, weights, len(hit_cells), len(groups))
    most = min(groups["ships"].sum(), len(hit_cells))
    covers, sizes, shares = np.zeros((1, most), np.int32), np.zeros(1, np.int64), np.ones(1)
    left = np.empty(len(groups), np.int64)
    for hit, cell in enumerate(hit_cells):
        row, column = divmod(cell, size)
        falls = guesses[hit] / guesses[hit + 1]
        room = len(shares) * max(starts[hit + 1] - starts[hit], 1)
        parents, added, grown = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
        count = 0
        for cover in range(len(shares)):
            share, covered = shares[cover], 0
            for ship in range(sizes[cover]):
                spot = covers[cover, ship]
                share *= falls[group_of[spot]]
                covered |= (rows[spot] >> row) & (columns[spot] >> column) & 1
            if covered:
                parents[count], added[count], grown[count] = cover, -1, share
                count += 1
                continue
            for group in range(len(groups)):
                left[group] = groups[group].ships
            for ship in range(sizes[cover]):
                left[group_of[covers[cover, ship]]] -= 1
            for spot in range(starts[hit], starts[hit + 1]):
                group = group_of[spot]
                if left[group]:
                    clash = False
                    for ship in range(sizes[cover]):
                        other = covers[cover, ship]
                        clash |= overlap(rows[spot], columns[spot], rows[other], columns[other])
                    parents[count], added[count] = cover, spot
                    grown[count] = share * left[group] * weights[spot] / guesses[hit + 1, group]
                    count += not clash
        kept, shares = _thin(grown[:count], width, stream)
        previous, previous_sizes = covers, sizes
        covers, sizes = np.empty((len(kept), most), np.int32), np.empty(len(kept), np.int64)
        for cover, child in enumerate(kept):
            ships = previous_sizes[parents[child]]
            for ship in range(ships):
                covers[cover, ship] = previous[parents[child], ship]
            if added[child] >= 0:
                covers[cover, ships] = added[child]
            sizes[cover] = ships + (added[child] >= 0)
    return covers, sizes, shares, guesses[-1]


@compiled
def overlap(rows: int, columns: int, other_rows: int, other_columns: int) -> bool:
    return (np.int32(rows & other_rows) != 0) & (np.int32(columns & other_columns) != 0)  # type: ignore[no-any-return]


@compiled
def _guesses(spots: Spots, weights: Array, hits: int, groups: int) -> Array:
    """Before each hit and after the last, the weight of each group's spots still to come."""
    guesses = np.zeros((hits + 1, groups))
    for group in range(groups):
        guesses[hits, group] = spots.starts[hits + group + 1] - spots.starts[hits + group]
    for hit in range(hits - 1, -1, -1):
        for group in range(groups):
            guesses[hit, group] = guesses[hit + 1, group]
        for spot in range(spots.starts[hit], spots.starts[hit + 1]):
            guesses[hit, spots.group[spot]] += weights[spot]
    for hit in range(hits):
        for group in range(groups):
            floor = guesses[hit, group] * _STEEPEST_FALL
            guesses[hit + 1, group] = max(guesses[hit + 1, group], floor)
    return guesses


@compiled
def _thin(shares: Array, width: int, stream: Stream) -> tuple[Array, Array]:
    """The indices of about `width` shares, and new shares for them that keep the expected sums."""
    total = shares.sum()
    if len(shares) <= width:
        return np.arange(len(shares)), shares / total
    threshold = total / width
    for _ in range(4):
        large, rest = 0, 0.0
        for share in shares:
            large += share >= threshold
            rest += share * (share < threshold)
        if large < width and rest > 0:
            threshold = rest / (width - large)
    kept, raised = np.empty(len(shares), np.int64), np.empty(len(shares))
    count, credit = 0, uniform(stream) * threshold
    for index, share in enumerate(shares):
        credit += min(share, threshold)
        if credit >= threshold:
            credit -= threshold
            kept[count], raised[count] = index, max(share, threshold) / total
            count += 1
    return kept[:count], raised[:count]
