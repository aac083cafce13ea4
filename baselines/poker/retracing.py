"""A likely order for a hand's moves, from the totals that a numeric view has of each street."""

import numpy as np

from llm_envs.baselines.luck import Decision
from llm_envs.compiled.events import new_log
from llm_envs.core.moves import Move
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array
from llm_envs.games.poker.base import Poker, script_cards
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, MIN_RAISE, Table


def retraced(game: Poker, record: Array) -> list[Decision]:
    """Moves that lead from the deal to `record`, or close to it. The hole cards are random.

    Each seat raises as early as it can, and raises of unknown size multiply the bet alike. A raise
    is given as the action nearest to its size.
    """
    end, replay = game.fields_of(record), game.blank.copy()
    table, log, mask = game.fields_of(replay), new_log(False), np.empty(game.actions, np.int8)
    table.stacks[:], table.button = end.starting_stacks, end.button
    script_cards(table, [], end.board[: end.board_size].tolist())
    game.kernels.start(replay, log, mask, 0)
    history = []
    while table.turn >= 0 and table.street <= end.street and not _has_arrived(table, end):
        if mask[CALL]:
            move = _bet(table, end)
        else:
            move = Move(DISCARD + (1 << max(int(end.drew[table.turn]), 0)) - 1)
        history.append(Decision(replay.copy(), table.turn, move, is_forced=False))
        game.kernels.step(replay, log, mask, move.action, move.amount or NO_AMOUNT)
    return history


def _has_arrived(table: Table, end: Table) -> bool:
    if (table.street, table.turn) != (end.street, end.turn):
        return False
    return bool(table.raises[end.street].sum() >= end.raises[end.street].sum())


def _bet(table: Table, end: Table) -> Move:
    seat, street = table.turn, table.street
    totals = end.bets[street].tolist()
    raises = np.maximum(end.raises[street] - table.raises[street], 0).tolist()
    top, left = max(totals), sum(raises)
    # The street's last raise is to its top, so one seat that paid as much must keep a raise.
    kept = sum(count for count, total in zip(raises, totals, strict=True) if total == top)
    must_wait = left > 1 and kept == 1 and totals[seat] == top
    if raises[seat] and not must_wait and table.largest_raise and totals[seat] > table.bet:
        start = table.bet or table.pot / 4
        total = totals[seat] if left == 1 else round(start * (top / start) ** (1 / left))
        if raises[seat] == 1 and totals[seat] < top:
            total = totals[seat]
        sizes = table.raise_sizes
        total = int(min(max(total, sizes[0]), table.largest_raise))
        offered = np.flatnonzero(sizes)
        nearest = offered[np.abs(np.log(sizes[offered] / total)).argmin()]
        return Move(MIN_RAISE + int(nearest), total)
    has_folded = not end.live >> seat & 1 and not end.bets[street + 1 :, seat].any()
    return Move(FOLD if has_folded and totals[seat] < table.bet else CALL)
