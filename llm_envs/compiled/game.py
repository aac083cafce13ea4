"""`Game` and `State` for rules written as Numba functions over one record (see `kernels`)."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from types import ModuleType
from typing import Any

import numpy as np

from llm_envs.compiled.jit import Record
from llm_envs.compiled.kernels import AGAIN, FLAG_BITS, LOG_FILLING, PAID, kernels_for
from llm_envs.compiled.log import EVENT, LOG, read_rewards, take_events
from llm_envs.core.batch import StateArray, Watched
from llm_envs.core.events import EVERYONE, Event
from llm_envs.core.game import NO_AMOUNT, OVER, Game, State
from llm_envs.core.types import Array, Mask

# Twice as fast as calling the class.
_new_event = partial(tuple.__new__, Event)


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

    def listeners(self, state: Record) -> int:
        """The audience of what the seat on turn says."""
        return EVERYONE

    def start(self, seed: int, setup: Any) -> State:
        record = self._prepared(setup) if setup.model_fields_set else self.blank.copy()
        return CompiledState(self, record, seed)

    def state_array(self, count: int) -> StateArray:
        return CompiledStateArray(self, count)

    @cached_property
    def blank(self) -> Array:
        """The bytes of an unscripted game before the deal."""
        return self._prepared(self.setup_type())

    @cached_property
    def new_view(self) -> Callable[[], Array]:
        return partial(np.empty, self.view_space.shape, self.view_space.dtype)

    def _prepared(self, setup: Any) -> Array:
        records = np.zeros(1, self.rules.STATE)
        self.prepare(records[0], setup)
        return records.view(np.uint8)


class CompiledState(State):
    def __init__(self, game: CompiledGame, record: Array, seed: int) -> None:
        super().__init__()
        self._game = game
        self._record = record
        self._shape, self._dtype = game.view_space.shape, game.view_space.dtype
        self._log = np.zeros(LOG.itemsize, np.uint8)
        self._backlog: list[bytes] = []
        self._mask = np.empty(game.actions, np.int8)
        status = game.kernels.start(record, self._log, self._mask, np.uint64(seed))
        self.opening_rewards = self._settle(status)

    @property
    def fields(self) -> Record:
        """The live record, for a referee."""
        return self._record.view(self._game.rules.STATE)[0]

    def legal(self, seat: int) -> Mask:
        if seat == self.turn or self.turn == OVER:
            return self._mask.copy()
        mask = np.empty_like(self._mask)
        self._game.kernels.legal(self._record, seat, mask)
        return mask

    def allows(self, action: int) -> bool:
        return self._mask.item(action) != 0

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        status = self._game.kernels.step(self._record, self._log, self._mask, action, amount)
        self._unread = True
        if status < 0 or status & (PAID | LOG_FILLING):
            return self._settle(status)
        self.turn = status >> FLAG_BITS
        return None

    def observe(self, seat: int) -> Array:
        game = self._game
        view = np.empty(self._shape, self._dtype)
        game.kernels.observe(self._record, seat, view)
        return view

    def listeners(self) -> int:
        return self._game.listeners(self.fields)

    def events(self) -> list[Event]:
        """Events wait in the log as numbers until somebody asks, which RL code never does."""
        if not self._unread:
            return self._events
        self._unread = False
        kinds, add = self._game.event_kinds, self._events.append
        rows = take_events(self._log)
        if self._backlog:
            rows, self._backlog = b"".join((*self._backlog, rows)), []
        for kind, audience, seat, first, second, third in EVENT.iter_unpack(rows):
            add(_new_event((kinds[kind], audience, seat, (first, second, third))))
        return self._events

    def _settle(self, status: int) -> Sequence[float] | None:
        while True:
            self._unread = True
            if status & LOG_FILLING:
                self._backlog.append(take_events(self._log))
            self.turn = status >> FLAG_BITS
            if self.turn != AGAIN:
                return read_rewards(self._log, self._game.seats) if status & PAID else None
            status = self._game.kernels.step(self._record, self._log, self._mask, 0, NO_AMOUNT)


class CompiledStateArray(StateArray):
    _game: CompiledGame

    def __init__(self, game: CompiledGame, count: int) -> None:
        self._game = game
        self._records = np.empty((count, len(game.blank)), np.uint8)
        self._log = np.zeros(LOG.itemsize, np.uint8)

    def start(self, games: Array, seeds: Array) -> None:
        self._game.kernels.start_some(self._records, self._log, self._game.blank, games, seeds)

    def step(self, actions: Array, rewards: Array, done: Array) -> None:
        self._game.kernels.step_all(self._records, self._log, actions, rewards, done)

    def observe(self, seats: Array, views: Array, masks: Mask) -> None:
        self._game.kernels.observe_all(self._records, seats, views, masks)

    def advance(self, games: Array, actions: Array, amounts: Array, watched: Watched) -> Array:
        advance = self._game.kernels.advance
        return advance(self._records, self._log, games, actions, amounts, *watched)

    def keep(self, games: Array) -> Array:
        return self._records.take(games, axis=0)

    def observe_kept(self, kept: Array, seat: int, view: Array) -> None:
        self._game.kernels.observe(kept, seat, view)
