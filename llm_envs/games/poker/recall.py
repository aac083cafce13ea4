"""The rules and the view for `perfect_recall=True`, which also list the hand's moves in order.

They wrap the plain ones, so that a game without the option pays nothing for it.
"""

from typing import Annotated

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.events import Log
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.record import Int32, Int32s, Shape, as_bytes, view_as
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as plain_view
from llm_envs.games.poker import rules, worlds
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, Table

RECALLED_MOVES = 128
"""The view has a hand's latest moves, up to this many, the earliest first."""

# A move's numbers in the view. They are all zero for a move that has not been made.
KIND = 0  # one of the four below, / 4
STREET = 1  # / 4
PLACE = 2  # the seat, clockwise from the observer's, / 16
TOTAL = 3  # the seat's chips on that street, after the move
MOVE_SIZE = 4
FOLDED, CALLED, RAISED, DREW = 1, 2, 3, 4
_LISTED = RECALLED_MOVES * MOVE_SIZE


class RecallingTable(Table):
    move_count: Int32  # in this hand
    moves: Annotated[Int32s, Shape(RECALLED_MOVES, MOVE_SIZE)]  # a ring, with seats for places


STATE = RecallingTable


def space(plain: Box) -> Box:
    high = np.ones((RECALLED_MOVES, MOVE_SIZE), np.float32)
    high[:, TOTAL] = plain.high[plain_view.POT]
    return Box(0, np.concatenate([plain.high, high.ravel()]), dtype=np.float32)


@inlined
def _plain(state: RecallingTable) -> Table:
    """Numba warns if a function that it has compiled for one record is given a longer one."""
    return view_as(Table, as_bytes(state))


@compiled
def start(state: RecallingTable, log: Log) -> None:
    rules.start(_plain(state), log)


@inlined
def legal(state: RecallingTable, seat: int, mask: Mask) -> None:
    rules.legal(_plain(state), seat, mask)


@compiled
def step(state: RecallingTable, log: Log, action: int, amount: int) -> None:
    if state.turn == AGAIN:
        state.move_count = 0
    else:
        move, total = state.moves[state.move_count % RECALLED_MOVES], 0
        if action == FOLD:
            move[KIND], total = FOLDED, state.bets[state.street, state.turn]
        elif action == CALL:
            move[KIND], total = CALLED, state.bets[state.street, state.turn] + state.to_call
        elif action < DISCARD:
            move[KIND], total = RAISED, rules.raise_total(_plain(state), action, amount)
        else:
            move[KIND] = DREW
        move[STREET], move[PLACE], move[TOTAL] = state.street, state.turn, total
        state.move_count += 1
    rules.step(_plain(state), log, action, amount)


@inlined
def observe(state: RecallingTable, seat: int, view: Array) -> None:
    plain_view.observe(_plain(state), seat, view)
    first, at = max(state.move_count - RECALLED_MOVES, 0), len(view) - _LISTED
    for number in range(first, state.move_count):
        move = state.moves[number % RECALLED_MOVES]
        view[at + KIND], view[at + STREET] = move[KIND] / 4, move[STREET] / 4
        view[at + PLACE] = (move[PLACE] - seat) % state.players / 16
        view[at + TOTAL] = move[TOTAL] * state.chip_scale
        at += MOVE_SIZE


@compiled
def redraw(state: RecallingTable, seat: int) -> None:
    worlds.redraw(_plain(state), seat)


def reconstruct(state: RecallingTable, view: Array, mask: Mask) -> None:
    worlds.reconstruct(state, view, mask)
    listed = view[-_LISTED:].reshape(RECALLED_MOVES, MOVE_SIZE)
    state.moves[:] = listed * (4, 4, 16, 1 / state.chip_scale)
    state.moves[:, PLACE] = (state.moves[:, PLACE] + state.turn) % state.players
    state.move_count = int(np.count_nonzero(listed[:, KIND]))
