"""Compiled play on bare records, for search and training."""

import numpy as np

from llm_envs.compiled.jit import Record, compiled, copy_bytes
from llm_envs.compiled.log import clear_rewards
from llm_envs.compiled.rng import seed_stream
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import rules
from llm_envs.games.poker.observe import observe


@compiled
def copy_table(tables: Array, target: int, source: int) -> None:
    copy_bytes(tables[target:], tables[source:], tables.itemsize)


@compiled
def look(table: Record, view: Array, mask: Mask) -> None:
    """The observation of the seat to act."""
    observe(table, table.turn, view)
    rules.legal(table, table.turn, mask)


@compiled
def advance(table: Record, log: Record, action: int, amount: int) -> None:
    """One step. If that ends the hand, the log has its rewards."""
    log.count = 0
    clear_rewards(log)
    rules.step(table, log, action, amount)


@compiled
def deal(table: Record, log: Record, seed: np.uint64) -> None:
    log.count = 0
    clear_rewards(log)
    seed_stream(table.rng, seed)
    rules.start(table, log)
