"""The betting tree of one depth, built once, with the nodes that play alike merged."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.poker.cfr.betting import RIVER, Betting
from llm_envs.baselines.poker.cfr.situations import ALL_IN, MOST_DRAWN, MOVES, situation
from llm_envs.core.types import Array
from llm_envs.games.poker.table import CALL, FOLD, THE_DRAW

# The columns of a node. A stage says which of a deal's buckets or results apply: in hold'em it is
# the street, and in five-card draw it is 0 before a player's draw and then the cards taken + 1.
TURN, ROW, STAKE, STAGE, CHILDREN = 0, 1, 2, 3, 5
# The turns of the nodes that end a hand.
FOLDED, SHOWDOWN = -1, -2

BIG_BLIND_CHIPS = 10


class Tree(NamedTuple):
    nodes: Array
    """The root comes last. `STAKE` is what the button wins by a fold, or stakes at a showdown."""
    situations: Array
    """For each row of the table. A situation has a row for each size of bet that it may face."""
    bets: Array
    """For each row, that bet as a share of the pot."""


class _Row(NamedTuple):
    number: int
    moves: list[int]
    bets: list[float]


def build_tree(depth: int, draw_game: bool, push_or_fold: bool = False) -> Tree:
    nodes: list[list[int]] = []
    numbers: dict[Hashable, int] = {}
    rows: dict[tuple[int, int], _Row] = {}

    def add(turn: int, row: int, stake: float, stages: tuple[int, int], children: list[int]) -> int:
        node = [turn, row, int(stake), *stages, *children]
        if (key := tuple(node)) not in numbers:
            numbers[key] = len(nodes)
            nodes.append(node)
        return numbers[key]

    def stages_of(betting: Betting) -> tuple[int, int]:
        return betting.drew if draw_game else (betting.street, betting.street)

    def after(betting: Betting, move: int) -> int:
        leaf = [-1] * MOVES
        if draw_game and betting.street == THE_DRAW:
            drawn = betting.draw(move)
            if drawn.street > THE_DRAW and drawn.level == drawn.stack:
                return add(SHOWDOWN, 0, drawn.level, drawn.drew, leaf)
            return decision(drawn, CALL)
        if move == FOLD:
            lost = betting.committed[betting.turn]
            return add(FOLDED, 0, lost if betting.turn else -lost, (0, 0), leaf)
        if move != CALL:
            level = betting.raise_level(move)
            return decision(betting.raise_to(level), ALL_IN if level == betting.stack else move)
        if draw_game:
            last = betting.street > THE_DRAW
        else:
            last = betting.street == RIVER or betting.level == betting.stack
        if last and betting.call_ends_street:
            return add(SHOWDOWN, 0, betting.level, stages_of(betting), leaf)
        return decision(betting.call(), CALL)

    def decision(betting: Betting, faced: int) -> int:
        index, bet, _ = situation(betting.view())
        key = index, faced, betting.committed, betting.raises[-1]
        if key not in numbers:
            if (index, faced) not in rows:
                rows[index, faced] = _Row(len(rows), moves_of(betting), [])
            row = rows[index, faced]
            row.bets.append(bet)
            children = [after(betting, move) if move in row.moves else -1 for move in range(MOVES)]
            numbers[key] = add(betting.turn, row.number, 0, stages_of(betting), children)
        return numbers[key]

    def moves_of(betting: Betting) -> list[int]:
        if draw_game and betting.street == THE_DRAW:
            return list(range(MOST_DRAWN + 1))
        return [FOLD, ALL_IN] if push_or_fold and not any(betting.raises[0]) else betting.moves()

    blinds = BIG_BLIND_CHIPS // 2, BIG_BLIND_CHIPS
    decision(Betting(depth * BIG_BLIND_CHIPS, BIG_BLIND_CHIPS, 0, blinds), CALL)
    return Tree(
        np.array(nodes, np.int32),
        np.array([index for index, _ in rows]),
        np.array([np.mean(row.bets) for row in rows.values()]),
    )
