"""How compiled rules report events and rewards: into a record that their caller empties."""

from collections.abc import Sequence
from struct import Struct
from typing import Any

import numpy as np

from llm_envs.compiled.jit import Record, compiled
from llm_envs.core.events import MAX_SEATS
from llm_envs.core.types import Array

MAX_EVENTS_PER_STEP = 256
CAPACITY = 2 * MAX_EVENTS_PER_STEP

LOG = np.dtype(
    [
        ("count", np.int64),
        ("paid", np.int64),
        ("rewards", np.float64, MAX_SEATS),
        ("events", np.int32, (CAPACITY, 6)),
    ],
    align=True,
)


def offset(record: np.dtype[Any], field: str) -> int:
    """Where a field starts, in bytes."""
    assert record.fields is not None
    return record.fields[field][1]


# Python reads the log's bytes through `struct`, in a fraction of the time that NumPy takes.
_COUNT = Struct("q")
_REWARDS = [Struct(f"{seats}d") for seats in range(MAX_SEATS + 1)]
EVENT = Struct("6i")
_REWARDS_AT, _EVENTS_AT = (offset(LOG, name) for name in ("rewards", "events"))


def read_rewards(log: Array, seats: int) -> Sequence[float]:
    return _REWARDS[seats].unpack_from(log.data, _REWARDS_AT)


def take_events(log: Array) -> bytes:
    """Empty the log, into rows for `EVENT` to unpack."""
    data = log.data
    (count,) = _COUNT.unpack_from(data)
    _COUNT.pack_into(data, 0, 0)
    return data[_EVENTS_AT : _EVENTS_AT + count * EVENT.size].tobytes()


@compiled
def emit(
    log: Record, kind: int, audience: int, seat: int, first: int, second: int, third: int
) -> None:
    """Record an event with three numbers of data."""
    row = log.count
    log.events[row, 0] = kind
    log.events[row, 1] = audience
    log.events[row, 2] = seat
    log.events[row, 3] = first
    log.events[row, 4] = second
    log.events[row, 5] = third
    log.count += 1


@compiled
def pay(log: Record, seat: int, reward: float) -> None:
    log.rewards[seat] += reward
    log.paid = 1


@compiled
def clear_rewards(log: Record) -> None:
    if log.paid:
        for seat in range(MAX_SEATS):
            log.rewards[seat] = 0.0
        log.paid = 0
