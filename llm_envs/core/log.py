"""How compiled rules report events and rewards: into a record that their caller empties."""

import numpy as np

from llm_envs.core.events import MAX_SEATS
from llm_envs.core.jit import Record, compiled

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
