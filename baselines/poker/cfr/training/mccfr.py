"""Linear Monte Carlo CFR with external sampling and pruning, on a `Tree`."""

import numpy as np

from llm_envs.baselines.poker.cfr.situations import MOVES
from llm_envs.baselines.poker.cfr.training.tree import CHILDREN, FOLDED, ROW, STAGE, STAKE, TURN
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, uniform
from llm_envs.core.types import Array

# `sums[bucket, row]` holds each move's regret, and from here its weight in the average strategy.
AVERAGE = MOVES

# A move whose regret is this many stacks below zero is tried in one deal out of `_PRUNING_PERIOD`.
_PRUNED_STACKS = 2.0
_PRUNING_PERIOD = 10
# No regret sinks below this many stacks, so that a move can come back.
_FLOOR_STACKS = 20.0
_DEEPEST = 32


@compiled
def learn(
    nodes: Array,
    stack: float,
    sums: Array,
    held: Array,
    results: Array,
    weight: float,
    stream: Stream,
) -> None:
    """Play each deal with the hands both ways round, and each position as the learner in turn.

    The learner tries all its moves, and the other player samples one. Regrets count by `weight`,
    and the average strategy by its square.
    """
    # The learner's decisions on the way to the node in hand.
    path, trying = np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST, np.int64)
    chances = np.empty((_DEEPEST, MOVES), np.float32)
    values = np.empty((_DEEPEST, MOVES), np.float32)
    tried = np.empty((_DEEPEST, MOVES), np.bool_)
    floor = -_FLOOR_STACKS * stack * weight
    for walk in range(4 * len(held)):
        deal, swapped, learner = walk >> 2, walk >> 1 & 1, walk & 1
        hopeless = -_PRUNED_STACKS * stack * weight if deal % _PRUNING_PERIOD else -np.inf
        node, depth, value = len(nodes) - 1, 0, 0.0
        while True:
            turn = nodes[node, TURN]
            if turn >= 0:
                row = nodes[node, ROW]
                bucket = held[deal, turn ^ swapped, nodes[node, STAGE + turn]]
                total = np.float32(0)
                for move in range(MOVES):
                    # The tiny floor makes the choice uniform while no move is regretted.
                    regret = max(sums[bucket, row, move], np.float32(1e-9))
                    chances[depth, move] = regret if nodes[node, CHILDREN + move] >= 0 else 0
                    total += chances[depth, move]
                scale = np.float32(1) / total
                if turn != learner:
                    point, chosen = uniform(stream), 0
                    for move in range(MOVES):
                        chance = chances[depth, move] * scale
                        sums[bucket, row, AVERAGE + move] += weight * weight * chance
                        chosen = move if point >= 0 and chance > 0 else chosen
                        point -= chance
                    node = nodes[node, CHILDREN + chosen]
                    continue
                for move in range(MOVES):
                    chances[depth, move] *= scale
                    values[depth, move] = 0
                    tried[depth, move] = nodes[node, CHILDREN + move] >= 0 and (
                        sums[bucket, row, move] > hopeless or chances[depth, move] > 1e-3
                    )
                path[depth], trying[depth] = node, -1
                depth += 1
            else:
                value = float(nodes[node, STAKE])
                if turn != FOLDED:
                    first, second = nodes[node, STAGE + swapped], nodes[node, STAGE + 1 - swapped]
                    value *= results[deal, first, second] * (1 - 2 * swapped)
                value *= 1 - 2 * learner

            # Go back to the latest decision with a move left to try, learning at those passed.
            while depth:
                top = depth - 1
                move = trying[top]
                if move >= 0:
                    values[top, move] = value
                move += 1
                while move < MOVES and not tried[top, move]:
                    move += 1
                if move < MOVES:
                    trying[top], node = move, nodes[path[top], CHILDREN + move]
                    break
                value = 0.0
                for move in range(MOVES):
                    value += chances[top, move] * values[top, move]
                row = nodes[path[top], ROW]
                bucket = held[deal, learner ^ swapped, nodes[path[top], STAGE + learner]]
                for move in range(MOVES):
                    if tried[top, move]:
                        regret = sums[bucket, row, move] + weight * (values[top, move] - value)
                        sums[bucket, row, move] = max(regret, floor)
                depth = top
            if not depth:
                break
