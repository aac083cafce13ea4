"""Names for the arrays and dictionaries that cross module lines."""

from typing import Any, NotRequired, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.int8]


class Observation(TypedDict):
    """All that one seat knows."""

    observation: Array
    action_mask: Mask
    text: NotRequired[str]


def is_to_move(observation: Observation) -> bool:
    """Whether the seat has a legal move. NumPy's reductions take several times as long."""
    flags = observation["action_mask"].tobytes()
    return flags != bytes(len(flags))
