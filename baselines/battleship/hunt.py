"""Hunt and target: fire next to a hit while there is such a cell, and else on a checkerboard."""

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Float64s, Int8s
from llm_envs.games.battleship.rules import HIT


@compiled
def hunt_and_target(view: Int8s) -> Float64s:
    """A score for each cell."""
    size = view.shape[1]
    scores = np.zeros(size * size, np.float64)
    for row in range(size):
        for column in range(size):
            beside_hit = (
                (row > 0 and view[HIT, row - 1, column] > 0)
                or (row < size - 1 and view[HIT, row + 1, column] > 0)
                or (column > 0 and view[HIT, row, column - 1] > 0)
                or (column < size - 1 and view[HIT, row, column + 1] > 0)
            )
            scores[row * size + column] = 2 if beside_hit else (row + column) % 2
    return scores
