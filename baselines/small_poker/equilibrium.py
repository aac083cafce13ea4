"""An exact Nash equilibrium, by the sequence-form linear program of Koller and others (1994)."""

from collections import defaultdict
from functools import cache

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array, hstack

from llm_envs.baselines.small_poker.tree import ACTIONS, Node, Tree
from llm_envs.core.state import OVER
from llm_envs.core.types import Array

_EMPTY = 0
"""The sequence of no actions. Any other is known by its last state and action."""
_NEVER = 1e-9


@cache
def equilibrium(tree: Tree) -> Array:
    payoffs: defaultdict[tuple[int, int], float] = defaultdict(float)
    parents = np.zeros(len(tree.states), int)

    def visit(node: Node, sequences: Array) -> None:
        if node.seat == OVER:
            for first, second, won in zip(*sequences, node.by_deal, strict=True):
                payoffs[first, second] += won / len(tree.deals)
            return
        parents[node.by_deal] = sequences[node.seat]
        for action, child in node.children.items():
            longer = sequences.copy()
            longer[node.seat] = _sequence(node.by_deal, action)
            visit(child, longer)

    visit(tree.root, np.full((2, len(tree.deals)), _EMPTY))
    matrix = dok_array((1 + tree.uniform.size,) * 2)
    for pair, payoff in payoffs.items():
        matrix[pair] = payoff
    flows = [_flow(tree, parents, seat) for seat in range(2)]
    plans = _plan(matrix, *flows) + _plan(-matrix.T, *flows[::-1])
    weights = np.where(plans > _NEVER, plans, 0)[1:].reshape(-1, ACTIONS)

    # The program says nothing of states that a seat's own play avoids. There it does its best.
    totals = weights.sum(axis=1, keepdims=True)
    strategy = np.where(totals > 0, weights / np.maximum(totals, _NEVER), tree.uniform)
    for seat in range(2):
        response = tree.best_response(seat, trembling(tree, strategy))
        strategy = np.where((totals == 0) & (tree.seats[:, None] == seat), response, strategy)
    return strategy


def trembling(tree: Tree, strategy: Array, slips: float = 1e-6) -> Array:
    """A strategy that now and then moves at random, so that every state can be reached."""
    return (1 - slips) * strategy + slips * tree.uniform


def _sequence(state: int | Array, action: int | Array) -> Array:
    return np.asarray(1 + ACTIONS * state + action)


def _flow(tree: Tree, parents: Array, seat: int) -> dok_array:
    """A plan's constraints: the empty sequence, then each state's actions less its parent."""
    states = np.flatnonzero(tree.seats == seat)
    flow = dok_array((1 + len(states), 1 + tree.uniform.size))
    flow[0, _EMPTY] = 1
    for row, state in enumerate(states.tolist(), 1):
        flow[row, parents[state]] = -1
        flow[row, _sequence(state, np.flatnonzero(tree.uniform[state]))] = 1
    return flow


def _plan(payoffs: dok_array, own: dok_array, rival: dok_array) -> Array:
    """The weight of each sequence in the plan with the best worst case."""
    sequences, rival_rows = own.shape[1], rival.shape[0]
    is_own = abs(own).sum(axis=0) > 0
    # SciPy takes sparse arrays here, which its stubs do not say.
    solution = linprog(  # type: ignore[call-overload]
        c=-np.eye(1, sequences + rival_rows, sequences)[0],
        A_ub=hstack([-payoffs.T, rival.T]),
        b_ub=np.zeros(sequences),
        A_eq=hstack([own, dok_array((own.shape[0], rival_rows))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=[(0, int(used)) for used in is_own] + [(None, None)] * rival_rows,
    )
    return np.array(solution.x[:sequences])
