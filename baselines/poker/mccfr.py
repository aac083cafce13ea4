"""External-sampling Monte Carlo CFR, on the real rules through the abstraction."""

from typing import Any

import numpy as np

from llm_envs.baselines.poker.abstraction import (
    MOVES,
    actions_for,
    draw_move,
    hand_bucket,
    situation,
)
from llm_envs.baselines.poker.simulation import LOG, TABLE, advance, copy_table, deal, look
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, randint, random_bits
from llm_envs.core.state import NO_AMOUNT, OVER
from llm_envs.core.types import Array
from llm_envs.games.poker.observe import SEAT_SIZE, SEATS
from llm_envs.games.poker.table import DISCARD, STREETS

_DEEPEST = 32

# One of the learner's decisions, while its moves are tried in turn.
_NODE = np.dtype(
    [
        ("situation", np.int64),
        ("hand", np.int64),
        ("trying", np.int64),
        ("actions", np.int64, MOVES),
        ("chances", np.float64, MOVES),
        ("values", np.float64, MOVES),
    ]
)


@compiled
def iterate(
    blank: Array,
    stacks: Array,
    push_or_fold: bool,
    regrets: Array,
    average: Array,
    first: int,
    count: int,
    stream: Stream,
) -> None:
    """Learn from `count` deals, at stacks drawn from `stacks`. Later deals count for more."""
    tables, nodes = np.empty(_DEEPEST, TABLE), np.empty(_DEEPEST, _NODE)
    log = np.zeros(1, LOG)
    view, mask = np.empty(SEATS + 2 * SEAT_SIZE, np.float32), np.empty(DISCARD, np.int8)
    hands = np.empty((2, STREETS), np.int64)
    for iteration in range(first, first + count):
        seed, stack = random_bits(stream), stacks[randint(stream, len(stacks))]
        hands[:] = -1
        weight = iteration + 1.0
        for learner in range(2):
            tables[0] = blank[0]
            tables[0].stacks[0] = tables[0].stacks[1] = stack
            deal(tables[0], log[0], seed)
            depth = 0
            while depth >= 0:
                table, node = tables[depth], nodes[depth]
                if table.turn == OVER:
                    value = log[0].rewards[learner]
                    depth -= 1
                    while depth >= 0 and not _try_next(nodes[depth], value):
                        value = _learn(nodes[depth], regrets, weight)
                        depth -= 1
                    if depth < 0:
                        break
                else:
                    look(table, view, mask)
                    # The board is the same in every branch, so each bucket is worked out once.
                    if hands[table.turn, table.street] < 0:
                        hands[table.turn, table.street] = hand_bucket(view, stream)
                    node.situation, node.hand = (
                        situation(view, stream)[0],
                        hands[table.turn, table.street],
                    )
                    actions_for(view, mask, node.actions)
                    if push_or_fold and node.actions[MOVES - 1] >= 0:
                        node.actions[1] = node.actions[2] = node.actions[3] = -1
                    _match_regrets(node, regrets)
                    if table.turn != learner:
                        for move in range(MOVES):
                            average[node.situation, node.hand, move] += weight * node.chances[move]
                        move = draw_move(node.chances, node.actions, stream)
                        advance(table, log[0], node.actions[move], NO_AMOUNT)
                        continue
                    node.trying = 0 if node.actions[0] >= 0 else 1
                copy_table(tables, depth + 1, depth)
                action = nodes[depth].actions[nodes[depth].trying]
                depth += 1
                advance(tables[depth], log[0], action, NO_AMOUNT)


@compiled
def _match_regrets(node: Any, regrets: Array) -> None:
    total = 0.0
    for move in range(MOVES):
        # The tiny floor makes the choice uniform while no move is regretted.
        regret = max(regrets[node.situation, node.hand, move], 1e-9)
        node.chances[move], node.values[move] = regret * (node.actions[move] >= 0), 0.0
        total += node.chances[move]
    for move in range(MOVES):
        node.chances[move] /= total


@compiled
def _try_next(node: Any, value: float) -> bool:
    """Record the value of the move just tried, and say whether another is left."""
    node.values[node.trying] = value
    for move in range(node.trying + 1, MOVES):
        if node.actions[move] >= 0:
            node.trying = move
            return True
    return False


@compiled
def _learn(node: Any, regrets: Array, weight: float) -> float:
    value = 0.0
    for move in range(MOVES):
        value += node.chances[move] * node.values[move]
    for move in range(MOVES):
        if node.actions[move] >= 0:
            regrets[node.situation, node.hand, move] += weight * (node.values[move] - value)
    return value
