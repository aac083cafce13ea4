"""The one batch stepper: many games of one kind, a move in each per call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import pick_each
from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.game import NO_AMOUNT, OVER, Game
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.types import Array, Mask

MAX_GAMES = 1_000_000
NO_MOVE = -1


@dataclass
class Step:
    """One row per game. After a restart, the first three arrays show the new game."""

    observation: Array
    action_mask: Mask
    seat: Array
    """The seat to move, whose observation and mask these are."""
    rewards: Array
    """What this step paid, in a column per seat."""
    done: Array
    _final_observation: Callable[[], Array] = field(repr=False)

    @cached_property
    def final_observation(self) -> Array:
        """The last views of the games that ended, in order: shape (done.sum(), seats, ...)."""
        return self._final_observation()


class Watched(NamedTuple):
    """A row per game, which `StateArray.advance` keeps up to date for one seat of each."""

    seats: Array
    earned: Array
    """The sum of that seat's rewards."""
    turns: Array
    views: Array
    """Of the seat on turn or, once the game is over, of the watched seat."""
    masks: Mask


class StateArray:
    """The states of a batch. This one holds any game's; compiled games bring a faster one."""

    def __init__(self, game: Game, count: int) -> None:
        self._game = game
        self._states = np.empty(count, object)

    def start(self, games: Array, seeds: Array) -> None:
        for game in games:
            self._states[game] = self._game.start(int(seeds[game]), self._game.setup_type())

    def step(self, actions: Array, rewards: Array, done: Array) -> None:
        for game, state in enumerate(self._states):
            paid = state.apply(int(actions[game]), NO_AMOUNT)
            rewards[game] = 0.0 if paid is None else paid
            done[game] = state.turn == OVER

    def observe(self, seats: Array, views: Array, masks: Mask) -> None:
        for game, state in enumerate(self._states):
            seats[game] = state.turn
            views[game] = state.observe(state.turn)
            masks[game] = state.legal(state.turn)

    def advance(self, games: Array, actions: Array, amounts: Array, watched: Watched) -> Array:
        """Make a legal move, or NO_MOVE, in some games. Returns those that wait for another seat
        than the watched one."""
        for row, game in enumerate(games.tolist()):
            state, seat = self._states[game], int(watched.seats[game])
            if actions[row] != NO_MOVE:
                paid = state.apply(int(actions[row]), int(amounts[row]))
                watched.earned[game] += 0.0 if paid is None else paid[seat]
            watched.turns[game] = state.turn
            shown = seat if state.turn == OVER else state.turn
            watched.views[game], watched.masks[game] = state.observe(shown), state.legal(shown)
        turns = watched.turns[games]
        waiting: Array = games[(turns != OVER) & (turns != watched.seats[games])]
        return waiting

    def keep(self, games: Array) -> Array:
        """Finished games, set aside before they restart."""
        return self._states.take(games)

    def observe_kept(self, kept: Any, seat: int, view: Array) -> None:
        view[...] = kept.observe(seat)


class Games:
    """Slots for many games, each with its own line of deals."""

    def __init__(self, game: Game, count: int, seed: int | None) -> None:
        if not isinstance(count, int | Integral) or not 1 <= count <= MAX_GAMES:
            raise UsageError(f"A batch holds 1 to {MAX_GAMES:,} games, not {count!r}.")
        self.game = game
        self.count = int(count)
        self._states = game.state_array(self.count)
        self._masks = np.zeros((count, game.actions), np.int8)
        self._started = False
        self._reseed(seed)

    @property
    def seeds(self) -> list[int]:
        """The seed of each game in play, with which an AEC env deals the same game."""
        return [int(seed) for seed in self._seeds]

    def _reseed(self, seed: int | None) -> None:
        seed = checked_seed(seed)
        self._seeds = np.arange(self.count, dtype=np.uint64) + np.uint64(derive(seed, "batch"))
        self._stream = np.array([derive(seed, "sample")], np.uint64)

    def _deal(self, games: Array) -> None:
        # A slot's next deal must not depend on how long any other slot's game took.
        self._seeds[games] += np.uint64(self.count)
        self._states.start(games, self._seeds)

    def _require_reset(self) -> None:
        if not self._started:
            raise UsageError("Call reset() before using the batch.")

    def _one_for_each(self, actions: ArrayLike) -> Array:
        self._require_reset()
        given = np.asarray(actions)
        if given.shape != (self.count,) or given.dtype.kind not in "iu":
            got = f"{given.dtype} of shape {given.shape}"
            raise IllegalMove(f"A step takes {self.count} whole numbers, not {got}.")
        return given.astype(np.int64)

    def _new_views(self, *leading: int) -> Array:
        space = self.game.view_space
        return np.empty((*leading, *space.shape), space.dtype)


class Batch(Games):
    """Finished games restart by themselves. `reuse=True` lets each step overwrite the last one's
    observations and masks."""

    def __init__(self, game: Game, count: int, seed: int | None, reuse: bool = False) -> None:
        super().__init__(game, count, seed)
        self._reused = (self._new_views(count), self._masks.copy()) if reuse else None

    def reset(self, seed: int | None = None) -> Step:
        """Deal all games anew: from `seed`, or else the next in line."""
        if seed is not None:
            self._reseed(seed)
        self._started = True
        everything = np.arange(self.count)
        self._deal(everything)
        rewards = np.zeros((self.count, self.game.seats), np.float32)
        return self._report(rewards, np.zeros(self.count, bool), self._states.keep(everything[:0]))

    def step(self, actions: ArrayLike) -> Step:
        """Make one move in each game. If any is illegal, none is made."""
        checked = self._one_for_each(actions)
        if (game := first_illegal(self._masks, checked)) >= 0:
            raise IllegalMove(f"Action {checked[game]} is not legal in game {game} of the batch.")
        rewards = np.empty((self.count, self.game.seats), np.float32)
        done = np.empty(self.count, bool)
        self._states.step(checked, rewards, done)
        ended = done.nonzero()[0]
        finished = self._states.keep(ended)
        if len(ended):
            self._deal(ended)
        return self._report(rewards, done, finished)

    def sample(self) -> Array:
        """A uniformly random legal action for each game."""
        self._require_reset()
        return pick_each(self._stream, self._masks)

    def _report(self, rewards: Array, done: Array, finished: Array) -> Step:
        views, masks = self._reused or (self._new_views(self.count), np.empty_like(self._masks))
        seats = np.empty(self.count, np.int64)
        self._states.observe(seats, views, self._masks)
        # Moves are checked against masks that the caller cannot change.
        masks[...] = self._masks
        return Step(views, masks, seats, rewards, done, partial(self._final_views, finished))

    def _final_views(self, finished: Array) -> Array:
        views = self._new_views(len(finished), self.game.seats)
        for game, seat in np.ndindex(views.shape[:2]):
            self._states.observe_kept(finished[game], seat, views[game, seat])
        return views


@compiled
def first_illegal(masks: Mask, actions: Array) -> int:
    for game in range(len(actions)):
        if not 0 <= actions[game] < masks.shape[1] or not masks[game, actions[game]]:
            return game
    return -1
