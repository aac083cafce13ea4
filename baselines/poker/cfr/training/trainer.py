"""Training a table depth by depth, with checkpoints, and packing it for play."""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.spatial import KDTree

from llm_envs.baselines.poker.cfr.buckets import BUCKETS
from llm_envs.baselines.poker.cfr.draw import DRAW_BUCKETS
from llm_envs.baselines.poker.cfr.situations import MOVES, SHAPE
from llm_envs.baselines.poker.cfr.table import Tables
from llm_envs.baselines.poker.cfr.training.deals import STAGES, deal_draw, deal_holdem
from llm_envs.baselines.poker.cfr.training.mccfr import AVERAGE, learn
from llm_envs.baselines.poker.cfr.training.tree import (
    BIG_BLIND_CHIPS,
    CHILDREN,
    ROW,
    TURN,
    build_tree,
)
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array

ROUND = 20_000
"""The deals that share one weight. Each is played both ways round."""

# A warm start weighs as this many rounds, and as this many visits to each bucket of each row.
_WARM_ROUNDS = 200
_WARM_VISITS = 50

# Chances are stored in these parts of one. A smaller chance than `_LEAST_CHANCE` is mostly what is
# left of early, untrained play.
_PARTS = 16
_LEAST_CHANCE = 0.06
# A situation met less often than this plays as the nearest common one.
_FEWEST_VISITS = 2_000
# How much a step along each axis of `SHAPE` counts in that distance.
_DISTANCES = np.array([4, 0, 0, 1.5, 0.7, 0.7, 2, 1])


class Trainer:
    """The regrets and the average strategy of one game at one depth."""

    def __init__(self, depth: int, buckets: Array | None, push_or_fold: bool = False) -> None:
        """`buckets` is hold'em's bucket for each key, or None for five-card draw."""
        self.depth, self.buckets = depth, buckets
        self.rounds = self.head_start = 0
        self.tree = build_tree(depth, buckets is None, push_or_fold)
        decisions = self.tree.nodes[self.tree.nodes[:, TURN] >= 0]
        self._offered = np.zeros((len(self.tree.situations), 1, MOVES), bool)
        self._offered[decisions[:, ROW], 0] = decisions[:, CHILDREN:] >= 0
        self._digest = crc32(self.tree.nodes.data, 0 if buckets is None else crc32(buckets.data))
        count = DRAW_BUCKETS if buckets is None else BUCKETS
        self.sums = np.zeros((count, len(self.tree.situations), 2 * MOVES), np.float32)

    def train_round(self) -> None:
        self.rounds += 1
        stream = np.array([derive(self.depth, "training", self.rounds)], np.uint64)
        held = np.zeros((ROUND, 2, STAGES), np.uint8)
        results = np.zeros((ROUND, STAGES, STAGES), np.float32)
        if self.buckets is None:
            deal_draw(held, results, stream)
        else:
            deal_holdem(held, results, self.buckets, stream)
        stack, weight = float(self.depth * BIG_BLIND_CHIPS), float(self.head_start + self.rounds)
        learn(self.tree.nodes, stack, self.sums, held, results, weight, stream)

    def warm_start(self, other: "Trainer") -> None:
        """Begin the later streets as another depth plays the nearest situation and bet."""
        theirs, their_bets = other.tree.situations, other.tree.bets
        known = np.unique(theirs)
        nearest = known[_nearest(known, self.tree.situations)]
        later = np.unravel_index(self.tree.situations, SHAPE)[1] > 0
        # Regrets grow with the weights and with the root of the number of rounds.
        scale = (_WARM_ROUNDS / other.rounds) ** 1.5 * min(self.depth / other.depth, 1)
        for row in np.flatnonzero(later):
            sizes = np.flatnonzero(theirs == nearest[row])
            source = sizes[np.abs(their_bets[sizes] - self.tree.bets[row]).argmin()]
            self.sums[:, row, :AVERAGE] = other.sums[:, source, :AVERAGE] * scale
            average = _shares(other.sums[:, source, AVERAGE:]) * self._offered[row]
            self.sums[:, row, AVERAGE:] = average * _WARM_VISITS * _WARM_ROUNDS**2
        self.head_start = _WARM_ROUNDS

    def save(self, folder: Path) -> None:
        path = self._checkpoint(folder)
        unfinished = path.with_suffix(".part.npz")
        np.savez(unfinished, sums=self.sums, rounds=self.rounds, head_start=self.head_start)
        unfinished.replace(path)

    def resume(self, folder: Path) -> None:
        """Go on from the folder's checkpoint, if it has one for this tree and these buckets."""
        if (path := self._checkpoint(folder)).exists():
            with np.load(path) as saved:
                self.sums, self.rounds = saved["sums"], int(saved["rounds"])
                self.head_start = int(saved["head_start"])

    def _checkpoint(self, folder: Path) -> Path:
        return folder / f"{self.depth}bb-{self._digest:08x}.npz"

    def visits(self) -> Array:
        """The average strategy, as visits to each move by row and bucket."""
        mean_weight = np.mean((self.head_start + np.arange(1, self.rounds + 1)) ** 2)
        visits: Array = self.sums[:, :, AVERAGE:].transpose(1, 0, 2) / np.float32(mean_weight)
        return visits

    def strategy(self) -> Array:
        """Each move's chance in `_PARTS`, by row and bucket."""
        # A bucket that hardly ever comes to a row takes after the buckets next in strength.
        visits = self.visits()
        padded = np.pad(visits, ((0, 0), (1, 1), (0, 0)))
        neighbours = padded[:, :-2] + padded[:, 2:]
        regretted = np.maximum(self.sums[:, :, :AVERAGE].transpose(1, 0, 2), 0) * self._offered
        chances = _shares(visits + 0.5 * _shares(_shares(regretted) + _shares(neighbours)))
        chances[chances < _LEAST_CHANCE] = 0
        bounds = np.rint(_shares(chances).cumsum(axis=2) * _PARTS).astype(np.uint8)
        bounds[:, :, 1:][bounds[:, :, -1] == 0] = _PARTS  # With nothing to go by, check or call.
        parts: Array = np.diff(bounds, axis=2, prepend=np.uint8(0))
        return parts


def pack(trainers: Sequence[Trainer]) -> Tables:
    situations = np.concatenate([each.tree.situations for each in trainers])
    bets = np.concatenate([each.tree.bets for each in trainers])
    visits = np.concatenate([each.visits().sum(axis=(1, 2)) for each in trainers])
    common = np.bincount(situations, visits)[situations] >= _FEWEST_VISITS
    rows = np.lexsort((bets, situations))
    rows = rows[common[rows]]
    kept, starts = np.unique(situations[rows], return_index=True)

    shape = (_PARTS + 1,) * MOVES
    codes = [np.ravel_multi_index(tuple(each.strategy().T), shape).T for each in trainers]
    used, choices = np.unique(np.concatenate(codes)[rows], return_inverse=True)
    buckets = trainers[0].buckets
    return Tables(
        nearest=_nearest(kept, np.arange(np.prod(SHAPE))).astype(np.uint16),
        first_rows=np.append(starts, len(rows)).astype(np.int32),
        bets=bets[rows].astype(np.float32),
        choices=np.ascontiguousarray(choices.reshape(len(rows), -1), np.uint16),
        mixes=(np.column_stack(np.unravel_index(used, shape)) / _PARTS).astype(np.float32),
        buckets=np.zeros(0, np.uint8) if buckets is None else buckets,
    )


def _nearest(known: Array, wanted: Array) -> Array:
    """Which known situation is nearest to each wanted one, in its street and position.

    One with a bet to face stands only for another with a bet.
    """
    axes = np.column_stack(np.unravel_index(np.concatenate([known, wanted]), SHAPE))
    _, street, position, *_, raises, _ = axes.T
    known_kinds, kinds = np.split((street * 2 + position) * 2 + (raises > 0), [len(known)])
    known_points, points = np.split(axes * _DISTANCES, [len(known)])
    nearest = np.zeros(len(wanted), np.int64)
    for kind in np.unique(known_kinds):
        candidates = np.flatnonzero(known_kinds == kind)
        found = KDTree(known_points[candidates]).query(points[kinds == kind], p=1)[1]
        nearest[kinds == kind] = candidates[found]
    return nearest


def _shares(weights: Array) -> Array:
    shares: Array = weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-20)
    return shares
