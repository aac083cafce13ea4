"""Battleship's numeric view: the seat's chart, as `int8` planes the size of the board."""

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import Record, compiled, copy_bytes
from llm_envs.core.types import Array
from llm_envs.games.battleship import rules


def space(size: int, ships: int, players: int) -> Box:
    high = np.ones((rules.PLANES, size, size), np.int8)
    high[[rules.SUNK, rules.SINKINGS_BEFORE, rules.OWN_SHIPS]] = ships
    # Alone, the seat's "own" ships are the hidden ones, so the view ends before them.
    return Box(0, high if players == 2 else high[: rules.OWN_SHIPS], dtype=np.int8)


@compiled
def observe(state: Record, seat: int, view: Array) -> None:
    copy_bytes(view, state.charts[seat], len(view))
