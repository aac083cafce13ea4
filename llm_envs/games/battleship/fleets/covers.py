"""The ways in which some of the ships can cover all the hits.

The hits are taken in order. Each partial cover that leaves the next hit open branches on the ship
that covers it. When there are more than `width`, the likely ones are all kept and the rest are
sampled, with their weights raised to match (Fearnhead and Clifford's resampling), so the result is
exact when it fits and unbiased when it does not.

"Likely" needs a guess at how many fleets a partial cover leads to. Every whole fleet covers each
hit once, so multiplying a placement's weight by a factor for each of its hits changes no
probability. With factors under which independent ships cover each hit once on average, the total
weight of a ship's remaining placements is a good guess.
"""

from typing import NamedTuple

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float64s, Int32s, Int64s, Records
from llm_envs.compiled.rng import Stream, uniform
from llm_envs.games.battleship.fleets.evidence import Placement, ShipGroup, cell_at

_FITTING_SWEEPS = 6
_THRESHOLD_SWEEPS = 4
# A group's guess falls at most this much per hit, which keeps every weight finite.
_STEEPEST_FALL = 1e-3


class Spots(NamedTuple):
    """Placements as rectangles, sorted by their first hit; then those without one, by group."""

    rows: Int32s
    """The rows that each touches, as bits."""
    columns: Int32s
    group: Int32s
    placement: Int32s
    starts: Int64s
    """Where each hit's spots begin, then each group's spots without a hit, then the end."""


class Covers(NamedTuple):
    """Sets of spots that cover the hits so far.

    A share times (the ways to place the other ships) / (the product of their groups' guesses) is
    in proportion to the cover's probability.
    """

    spots: Int32s
    """Those of every cover, one cover after another."""
    starts: Int64s
    """Where each cover's spots begin, then the end."""
    shares: Float64s


@compiled
def sort_spots(
    groups: Records[ShipGroup], placements: Records[Placement], hit_cells: Int64s, size: int
) -> Spots:
    """The placements as spots, by a counting sort."""
    hits, count = len(hit_cells), len(placements)
    hit_number = np.zeros(size * size, np.int64)  # From 1, and 0 for a cell with no hit.
    for hit in range(hits):
        hit_number[hit_cells[hit]] = hit + 1
    buckets, starts = np.zeros(count, np.int64), np.zeros(hits + len(groups) + 1, np.int64)
    for index in range(len(groups)):
        for at in range(groups[index].first, groups[index].end):
            buckets[at] = hits + index
            if placements[at].has_hit:
                part = 0
                while not hit_number[cell_at(placements[at], part)]:
                    part += 1
                buckets[at] = hit_number[cell_at(placements[at], part)] - 1
            starts[buckets[at] + 1] += 1
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]

    rows, columns = np.empty(count, np.int32), np.empty(count, np.int32)
    group_of, placement_of = np.empty(count, np.int32), np.empty(count, np.int32)
    filled = np.zeros(len(starts), np.int64)
    for index in range(len(groups)):
        run = (1 << groups[index].length) - 1
        for at in range(groups[index].first, groups[index].end):
            spot = starts[buckets[at]] + filled[buckets[at]]
            filled[buckets[at]] += 1
            row, column = divmod(placements[at].bow, size)
            across = placements[at].stride == 1
            rows[spot] = (1 if across else run) << row
            columns[spot] = (run if across else 1) << column
            group_of[spot], placement_of[spot] = index, at
    return Spots(rows, columns, group_of, placement_of, starts)


@compiled
def fit_weights(spots: Spots, groups: Records[ShipGroup], hit_cells: Int64s, size: int) -> Float64s:
    """Each spot's weight, such that independent ships cover each hit about once."""
    rows, columns, group_of = spots.rows, spots.columns, spots.group
    weights, totals = np.zeros(len(rows), np.float64), np.zeros(len(groups), np.float64)
    for spot in range(len(rows)):
        weights[spot] = 1.0
        totals[group_of[spot]] += 1.0
    through = np.empty(len(rows), np.int32)
    for _ in range(_FITTING_SWEEPS):
        for hit in range(len(hit_cells)):
            row, column = divmod(hit_cells[hit], size)
            count = 0
            for spot in range(spots.starts[hit + 1]):
                through[count] = spot
                count += (rows[spot] >> row) & (columns[spot] >> column) & 1
            cover = 0.0
            for index in range(count):
                spot = through[index]
                cover += groups[group_of[spot]].ships * weights[spot] / totals[group_of[spot]]
            for index in range(count):
                spot = through[index]
                totals[group_of[spot]] += weights[spot] * (1.0 / cover - 1.0)
                weights[spot] /= cover
    return weights


@compiled
def guess_room(spots: Spots, weights: Float64s, hits: int, groups: int) -> Float64s:
    """Before each hit and after the last, the weight of each group's spots still to come.

    The guess for a group before a hit is at `hit * groups + group`.
    """
    guesses = np.zeros((hits + 1) * groups, np.float64)
    for group in range(groups):
        guesses[hits * groups + group] = spots.starts[hits + group + 1] - spots.starts[hits + group]
    for hit in range(hits - 1, -1, -1):
        for at in range(hit * groups, (hit + 1) * groups):
            guesses[at] = guesses[at + groups]
        for spot in range(spots.starts[hit], spots.starts[hit + 1]):
            guesses[hit * groups + spots.group[spot]] += weights[spot]
    for at in range(hits * groups):
        guesses[at + groups] = max(guesses[at + groups], guesses[at] * _STEEPEST_FALL)
    return guesses


@compiled
def cover_hits(
    spots: Spots,
    weights: Float64s,
    guesses: Float64s,
    groups: Records[ShipGroup],
    hit_cells: Int64s,
    size: int,
    width: int,
    stream: Stream,
) -> Covers:
    """About `width` covers of all the hits at most, or none if all those kept led nowhere."""
    rows, columns, group_of, starts = spots.rows, spots.columns, spots.group, spots.starts
    covers = Covers(np.empty(0, np.int32), np.zeros(2, np.int64), np.zeros(1, np.float64))
    covers.shares[0] = 1.0
    left, falls = np.zeros(len(groups), np.int64), np.zeros(len(groups), np.float64)
    for hit in range(len(hit_cells)):
        row, column = divmod(hit_cells[hit], size)
        now, after = hit * len(groups), (hit + 1) * len(groups)
        for group in range(len(groups)):
            falls[group] = guesses[now + group] / guesses[after + group]
        members, bounds, shares = covers
        room = len(shares) * (starts[hit + 1] - starts[hit] + 1)
        parents, added = np.empty(room, np.int32), np.empty(room, np.int32)
        grown, count = np.empty(room, np.float64), 0
        for cover in range(len(shares)):
            ships = range(bounds[cover], bounds[cover + 1])
            share, covered = shares[cover], 0
            for ship in ships:
                share *= falls[group_of[members[ship]]]
                covered |= (rows[members[ship]] >> row) & (columns[members[ship]] >> column) & 1
            if covered:
                parents[count], added[count], grown[count] = cover, -1, share
                count += 1
                continue
            for group in range(len(groups)):
                left[group] = groups[group].ships
            for ship in ships:
                left[group_of[members[ship]]] -= 1
            for spot in range(starts[hit], starts[hit + 1]):
                group = group_of[spot]
                if left[group]:
                    clash = False
                    for ship in ships:
                        other = members[ship]
                        clash |= overlap(rows[spot], columns[spot], rows[other], columns[other])
                    parents[count], added[count] = cover, spot
                    grown[count] = share * left[group] * weights[spot] / guesses[after + group]
                    count += not clash
        kept = _resample(grown, count, width, stream)
        covers = _children(covers, kept, parents, added, grown)
    return covers


@inlined
def overlap(rows: int, columns: int, other_rows: int, other_columns: int) -> bool:
    """Whether two rectangles share a cell. In 32 bits, twice as many fit in a vector register."""
    return (np.int32(rows & other_rows) != 0) & (np.int32(columns & other_columns) != 0)  # type: ignore[no-any-return]


@compiled
def _children(
    covers: Covers, kept: Int32s, parents: Int32s, added: Int32s, shares: Float64s
) -> Covers:
    """The kept candidates as covers: each is its parent's spots, and any that it added."""
    members, bounds, _ = covers
    starts = np.zeros(len(kept) + 1, np.int64)
    for cover in range(len(kept)):
        parent = parents[kept[cover]]
        ships = bounds[parent + 1] - bounds[parent] + (added[kept[cover]] >= 0)
        starts[cover + 1] = starts[cover] + ships
    spots = np.empty(starts[len(kept)], np.int32)
    for cover in range(len(kept)):
        parent, at = parents[kept[cover]], starts[cover]
        for ship in range(bounds[parent], bounds[parent + 1]):
            spots[at] = members[ship]
            at += 1
        if added[kept[cover]] >= 0:
            spots[at] = added[kept[cover]]
    return Covers(spots, starts, shares[: len(kept)])


@compiled
def _resample(shares: Float64s, count: int, width: int, stream: Stream) -> Int32s:
    """The indices of about `width` of the first `count` shares.

    Their new shares, which keep the expected sums, are written over the start of `shares`.
    """
    total = 0.0
    for index in range(count):
        total += shares[index]
    threshold = credit = 0.0  # With these, all are kept as they are.
    if count > width:
        threshold = total / width
        for _ in range(_THRESHOLD_SWEEPS):
            large, rest = 0, 0.0
            for index in range(count):
                large += shares[index] >= threshold
                rest += shares[index] if shares[index] < threshold else 0.0
            if large < width and rest > 0:
                threshold = rest / (width - large)
        credit = uniform(stream) * threshold
    kept, taken = np.empty(count, np.int32), 0
    for index in range(count):
        share = shares[index]
        credit += share if share < threshold else threshold
        if credit >= threshold:
            credit -= threshold
            kept[taken], shares[taken] = index, max(share, threshold) / total
            taken += 1
    return kept[:taken]
