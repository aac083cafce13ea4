"""Compiled play on bare records, for search and training."""

import numpy as np

from llm_envs.compiled.events import Log, clear_rewards
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import copy_record, dtype_of
from llm_envs.compiled.rng import seed_stream
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import rules
from llm_envs.games.poker.observe import observe
from llm_envs.games.poker.table import Table

TABLE, LOG = dtype_of(Table), dtype_of(Log)


@compiled
def copy_table(tables: Array, target: int, source: int) -> None:
    copy_record(tables[target], tables[source])


@compiled
def look(table: Table, view: Array, mask: Mask) -> None:
    """The observation of the seat to act."""
    observe(table, table.turn, view)
    rules.legal(table, table.turn, mask)


@compiled
def advance(table: Table, log: Log, action: int, amount: int) -> None:
    """One step. If that ends the hand, the log has its rewards."""
    clear_rewards(log)
    rules.step(table, log, action, amount)


@compiled
def deal(table: Table, log: Log, seed: np.uint64) -> None:
    clear_rewards(log)
    seed_stream(table.rng, seed)
    rules.start(table, log)
