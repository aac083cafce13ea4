"""`Game` and `State` for rules written as Numba functions over one record (see `kernels`)."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from llm_envs.core.batch import StateArray
from llm_envs.core.events import Event
from llm_envs.core.game import Game, State
from llm_envs.core.jit import Record
from llm_envs.core.kernels import FLAG_BITS, LOG_FILLING, PAID, kernels_for
from llm_envs.core.log import LOG
from llm_envs.core.types import Array, Mask


class CompiledGame(Game):
    rules: ModuleType
    view: ModuleType

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self.kernels = kernels_for(self.rules, self.view)
        self.event_kinds = {kind.value: kind.name.lower() for kind in self.rules.Kind}

    @abstractmethod
    def prepare(self, state: Record, setup: Any) -> None:
        """Write the options and the set-up into a zeroed record, refusing a wrong set-up."""

    def start(self, seed: int, setup: Any) -> State:
        record = self._prepared(setup) if setup.model_fields_set else self.blank.copy()
        return CompiledState(self, record, seed)

    def state_array(self, count: int) -> StateArray:
        return CompiledStateArray(self, count)

    @cached_property
    def blank(self) -> Array:
        """The bytes of an unscripted game before the deal."""
        return self._prepared(self.setup_type())

    def _prepared(self, setup: Any) -> Array:
        records = np.zeros(1, self.rules.STATE)
        self.prepare(records[0], setup)
        return records.view(np.uint8)


class CompiledState(State):
    def __init__(self, game: CompiledGame, record: Array, seed: int) -> None:
        super().__init__()
        self._game = game
        self._record = record
        self._log = np.zeros(LOG.itemsize, np.uint8)
        self._mask = np.empty(game.actions, np.int8)
        self._open_log()
        self._settle(game.kernels.start(record, self._log, self._mask, np.uint64(seed)))

    def legal(self, seat: int) -> Mask:
        if seat == self.turn:
            return self._mask.copy()
        mask = np.empty_like(self._mask)
        self._game.kernels.legal(self._record, seat, mask)
        return mask

    def allows(self, action: int) -> bool:
        return self._mask.item(action) != 0

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        step = self._game.kernels.step
        return self._settle(step(self._record, self._log, self._mask, action, amount))

    def observe(self, seat: int) -> Array:
        space = self._game.view_space
        view = np.empty(space.shape, space.dtype)
        self._game.kernels.observe(self._record, seat, view)
        return view

    def events(self) -> list[Event]:
        """Events wait in the log as numbers until somebody asks, which RL code never does."""
        if count := self._count.item():
            kinds = self._game.event_kinds
            for kind, audience, seat, first, second, third in self._rows[:count].tolist():
                self._events.append(Event(kinds[kind], audience, seat, (first, second, third)))
            self._count[0] = 0
        return self._events

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        # A copy of a view no longer shares the log's memory.
        self._open_log()

    def _open_log(self) -> None:
        log = self._log.view(LOG)
        self._count, self._rows = log["count"], log["events"][0]
        self._rewards = log["rewards"][0, : self._game.seats]

    def _settle(self, status: int) -> Sequence[float] | None:
        self.turn = status >> FLAG_BITS
        if status & LOG_FILLING:
            self.events()
        return self._rewards.tolist() if status & PAID else None


class CompiledStateArray(StateArray):
    _game: CompiledGame

    def __init__(self, game: CompiledGame, count: int) -> None:
        self._game = game
        self._records = np.empty((count, len(game.blank)), np.uint8)
        self._log = np.zeros(LOG.itemsize, np.uint8)

    def start(self, games: Array, seeds: Array) -> None:
        self._records[games] = self._game.blank
        self._game.kernels.start_some(self._records, self._log, games, seeds)

    def step(self, actions: Array, rewards: Array, done: Array) -> None:
        self._game.kernels.step_all(self._records, self._log, actions, rewards, done)

    def observe(self, seats: Array, views: Array, masks: Mask) -> None:
        self._game.kernels.observe_all(self._records, seats, views, masks)

    def keep(self, games: Array) -> Array:
        return self._records.take(games, axis=0)

    def observe_kept(self, kept: Array, seat: int, view: Array) -> None:
        self._game.kernels.observe(kept, seat, view)
