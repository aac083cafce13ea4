"""The space of a numeric view that is laid out as a record of bytes."""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.record import Record, fields

NONE = -1
"""In any field: nobody, not yet, or not known."""


class High(NamedTuple):
    """The largest value of a field in a numeric view, and the smallest."""

    value: int
    low: int = NONE


def view_space(view_type: type[Record]) -> Box:
    lows, highs = [], []
    for field in fields(view_type):
        (bounds,) = (each for each in field.metadata if isinstance(each, High))
        lows.append(np.full(field.shape, bounds.low, np.int8).ravel())
        highs.append(np.full(field.shape, bounds.value, np.int8).ravel())
    return Box(np.concatenate(lows), np.concatenate(highs), dtype=np.int8)
