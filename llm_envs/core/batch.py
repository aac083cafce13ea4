"""The one batch stepper: many games of one kind, a move in each per call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.game import Game
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.state_array import Fork
from llm_envs.core.types import Array, Mask

MAX_GAMES = 1_000_000


@dataclass
class BatchStep:
    """What a batch's step gives: one row per game.

    After a restart, the first three arrays show the new game.
    """

    observation: Array
    action_mask: Mask
    seat: Array
    """The seat to move, whose observation and mask these are."""
    rewards: Array
    """What this step paid, in a column per seat."""
    done: Array
    truncated: Array
    """Those of `done` that were stopped at the game's limit of moves."""
    _final_observation: Callable[[], Array] = field(repr=False)

    @cached_property
    def final_observation(self) -> Array:
        """The last views of the games that ended, in order: shape (done.sum(), seats, ...)."""
        return self._final_observation()


class Games:
    """Slots for many games, each with its own line of deals."""

    def __init__(self, game: Game, count: int, seed: int | None, fork: Fork | None = None) -> None:
        if not isinstance(count, int | Integral) or not 1 <= count <= MAX_GAMES:
            raise UsageError(f"A batch holds 1 to {MAX_GAMES:,} games, not {count!r}.")
        self.game = game
        self.count = int(count)
        self._states = game.state_array(self.count, fork)
        self._masks = np.zeros((count, game.actions), np.int8)
        self._started = False
        self._steps_to_limit = game.max_moves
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

    def _at_limit(self) -> Array | None:
        """After a step, which games have had all their moves; None if none can have yet."""
        self._steps_to_limit -= 1
        if self._steps_to_limit > 0:
            return None
        left = self.game.max_moves - self._states.moves
        self._steps_to_limit = int(left.min())
        at_limit: Array = left <= 0
        return at_limit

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
    """Many games that step together. A finished one restarts by itself.

    `reuse=True` lets each step overwrite the last one's observations and masks.
    """

    def __init__(
        self,
        game: Game,
        count: int,
        seed: int | None,
        reuse: bool = False,
        fork: Fork | None = None,
    ) -> None:
        super().__init__(game, count, seed, fork)
        self._reused = (self._new_views(count), self._masks.copy()) if reuse else None

    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal all games anew: from `seed`, or else the next in line."""
        if seed is not None:
            self._reseed(seed)
        self._started = True
        everything = np.arange(self.count)
        self._deal(everything)
        rewards = np.zeros((self.count, self.game.seats), np.float32)
        done = np.zeros(self.count, bool)
        return self._report(rewards, done, done.copy(), self._states.keep(everything[:0]))

    def step(self, actions: ArrayLike) -> BatchStep:
        """Make one move in each game. If any is illegal, none is made."""
        checked = self._one_for_each(actions)
        if (game := self._states.first_illegal(self._masks, checked)) >= 0:
            raise IllegalMove(f"Action {checked[game]} is not legal in game {game} of the batch.")
        rewards = np.empty((self.count, self.game.seats), np.float32)
        done = np.empty(self.count, bool)
        self._states.step(checked, rewards, done)
        truncated = np.zeros(self.count, bool)
        if (at_limit := self._at_limit()) is not None:
            truncated = at_limit & ~done
            done |= truncated
        ended = done.nonzero()[0]
        finished = self._states.keep(ended)
        if len(ended):
            self._deal(ended)
        return self._report(rewards, done, truncated, finished)

    def sample(self) -> Array:
        """A uniformly random legal action for each game."""
        self._require_reset()
        return self._states.sample(self._stream, self._masks)

    def _report(self, rewards: Array, done: Array, truncated: Array, finished: Array) -> BatchStep:
        views, masks = self._reused or (self._new_views(self.count), np.empty_like(self._masks))
        seats = np.empty(self.count, np.int64)
        self._states.observe(seats, views, self._masks)
        # Moves are checked against masks that the caller cannot change.
        masks[...] = self._masks
        final_views = partial(self._final_views, finished)
        return BatchStep(views, masks, seats, rewards, done, truncated, final_views)

    def _final_views(self, finished: Array) -> Array:
        views = self._new_views(len(finished), self.game.seats)
        for game, seat in np.ndindex(views.shape[:2]):
            self._states.observe_kept(finished[game], seat, views[game, seat])
        return views
