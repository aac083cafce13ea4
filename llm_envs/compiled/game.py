"""`Game` and `State` for rules written as compiled functions over one record (see `kernels`)."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from types import ModuleType
from typing import Any, Generic, Self

import numpy as np

from llm_envs.compiled.events import (
    WORDS_PER_STEP,
    Log,
    new_log,
    open_log,
    read_events,
    read_rewards,
    take_rows,
)
from llm_envs.compiled.jit import undispatched
from llm_envs.compiled.kernels import (
    AGAIN,
    FLAG_BITS,
    LOG_FILLING,
    PAID,
    first_illegal,
    kernels_for,
)
from llm_envs.compiled.record import SomeRecord, size_of, view_as
from llm_envs.compiled.rng import pick_rows
from llm_envs.core.errors import UsageError
from llm_envs.core.events import EVERYONE, Event
from llm_envs.core.game import Game
from llm_envs.core.state import NO_AMOUNT, OVER, State
from llm_envs.core.state_array import Fork, Shown, StateArray, Watched
from llm_envs.core.types import Array, Mask, Observation

_NO_ACTIONS, _NONE_DONE = np.empty(0, np.int64), np.empty(0, bool)
_NO_REWARDS, _BYTES = np.empty((0, 0), np.float32), np.empty(0, np.uint8)


class CompiledGame(Game, Generic[SomeRecord]):
    """A game whose state is the record `rules.STATE`."""

    rules: ModuleType
    view: ModuleType
    worlds: ModuleType | None = None
    """With `redraw`, and `reconstruct(state, view, mask)`, which fills in an undealt record."""

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self.kernels = kernels_for(self.rules, self.view, self.worlds)

    @abstractmethod
    def prepare(self, state: SomeRecord, setup: Any) -> None:
        """Write the options and the set-up into a zeroed record, refusing a wrong set-up."""

    def listeners(self, state: SomeRecord) -> int:
        """The audience of what the seat on turn says."""
        return EVERYONE

    def secrets(self, state: SomeRecord) -> Array:
        """What no seat's view shows, in `secrets_space`."""
        return np.empty(0, np.int8)

    def enter_amounts(self, state: SomeRecord, action: int, amounts: Sequence[int]) -> int:
        """Write a move's several numbers where `rules.step` finds them. Gives its `amount`."""
        raise NotImplementedError(f"{self.name} accepts amounts, so it needs enter_amounts.")

    def start(self, seed: int, setup: Any) -> State:
        record = self.prepared(setup) if setup.model_fields_set else self.blank.copy()
        return CompiledState(self, record, seed)

    def state_array(self, count: int, fork: Fork | None = None) -> StateArray:
        return CompiledStateArray(self, count, fork)

    @cached_property
    def blank(self) -> Array:
        """The bytes of an unscripted game before the deal."""
        return self.prepared(self.setup_type())

    @cached_property
    def step_one(self) -> Callable[[Array, Array, Mask, int, int], int]:
        """`kernels.step` for a `CompiledState`, whose arrays are always of one type."""
        return undispatched(self.kernels.step, _BYTES, _BYTES, np.empty(0, np.int8), 0, 0)

    @cached_property
    def observe_one(self) -> Callable[[Array, int, Array], None]:
        """`kernels.observe`, likewise."""
        view = np.empty(self.view_space.shape, self.view_space.dtype)
        return undispatched(self.kernels.observe, _BYTES, 0, view)

    def fields_of(self, record: Array) -> SomeRecord:
        state: SomeRecord = view_as(self.rules.STATE, record)
        return state

    def turn_of(self, record: Array) -> int:
        turn: int = view_as(self.rules.STATE, record).turn
        return turn

    def reconstruct(self, observation: Observation) -> State:
        return CompiledState(self, self.reconstructed(observation), None)

    def reconstructed(self, observation: Observation) -> Array:
        """The bytes of a state that fits the observation of its seat on turn."""
        if self.worlds is None:
            raise _no_worlds(self)
        view, mask = observation["observation"], observation["action_mask"]
        if (view.shape, mask.shape) != (self.view_space.shape, (self.actions,)):
            raise UsageError(f"The observation is not one of {self.name} with these options.")
        record, flat = self.blank.copy(), np.ascontiguousarray(view, self.view_space.dtype).ravel()
        self.worlds.reconstruct(self.fields_of(record), flat, mask)
        return record

    def redrawn(self, record: Array, seat: int, count: int, seed: int) -> Array:
        """Rows of bytes, each the state `record` drawn anew for a seat or the ALL_SEEING."""
        records = np.empty((count, len(record)), np.uint8)
        self.redraw_some(records, record, np.arange(count), _seeds(count, seed), seat)
        return records

    def redraw_some(
        self, records: Array, source: Array, games: Array, seeds: Array, seat: int
    ) -> None:
        if self.worlds is None:
            raise _no_worlds(self)
        self.kernels.redraw_some(records, source, games, seeds, seat)

    def dealt(self, undealt: Array, count: int, seed: int) -> tuple[Array, Array]:
        """Rows of bytes, each a new deal of a prepared record, and what each deal paid."""
        records = np.empty((count, len(undealt)), np.uint8)
        paid, games = np.zeros((count, self.seats), np.float32), np.arange(count)
        log = new_log(listening=False)
        self.kernels.start_some(records, log, undealt, games, _seeds(count, seed), paid)
        return records, paid

    def prepared(self, setup: Any) -> Array:
        """The bytes of a game before the deal."""
        record = np.zeros(size_of(self.rules.STATE), np.uint8)
        self.prepare(self.fields_of(record), setup)
        return record


def _no_worlds(game: Game) -> UsageError:
    return UsageError(f"To be resampled, {game.name} needs a `worlds` module.")


def _seeds(count: int, seed: int) -> Array:
    return np.arange(count, dtype=np.uint64) + np.uint64(seed)


class CompiledState(State, Generic[SomeRecord]):
    """One play of a compiled game: its record, and the log of its events."""

    def __init__(self, game: CompiledGame[SomeRecord], record: Array, seed: int | None) -> None:
        """Deal into a prepared record, or with no seed, take up one that is in play."""
        super().__init__()
        self._game = game
        self._record = record
        self._shape, self._dtype = game.view_space.shape, game.view_space.dtype
        self._log, self._words = open_log(listening=True)
        self._backlog: list[bytes] = []
        self._mask = np.empty(game.actions, np.int8)
        if seed is None:
            self._take_up(record)
        else:
            status = game.kernels.start(record, self._log, self._mask, int(seed))
            self.opening_rewards = self._settle(status)

    @property
    def fields(self) -> SomeRecord:
        """The live record, for a referee."""
        return self._game.fields_of(self._record)

    @property
    def record(self) -> Array:
        """The same as bytes."""
        return self._record

    def legal(self, seat: int) -> Mask:
        if seat == self.turn or self.turn == OVER:
            return self._mask.copy()
        mask = np.empty_like(self._mask)
        self._game.kernels.legal(self._record, seat, mask)
        return mask

    def allows(self, action: int) -> bool:
        return self._mask.item(action) != 0

    def apply(self, action: int, amount: int) -> Sequence[float] | None:
        status = self._game.step_one(self._record, self._log, self._mask, action, amount)
        self._unread = True
        if status < 0 or status & (PAID | LOG_FILLING):
            return self._settle(status)
        self.turn = status >> FLAG_BITS
        return None

    def apply_amounts(self, action: int, amounts: Sequence[int]) -> Sequence[float] | None:
        return self.apply(action, self._game.enter_amounts(self.fields, action, amounts))

    def observe(self, seat: int) -> Array:
        view = np.empty(self._shape, self._dtype)
        self._game.observe_one(self._record, seat, view)
        return view

    def listeners(self) -> int:
        return self._game.listeners(self.fields)

    def events(self) -> list[Event]:
        """All events so far. They wait as numbers until somebody asks, which RL code never does."""
        if self._unread:
            self._unread = False
            rows = take_rows(self._words)
            if self._backlog:
                rows, self._backlog = b"".join((*self._backlog, rows)), []
            self._events += read_events(rows)
        return self._events

    def clone(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__())
        twin._record, twin._mask = self._record.copy(), self._mask.copy()
        twin._events, twin._backlog = self._events.copy(), self._backlog.copy()
        return twin

    def redraw(self, seat: int, seed: int) -> None:
        self._take_up(self._game.redrawn(self._record, seat, 1, seed)[0])

    def secrets(self) -> Array:
        return self._game.secrets(self.fields)

    def _take_up(self, record: Array) -> None:
        self._record, self._unread, self.turn = record, True, self._game.turn_of(record)
        self._game.kernels.legal(record, max(self.turn, 0), self._mask)

    def __getstate__(self) -> dict[str, Any]:
        """All but the log, which is mostly unused memory."""
        if rows := take_rows(self._words):
            self._backlog.append(rows)
        return self.__dict__ | {"_log": None, "_words": None}

    def __setstate__(self, values: dict[str, Any]) -> None:
        self.__dict__ = values
        self._log, self._words = open_log(listening=True)

    def _settle(self, status: int) -> Sequence[float] | None:
        """Act on a step's flags, and step again for as long as the rules ask."""
        while True:
            self._unread = True
            if status & LOG_FILLING:
                if view_as(Log, self._log).overflowed:
                    raise RuntimeError(
                        f"One step of {self._game.name} emitted more than {WORDS_PER_STEP} words of"
                        " events. Its rules must pause with the turn AGAIN."
                    )
                self._backlog.append(take_rows(self._words))
            self.turn = status >> FLAG_BITS
            if self.turn != AGAIN:
                return read_rewards(self._words, self._game.seats) if status & PAID else None
            status = self._game.step_one(self._record, self._log, self._mask, 0, NO_AMOUNT)


class CompiledStateArray(StateArray):
    """The states of a batch, as the rows of one array."""

    def __init__(self, game: CompiledGame[Any], count: int, fork: Fork | None) -> None:
        super().__init__(game.deal, game.seats, count, fork)
        self._game, self._fork = game, fork
        self._kernels, self._blank = game.kernels, game.blank
        self._records = np.empty((count, len(game.blank)), np.uint8)
        self._log = new_log(listening=False)

    def part(self, rows: slice) -> Self:
        part = super().part(rows)
        part._records, part._log = self._records[rows], new_log(listening=False)
        return part

    def start(self, games: Array, seeds: Array) -> None:
        records, log, opening_rewards = self._records, self._log, self.opening_rewards
        self.moves[games] = 0
        if self._fork:
            self._start_from(self._fork, games, seeds)
        elif self._kernels.start_some(records, log, self._blank, games, seeds, opening_rewards):
            self._kernels.settle_deals(records, log, opening_rewards)

    def _start_from(self, fork: Fork, games: Array, seeds: Array) -> None:
        assert isinstance(fork.state, CompiledState)
        if fork.seat is None:
            self._records[games] = fork.state._record
        else:
            self._game.redraw_some(self._records, fork.state._record, games, seeds, fork.seat)

    def step(self, actions: Array, rewards: Array, done: Array, shown: Shown) -> None:
        self._step_some(self._everything, actions, rewards, done, shown)

    def show(self, games: Array, shown: Shown) -> None:
        self._step_some(games, _NO_ACTIONS, _NO_REWARDS, _NONE_DONE, shown)

    def _step_some(
        self, games: Array, actions: Array, rewards: Array, done: Array, shown: Shown
    ) -> None:
        state = self._records, self._log, self.moves, self.opening_rewards
        self._kernels.step_some(*state, games, actions, rewards, done, *shown)

    def advance(self, games: Array, actions: Array, amounts: Array, watched: Watched) -> Array:
        waiting = np.empty_like(games)
        count = self._kernels.advance(
            self._records, self._log, self.moves, games, actions, amounts, *watched, waiting
        )
        return waiting[:count]

    def keep(self, games: Array) -> Array:
        return self._records.take(games, axis=0)

    def observe_kept(self, kept: Array, seat: int, view: Array) -> None:
        self._kernels.observe(kept, seat, view)

    def first_illegal(self, masks: Mask, actions: Array) -> int:
        return first_illegal(masks, actions)

    def sample(self, seed: int, first: int, masks: Mask, actions: Array) -> None:
        pick_rows(seed, first, masks, actions)
