"""The probability-density hunter: count each ship's positions through each cell, ship by ship."""

from typing import NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from llm_envs.baselines.battleship.evidence import NO_CELL, cell_at, possible_positions
from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.battleship.rules import HIT, UNTRIED, Announce


class Weights(NamedTuple):
    """Found on the classic game by `python -m benchmarks.tune_density`."""

    hit: float = 52.98
    """How much more a position counts for each open hit that it covers."""
    hunt_length: float = 1.16
    """While hunting, a ship counts in inverse proportion to this power of its length..."""
    hunt_room: float = 0.12
    """...and to this power of its number of positions."""
    target_length: float = 0.9
    target_room: float = 0.12
    hunt_share: float = 0.8
    """The part of the hunting score that is kept while finishing a ship."""
    lattice: float = 0.16
    """The bonus on the diagonal lattice that the shortest ship cannot avoid."""
    shadow: float = 0.29
    """How much less a position counts for a cell when a better cell would cover it anyway."""


# Without sinkings, an old hit is likely to belong to a ship that is finished.
_UNANNOUNCED_HIT = 4.0
_NEGLIGIBLE = 0.01
_WEIGHT_COUNT = len(Weights._fields)


@compiled
def density(view: Array, fleet: Array, announce: int, values: Array) -> Array:
    """A score for each cell. `values` holds the Weights, since Numba is slow to take a tuple."""
    weights = Weights(*to_fixed_tuple(values, _WEIGHT_COUNT))  # type: ignore[call-arg]
    groups, positions = possible_positions(view, fleet, announce)
    hits, untried = view[HIT].ravel(), view[UNTRIED].ravel()
    afloat, wrecked = _share_out_wrecks(groups, positions, len(hits), weights.hit)
    announced = announce != Announce.HIT_MISS.value

    factors = np.ones(len(hits))
    for cell in range(len(hits)):
        if hits[cell]:
            still_open = 1.0 - wrecked[cell] if wrecked[cell] < 1.0 - _NEGLIGIBLE else 0.0
            factors[cell] = still_open * (weights.hit if announced else _UNANNOUNCED_HIT)

    hunt, target = np.zeros(len(hits)), np.zeros(len(hits))
    hunt_weights = np.zeros(len(groups))
    shortest = view.shape[1]
    for index, group in enumerate(groups):
        if group.sunk_as:
            continue
        if afloat[index] > 0.5:
            shortest = min(shortest, group.length)
        ships, room = max(afloat[index], _NEGLIGIBLE**2), 1
        for position in positions[group.first : group.end]:
            room += not position.has_hit
        hunt_weight = target_weight = ships
        if announced:
            hunt_weight /= group.length**weights.hunt_length * room**weights.hunt_room
            target_weight /= group.length**weights.target_length * room**weights.target_room
        hunt_weights[index] = hunt_weight
        for position in positions[group.first : group.end]:
            if not position.has_hit:
                for part in range(group.length):
                    hunt[cell_at(position, part)] += hunt_weight
            elif position.sinking == NO_CELL:
                weight = target_weight
                for part in range(group.length):
                    weight *= factors[cell_at(position, part)]
                for part in range(group.length):
                    target[cell_at(position, part)] += weight * untried[cell_at(position, part)]
    if not announced:
        return hunt + target

    _favour_lattice(hunt, view.shape[1], shortest, weights.lattice)
    hunt = _without_shadowed(hunt, groups, positions, hunt_weights, weights.shadow)
    _favour_lattice(hunt, view.shape[1], shortest, weights.lattice)
    _scale(hunt, weights.hunt_share)
    _scale(target, 1.0)
    return hunt + target


@compiled
def _share_out_wrecks(
    groups: Array, positions: Array, cells: int, hit_weight: float
) -> tuple[Array, Array]:
    """How many of each group are likely afloat, and how likely each hit is part of a sunk ship.

    A sinking names a shot and not the ship's cells, so each is shared among the positions that it
    fits, favouring those that the other sinkings do not need.
    """
    afloat, wrecked = np.empty(len(groups)), np.zeros(cells)
    wrecks = []
    for index, group in enumerate(groups):
        afloat[index] = group.ships
        for position in range(group.first, group.end):
            if positions[position].sinking != NO_CELL:
                wrecks.append((positions[position].sinking, index, position))
    shares = np.zeros(len(wrecks))

    def claim(wreck: int, share: float) -> None:
        _, index, position = wrecks[wreck]
        afloat[index] -= share
        for part in range(groups[index].length):
            wrecked[cell_at(positions[position], part)] += share

    for _ in range(3):
        seen = np.zeros(cells, np.bool_)
        for first in range(len(wrecks)):
            sinking = wrecks[first][0]
            if seen[sinking]:
                continue
            seen[sinking] = True
            rivals = [wreck for wreck in range(first, len(wrecks)) if wrecks[wreck][0] == sinking]
            for wreck in rivals:
                claim(wreck, -shares[wreck])
            total = 0.0
            for wreck in rivals:
                _, index, position = wrecks[wreck]
                share = max(afloat[index], _NEGLIGIBLE**3)
                for part in range(groups[index].length):
                    unclaimed = 1.0 - wrecked[cell_at(positions[position], part)]
                    share *= hit_weight * max(unclaimed, _NEGLIGIBLE**3)
                shares[wreck] = share
                total += share
            for wreck in rivals:
                shares[wreck] /= total
                claim(wreck, shares[wreck])
    return afloat, wrecked


@compiled
def _favour_lattice(scores: Array, size: int, spacing: int, bonus: float) -> None:
    """Raise the diagonals, `spacing` apart, that have the fewest cells left to try."""
    live = np.zeros((2, 2 * size), np.int64)
    for row in range(size):
        for column in range(size):
            worth_trying = scores[row * size + column] > 0
            live[0, row + column] += worth_trying
            live[1, row + size - 1 - column] += worth_trying
    fewest, best_slope, best_start = size * size, 0, 0
    for slope in range(2):
        for start in range(spacing):
            count = 0
            for diagonal in range(start, 2 * size, spacing):
                count += live[slope, diagonal]
            if count < fewest:
                fewest, best_slope, best_start = count, slope, start
    for diagonal in range(best_start, 2 * size, spacing):
        for row in range(max(0, diagonal - size + 1), min(size, diagonal + 1)):
            column = size - 1 - (diagonal - row) if best_slope else diagonal - row
            scores[row * size + column] *= 1.0 + bonus


@compiled
def _without_shadowed(
    scores: Array, groups: Array, positions: Array, group_weights: Array, shadow: float
) -> Array:
    """Count again, with less credit from a position to the cells that are not its best."""
    recount = np.zeros(len(scores))
    for index, group in enumerate(groups):
        for position in positions[group.first : group.end]:
            if not position.has_hit:
                best = 0.0
                for part in range(group.length):
                    best = max(best, scores[cell_at(position, part)])
                slope = group_weights[index] * shadow / best
                base = group_weights[index] * (1.0 - shadow)
                for part in range(group.length):
                    cell = cell_at(position, part)
                    recount[cell] += base + slope * scores[cell]
    return recount


@compiled
def _scale(scores: Array, peak: float) -> None:
    highest = scores.max()
    if highest > 0:
        scores *= peak / highest
