"""The probability-density hunter: count each ship's placements through each cell, ship by ship."""

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Float64, Float64s, Int8s, Int64s, Record, Records, view_as
from llm_envs.games.battleship.fleets.evidence import (
    NO_CELL,
    Placement,
    ShipGroup,
    add_along,
    cell_at,
    possible_placements,
)
from llm_envs.games.battleship.rules import HIT, UNTRIED, Announce


class DensityWeights(Record):
    hit: Float64
    """How much more a placement counts for each open hit that it covers."""
    hunt_length: Float64
    """While hunting, a ship counts in inverse proportion to this power of its length..."""
    hunt_room: Float64
    """...and to this power of its number of placements."""
    target_length: Float64
    target_room: Float64
    hunt_share: Float64
    """The part of the hunting score that is kept while finishing a ship."""
    lattice: Float64
    """The bonus on the diagonal lattice that the shortest ship cannot avoid."""
    shadow: Float64
    """How much less a placement counts for a cell when a better cell would cover it anyway."""


TUNED_WEIGHTS = 52.98, 1.16, 0.12, 0.9, 0.12, 0.8, 0.16, 0.29
"""The DensityWeights that `python -m benchmarks.tune_density` found on the classic game."""

# Without sinkings, an old hit is likely to belong to a ship that is finished.
_UNANNOUNCED_HIT = 4.0
_NEGLIGIBLE = 0.01
_NEGLIGIBLE_SHIPS, _NEGLIGIBLE_SHARE = _NEGLIGIBLE**2, _NEGLIGIBLE**3
_SHARING_SWEEPS = 3


@compiled
def density(view: Int8s, fleet: Int64s, announce: int, values: Float64s) -> Float64s:
    """A score for each cell. `values` holds the DensityWeights."""
    weights, size = view_as(DensityWeights, values), view.shape[1]
    groups, placements = possible_placements(view, fleet, announce)
    afloat, wrecked = _share_out_wrecks(groups, placements, size * size, weights.hit)
    announced = announce != Announce.HIT_MISS.value
    factors = _hit_factors(view, wrecked, weights.hit if announced else _UNANNOUNCED_HIT)

    # Placements in open water score in `hunt`, and those through a hit in `target`.
    hunt, target = np.zeros(size * size, np.float64), np.zeros(size * size, np.float64)
    hunt_weights = np.zeros(len(groups), np.float64)
    shortest = size
    for index in range(len(groups)):
        group = groups[index]
        if group.sunk_as:
            continue
        if afloat[index] > 0.5 and group.length < shortest:
            shortest = group.length
        hunt_weight = target_weight = max(afloat[index], _NEGLIGIBLE_SHIPS)
        if announced:
            room = 1
            for at in range(group.first, group.end):
                room += not placements[at].has_hit
            hunt_weight /= group.length**weights.hunt_length * room**weights.hunt_room
            target_weight /= group.length**weights.target_length * room**weights.target_room
        hunt_weights[index] = hunt_weight
        for at in range(group.first, group.end):
            placement = placements[at]
            if not placement.has_hit:
                add_along(hunt, placement, group.length, hunt_weight)
            elif placement.sinking == NO_CELL:
                weight = target_weight
                for part in range(group.length):
                    weight *= factors[cell_at(placement, part)]
                add_along(target, placement, group.length, weight)
    for row in range(size):
        for column in range(size):
            target[row * size + column] *= view[UNTRIED, row, column]

    if announced:
        _favour_lattice(hunt, size, shortest, weights.lattice)
        hunt = _without_shadowed(hunt, groups, placements, hunt_weights, weights.shadow)
        _favour_lattice(hunt, size, shortest, weights.lattice)
        _scale(hunt, weights.hunt_share)
        _scale(target, 1.0)
    for cell in range(size * size):
        hunt[cell] += target[cell]
    return hunt


@compiled
def _hit_factors(view: Int8s, wrecked: Float64s, hit_weight: float) -> Float64s:
    """For each cell, the factor on the weight of a placement through it."""
    size = view.shape[1]
    factors = np.zeros(size * size, np.float64)
    for row in range(size):
        for column in range(size):
            cell = row * size + column
            if not view[HIT, row, column]:
                factors[cell] = 1.0
            elif wrecked[cell] < 1.0 - _NEGLIGIBLE:
                factors[cell] = (1.0 - wrecked[cell]) * hit_weight
    return factors


@compiled
def _share_out_wrecks(
    groups: Records[ShipGroup], placements: Records[Placement], cells: int, hit_weight: float
) -> tuple[Float64s, Float64s]:
    """How many of each group are likely afloat, and how likely each hit is part of a sunk ship.

    A sinking names a shot and not the ship's cells, so each is shared among the placements that it
    fits, favouring those that the other sinkings do not need.
    """
    afloat, wrecked = np.zeros(len(groups), np.float64), np.zeros(cells, np.float64)
    for index in range(len(groups)):
        afloat[index] = groups[index].ships
    wrecks, group_of = _wrecks_by_sinking(groups, placements)
    shares = np.zeros(len(wrecks), np.float64)
    for _ in range(_SHARING_SWEEPS):
        end = 0
        while end < len(wrecks):
            first, sinking = end, placements[wrecks[end]].sinking
            while end < len(wrecks) and placements[wrecks[end]].sinking == sinking:
                end += 1
            rivals = range(first, end)
            for wreck in rivals:
                index = group_of[wreck]
                afloat[index] += shares[wreck]
                add_along(wrecked, placements[wrecks[wreck]], groups[index].length, -shares[wreck])
            total = 0.0
            for wreck in rivals:
                index = group_of[wreck]
                shares[wreck] = max(afloat[index], _NEGLIGIBLE_SHARE)
                for part in range(groups[index].length):
                    unclaimed = 1.0 - wrecked[cell_at(placements[wrecks[wreck]], part)]
                    shares[wreck] *= hit_weight * max(unclaimed, _NEGLIGIBLE_SHARE)
                total += shares[wreck]
            for wreck in rivals:
                index = group_of[wreck]
                shares[wreck] /= total
                afloat[index] -= shares[wreck]
                add_along(wrecked, placements[wrecks[wreck]], groups[index].length, shares[wreck])
    return afloat, wrecked


@compiled
def _wrecks_by_sinking(
    groups: Records[ShipGroup], placements: Records[Placement]
) -> tuple[Int64s, Int64s]:
    """The placements where a ship may have sunk, each sinking's in a run, and their groups."""
    count = 0
    for at in range(len(placements)):
        count += placements[at].sinking != NO_CELL
    wrecks, group_of = np.zeros(count, np.int64), np.zeros(count, np.int64)
    count = 0
    for index in range(len(groups)):
        for at in range(groups[index].first, groups[index].end):
            if placements[at].sinking == NO_CELL:
                continue
            # Insert it after the last wreck of the same sinking, or else at the end.
            slot = count
            for earlier in range(count):
                if placements[wrecks[earlier]].sinking == placements[at].sinking:
                    slot = earlier + 1
            for later in range(count, slot, -1):
                wrecks[later], group_of[later] = wrecks[later - 1], group_of[later - 1]
            wrecks[slot], group_of[slot] = at, index
            count += 1
    return wrecks, group_of


@compiled
def _favour_lattice(scores: Float64s, size: int, spacing: int, bonus: float) -> None:
    """Raise the diagonals, `spacing` apart, that have the fewest cells left to try."""
    # The cells left on each rising diagonal, then on each falling one.
    diagonals = 2 * size
    live = np.zeros(2 * diagonals, np.int64)
    for row in range(size):
        for column in range(size):
            worth_trying = scores[row * size + column] > 0
            live[row + column] += worth_trying
            live[diagonals + row + size - 1 - column] += worth_trying
    fewest, best_slope, best_start = size * size, 0, 0
    for slope in range(2):
        for start in range(spacing):
            count = 0
            for diagonal in range(start, diagonals, spacing):
                count += live[slope * diagonals + diagonal]
            if count < fewest:
                fewest, best_slope, best_start = count, slope, start
    for diagonal in range(best_start, diagonals, spacing):
        first, end = (0, diagonal + 1) if diagonal < size else (diagonal - size + 1, size)
        for row in range(first, end):
            column = size - 1 - (diagonal - row) if best_slope else diagonal - row
            scores[row * size + column] *= 1.0 + bonus


@compiled
def _without_shadowed(
    scores: Float64s,
    groups: Records[ShipGroup],
    placements: Records[Placement],
    group_weights: Float64s,
    shadow: float,
) -> Float64s:
    """Count again, with less credit from a placement to the cells that are not its best."""
    recount = np.zeros(len(scores), np.float64)
    for index in range(len(groups)):
        group = groups[index]
        for at in range(group.first, group.end):
            placement = placements[at]
            if not placement.has_hit:
                best = 0.0
                for part in range(group.length):
                    best = max(best, scores[cell_at(placement, part)])
                slope = group_weights[index] * shadow / best
                base = group_weights[index] * (1.0 - shadow)
                for part in range(group.length):
                    cell = cell_at(placement, part)
                    recount[cell] += base + slope * scores[cell]
    return recount


@compiled
def _scale(scores: Float64s, peak: float) -> None:
    """Bring the highest score to `peak`."""
    highest = 0.0
    for score in scores:
        highest = max(highest, score)
    if highest > 0:
        factor = peak / highest
        for cell in range(len(scores)):
            scores[cell] *= factor
