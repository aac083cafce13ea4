"""The log of games that are not yet typed."""

from typing import Any

import numpy as np

from llm_envs.compiled.events import Log
from llm_envs.compiled.events import clear_rewards as clear_rewards
from llm_envs.compiled.events import pay as pay
from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.record import dtype_of

LOG = dtype_of(Log)


def offset(record: np.dtype[Any], field: str) -> int:
    assert record.fields is not None
    return record.fields[field][1]


@compiled
def emit(
    log: Record, kind: int, audience: int, seat: int, first: int, second: int, third: int
) -> None:
    if log.listening:
        row = log.count
        log.words[row] = kind
        log.words[row + 1] = audience
        log.words[row + 2] = seat
        log.words[row + 3] = first
        log.words[row + 4] = second
        log.words[row + 5] = third
        log.count += 6
