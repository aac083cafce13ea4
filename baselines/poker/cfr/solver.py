"""One street's betting, solved during play by discounted CFR over both players' whole ranges.

The holdings of a class play alike. The classes' chances of meeting allow for shared cards.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.poker.cfr.betting import RIVER, Betting, Line
from llm_envs.baselines.poker.cfr.buckets import HOLDINGS
from llm_envs.baselines.poker.cfr.matchups import Matchups
from llm_envs.baselines.poker.cfr.situations import BIG_BLIND, BUTTON, MOVES
from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.poker.table import CALL, FOLD

ITERATIONS = 80

# In place of a position, for the nodes that end the street. They index the payoff matrices.
FOLDED, SHOWDOWN, PLAYED_ON = 2, 3, 4

# A smaller chance than this is what is left of the first iterations.
_LEAST_CHANCE = 0.005
# A class that never comes to a node still needs a strategy there, in case the player does.
_LEAST_REACH = 1e-3

Raise = tuple[Betting, Betting]
"""The betting before and after a raise."""


class StreetTree(NamedTuple):
    """Nodes in breadth-first order. A node's children are its `moves`, then any added raise."""

    states: list[Betting | None]
    turns: Array
    first_children: Array
    """With one more at the end, so that a node's children stop where the next one's start."""
    stakes: Array
    """What the button wins by a fold, or stakes at a showdown."""

    def children(self, node: int) -> range:
        return range(self.first_children[node], self.first_children[node + 1])


class Solution(NamedTuple):
    tree: StreetTree
    classes: Array
    """Each holding's class."""
    strategy: Array
    """The chance of the move that leads to each node, by class."""

    def move_chances(self, line: Line) -> Array:
        """Each holding's chance of each move after `line`, which starts with the root."""
        node = 0
        for betting in line[1:]:
            node = next(n for n in self.tree.children(node) if self.tree.states[n] == betting)
        moves = line[-1].moves()
        chances = np.zeros((self.strategy.shape[1], MOVES))
        chances[:, moves] = self.strategy[self.tree.children(node)[: len(moves)]].T
        chances[chances < _LEAST_CHANCE * chances.sum(axis=1, keepdims=True)] = 0
        chances /= chances.sum(axis=1, keepdims=True)
        return chances.take(self.classes, axis=0)


def unlisted_raises(line: Line) -> tuple[Raise, ...]:
    return tuple(
        (before, after)
        for before, after in pairwise(line)
        if after.level > before.level
        and after.level not in (before.raise_level(move) for move in before.moves() if move > CALL)
    )


@lru_cache(maxsize=256)
def street_tree(root: Betting, added: tuple[Raise, ...] = ()) -> StreetTree:
    nodes: list[tuple[Betting | None, int, float]] = [(root, root.turn, 0)]
    first_children = []
    for betting, *_ in nodes:
        first_children.append(len(nodes))
        if betting is None:
            continue
        for move in betting.moves():
            if move == FOLD:
                lost = betting.committed[betting.turn] + betting.antes / 2
                nodes.append((None, FOLDED, lost if betting.turn == BIG_BLIND else -lost))
            elif move == CALL and betting.call_ends_street:
                is_last = betting.street == RIVER or betting.level == betting.stack
                nodes.append((None, SHOWDOWN if is_last else PLAYED_ON, betting.pot / 2))
            else:
                after = (
                    betting.call() if move == CALL else betting.raise_to(betting.raise_level(move))
                )
                nodes.append((after, after.turn, 0))
        nodes += [(after, after.turn, 0) for before, after in added if before == betting]
    states, turns, stakes = zip(*nodes, strict=True)
    starts = np.array([*first_children, len(nodes)])
    return StreetTree(list(states), np.array(turns), starts, np.array(stakes, np.float32))


def solve(tree: StreetTree, matchups: Matchups, ranges: Array) -> Solution:
    """`ranges` has each position's weight for each holding, above 0 unless the board blocks it."""
    classes, edges = matchups
    count = edges.shape[-1]

    # All pairs of holdings, less those that share a card, of which equal ones were counted twice.
    cells = (classes[:, None] * 52 + HOLDINGS).ravel()
    button, blind = (
        np.bincount(cells, each.repeat(2), count * 52).reshape(count, 52) for each in ranges
    )
    totals = button.sum(axis=1) / 2, blind.sum(axis=1) / 2
    meetings = np.outer(*totals) - button @ blind.T
    meetings += np.diag(np.bincount(classes, ranges[BUTTON] * ranges[BIG_BLIND]))
    endings = np.array([meetings, *(meetings * edges)])
    payoffs = [endings.transpose(0, 2, 1) / totals[BUTTON], -endings / totals[BIG_BLIND]]

    work = np.zeros((6, len(tree.turns), count), np.float32)
    matrices = np.array(payoffs, np.float32, order="C")
    _discounted_cfr(tree.turns, tree.first_children, tree.stakes, matrices, ITERATIONS, *work)
    return Solution(tree, classes, work[0].copy())


@compiled
def _discounted_cfr(
    turns: Array,
    first_children: Array,
    stakes: Array,
    payoffs: Array,
    iterations: int,
    average: Array,
    regrets: Array,
    strategy: Array,
    own_reach: Array,
    rival_reach: Array,
    values: Array,
) -> None:
    """Brown and Sandholm's discounted CFR (1.5, 0, 2), with the positions learning in turn.

    `payoffs[position, ending, rival's class, own class]` is for a stake of 1. The other arrays are
    by node and class, and start as zeros. `average` ends in proportion to the solution.
    """
    nodes, classes = average.shape
    positive = np.empty(classes, np.float32)
    tiny, half = np.float32(1e-12), np.float32(0.5)
    for node in range(nodes):
        for child in range(first_children[node], first_children[node + 1]):
            for own in range(classes):
                strategy[child, own] = 1 / (first_children[node + 1] - first_children[node])
    for own in range(classes):
        own_reach[0, own] = rival_reach[0, own] = 1

    for step in range(2 * iterations):
        learner, iteration = step % 2, step // 2 + 1.0
        weight, kept = np.float32(iteration * iteration), np.float32(1 / (1 + iteration**-1.5))
        for node in range(nodes):
            moving, waiting = own_reach, rival_reach
            if turns[node] != learner:
                moving, waiting = rival_reach, own_reach
            for child in range(first_children[node], first_children[node + 1]):
                for own in range(classes):
                    reach = moving[node, own] * strategy[child, own]
                    moving[child, own] = reach if reach > tiny else 0
                for own in range(classes):
                    waiting[child, own] = waiting[node, own]

        for node in range(nodes - 1, -1, -1):
            value, turn = values[node], turns[node]
            first, end = first_children[node], first_children[node + 1]
            for own in range(classes):
                value[own] = 0
            if turn >= FOLDED:
                for rival in range(classes):
                    reach = rival_reach[node, rival]
                    if reach > 1e-7:
                        reach *= stakes[node]
                        for own in range(classes):
                            value[own] += reach * payoffs[learner, turn - FOLDED, rival, own]
                continue
            for child in range(first, end):
                for own in range(classes):
                    chance = strategy[child, own] if turn == learner else np.float32(1)
                    value[own] += chance * values[child, own]
            if turn != learner:
                continue
            for child in range(first, end):
                for own in range(classes):
                    reach = own_reach[node, own] + np.float32(_LEAST_REACH)
                    average[child, own] += weight * reach * strategy[child, own]
                for own in range(classes):
                    regret = regrets[child, own] + values[child, own] - value[own]
                    # Left to halve for ever, a regret would become a denormal, which is slow.
                    regrets[child, own] = regret * kept if regret > 0 else regret * half - tiny
            for own in range(classes):
                positive[own] = 0
            for child in range(first, end):
                for own in range(classes):
                    positive[own] += max(regrets[child, own], tiny)
            for child in range(first, end):
                for own in range(classes):
                    strategy[child, own] = max(regrets[child, own], tiny) / positive[own]
