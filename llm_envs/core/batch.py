"""The one batch stepper: many games of one kind, a move in each per call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.game import Game
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.state_array import Fork, Shown, StateArray
from llm_envs.core.threads import Result, Threads
from llm_envs.core.types import Array, Mask

MAX_GAMES = 1_000_000
MAX_THREADS = 256
# A step passes several times over the games that end. It takes a large batch block by block, so
# that they are still in the cache. A block has at least so many games and, on one thread, so many
# bytes of views. Several threads share their work more evenly with small blocks.
_BLOCK_GAMES, _BLOCK_BYTES = 2048, 2**20

_Block: TypeAlias = tuple[StateArray, slice]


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
        self._deal_into(self._states, self._seeds, games)

    def _deal_into(self, states: StateArray, seeds: Array, games: Array) -> None:
        # A slot's next deal must not depend on how long any other slot's game took.
        seeds[games] += np.uint64(self.count)
        states.start(games, seeds)

    def _at_limit(self, pending: int = 0) -> Array | None:
        """Which games have had all their moves, or will after `pending` more. Call it once a step.
        None if none can have yet."""
        self._steps_to_limit -= 1
        if self._steps_to_limit > 0:
            return None
        left = self.game.max_moves - pending - self._states.moves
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

    `reuse=True` lets each step overwrite the last one's observations and masks. `threads` share
    out the games, and change no result.
    """

    def __init__(
        self,
        game: Game,
        count: int,
        seed: int | None,
        reuse: bool = False,
        fork: Fork | None = None,
        threads: int = 1,
    ) -> None:
        super().__init__(game, count, seed, fork)
        if not isinstance(threads, int | Integral) or not 1 <= threads <= MAX_THREADS:
            raise UsageError(f"A batch takes 1 to {MAX_THREADS} threads, not {threads!r}.")
        self._reused = (self._new_views(count), self._masks.copy()) if reuse else None
        self._threads = Threads(min(int(threads), self.count))
        self._blocks: list[_Block] = []

    def __getstate__(self) -> dict[str, Any]:
        """All but the blocks, whose copies would no longer share the states' memory."""
        return self.__dict__ | {"_blocks": []}

    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal all games anew: from `seed`, or else the next in line."""
        if seed is not None:
            self._reseed(seed)
        self._started = True
        everything, shown = np.arange(self.count), self._new_shown()
        self._deal(everything)
        self._states.show(everything, shown)
        rewards = np.zeros((self.count, self.game.seats), np.float32)
        done = np.zeros(self.count, bool)
        return self._report(shown, rewards, done, done.copy(), [])

    def step(self, actions: ArrayLike) -> BatchStep:
        """Make one move in each game. If any is illegal, none is made."""
        checked = self._one_for_each(actions)
        if (game := self._states.first_illegal(self._masks, checked)) >= 0:
            raise IllegalMove(f"Action {checked[game]} is not legal in game {game} of the batch.")
        shown, rewards = self._new_shown(), np.empty((self.count, self.game.seats), np.float32)
        done, at_limit = np.empty(self.count, bool), self._at_limit(pending=1)
        truncated = np.zeros(self.count, bool) if at_limit is None else at_limit
        arrays = self._seeds, checked, rewards, done, truncated, *shown
        finished = self._in_parts(partial(self._step_part, at_limit is not None), arrays)
        return self._report(shown, rewards, done, truncated, finished)

    def sample(self) -> Array:
        """A uniformly random legal action for each game."""
        self._require_reset()
        seed = self._stream[0] = (self._stream.item() + self.count) % 2**62
        actions = np.empty(self.count, np.int64)
        self._in_parts(partial(_sample_part, seed), (self._masks, actions))
        return actions

    def _in_parts(self, work: Callable[..., Result], arrays: tuple[Array, ...]) -> list[Result]:
        """Call `work` for each block, with its states, its first row and its rows of the arrays."""
        self._blocks = self._blocks or self._new_blocks()
        if len(self._blocks) == 1:
            return [work(self._states, 0, *arrays)]

        def on_block(block: _Block) -> Result:
            states, rows = block
            return work(states, rows.start, *(array[rows] for array in arrays))

        return self._threads.map(on_block, self._blocks)

    def _new_blocks(self) -> list[_Block]:
        threads, games = self._threads.count, _BLOCK_GAMES
        if threads == 1:
            games = max(games, _BLOCK_BYTES // self._new_views(1).nbytes)
        blocks = threads * max(1, self.count // (games * threads))
        bounds = (self.count * block // blocks for block in range(blocks + 1))
        return [(self._states.part(slice(*rows)), slice(*rows)) for rows in pairwise(bounds)]

    def _step_part(
        self, any_at_limit: bool, states: StateArray, first: int, *arrays: Array
    ) -> Array:
        """Gives the games that ended, as they were before their restart."""
        seeds, actions, rewards, done, truncated = arrays[:5]
        shown = Shown(*arrays[5:])
        states.step(actions, rewards, done, shown)
        if any_at_limit:
            truncated &= ~done
            done |= truncated
        ended = done.nonzero()[0]
        finished = states.keep(ended)
        if len(ended):
            self._deal_into(states, seeds, ended)
            states.show(ended, shown)
        return finished

    def _new_shown(self) -> Shown:
        views, masks = self._reused or (self._new_views(self.count), np.empty_like(self._masks))
        return Shown(np.empty(self.count, np.int64), views, self._masks, masks)

    def _report(
        self, shown: Shown, rewards: Array, done: Array, truncated: Array, finished: list[Array]
    ) -> BatchStep:
        seats, views, _, masks = shown
        final_views = partial(self._final_views, finished)
        return BatchStep(views, masks, seats, rewards, done, truncated, final_views)

    def _final_views(self, parts: list[Array]) -> Array:
        finished = [kept for part in parts for kept in part]
        views = self._new_views(len(finished), self.game.seats)
        for game, seat in np.ndindex(views.shape[:2]):
            self._states.observe_kept(finished[game], seat, views[game, seat])
        return views


def _sample_part(seed: int, states: StateArray, first: int, masks: Mask, actions: Array) -> None:
    states.sample(seed, first, masks, actions)
