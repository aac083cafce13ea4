"""Battleship's numeric view: the seat's chart, as `int8` planes the size of the board."""

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s, copy_record
from llm_envs.games.battleship import rules


def space(size: int, ships: int, players: int) -> Box:
    high = np.ones((rules.PLANES, size, size), np.int8)
    high[[rules.SUNK, rules.SINKINGS_BEFORE, rules.OWN_SHIPS]] = ships
    # Alone, the seat's "own" ships are the hidden ones, so the view ends before them.
    return Box(0, high if players == 2 else high[: rules.OWN_SHIPS], dtype=np.int8)


@compiled
def observe(state: rules.Ocean, seat: int, view: Int8s) -> None:
    copy_record(view, state.charts[seat])
