"""The worlds that fit all that some seats have seen of a finished game, move by move.

This is a conditional particle filter. Each particle is a whole state. At each move it is stepped by
the table's own policies, and dropped if the watching seats would have seen anything else. The true
state is always among the particles. So each of them is exactly as likely as the true one, given
what the watchers know, however few there are (Andrieu, Doucet and Holenstein, 2010).
"""

from collections.abc import Callable, Sequence
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from llm_envs.baselines.luck import Decision
from llm_envs.compiled.events import Log, new_log
from llm_envs.compiled.jit import long_running
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import copy_record, dtype_of, view_as
from llm_envs.compiled.rng import randint, random_bits, seed_stream
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.seeds import derive
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array


class ParticleFilter:
    """Follows one game whose roles were dealt by chance. The watchers are its UNKNOWN seats."""

    def __init__(self, play_outs: PlayOuts, styles: Sequence[int], size: int, seed: int) -> None:
        self._game = game = play_outs.game
        self._advance = _advance_for(game.rules, game.view, play_outs.choose)
        self._players = np.array(styles, np.int64), play_outs.own_tables()
        self._watchers = np.flatnonzero(self._players[0] == UNKNOWN)
        self._size, self._seed = size, seed
        self._particles = self._spare = np.empty(0, np.uint8)
        self._alive = self._moves = 0

    def worlds(self, history: Sequence[Decision], count: int, seed: int) -> Array:
        """Worlds for the last decision of `history`, each with its own chance to come."""
        if not self._alive:
            self._begin(history[0].record)
        while self._moves < len(history) - 1:
            self._follow(history[self._moves], history[self._moves + 1].record)
        rng = np.random.default_rng(seed)
        worlds: Array = self._particles[rng.integers(self._alive, size=count)]
        streams = worlds.view(dtype_of(self._game.rules.STATE))["rng"]
        streams[...] = rng.integers(2**63, size=streams.shape)
        return worlds

    def _begin(self, dealt: Array) -> None:
        first, *others = self._watchers.tolist()
        drawn = self._game.redrawn(dealt, first, self._size - 1, derive(self._seed, "deals"))
        for seat in others:
            seen = self._view(dealt, seat)
            drawn = drawn[[np.array_equal(self._view(each, seat), seen) for each in drawn]]
        self._particles, self._spare = np.empty((2, self._size, len(dealt)), np.uint8)
        self._alive = 1 + len(drawn)
        self._particles[0], self._particles[1 : self._alive] = dealt, drawn

    def _follow(self, decision: Decision, after: Array) -> None:
        game, before = self._game, self._game.fields_of(decision.record)
        hearing = sum(game.listeners(before) >> seat & 1 for seat in self._watchers.tolist())
        # A view does not show that a remark was made again, but the text does.
        is_heard = hearing > 0 and not before.voters
        seen = np.array([self._view(after, seat) for seat in self._watchers.tolist()])
        self._spare[0] = after
        self._alive = self._advance(
            self._particles[: self._alive],
            self._spare,
            (int(decision.move.action), is_heard, self._watchers, seen),
            self._players,
            (new_log(listening=False), seen[0].copy(), np.empty(game.actions, np.int8)),
            np.array([derive(self._seed, self._moves)], np.uint64),
        )
        self._particles, self._spare = self._spare, self._particles
        self._moves += 1

    def _view(self, record: Array, seat: int) -> Array:
        view = np.empty(self._game.view_space.shape, np.int8)
        self._game.kernels.observe(record, seat, view)
        return view


@cache
def _advance_for(rules: ModuleType, views: ModuleType, choose: Callable[..., int]) -> Any:
    @long_running
    def advance(
        parents: Array, children: Array, news: Any, players: Any, workspace: Any, stream: Array
    ) -> int:
        """Fill `children`, whose first is the true state, and give how many there are."""
        (played, is_heard, watchers, seen), (styles, tables) = news, players
        log_bytes, view, mask = workspace
        log, kept = view_as(Log, log_bytes), 1
        for _ in range(len(children) - 1):
            state = view_as(rules.STATE, children[kept])
            copy_record(state, parents[randint(stream, len(parents))])
            seed_stream(state.rng, random_bits(stream))
            seat, action = state.turn, played
            if styles[seat] != UNKNOWN:
                views.observe(state, seat, view)
                rules.legal(state, seat, mask)
                action = choose(styles[seat], view, mask, stream, tables)
            if is_heard and action != played:
                continue
            rules.step(state, log, action, NO_AMOUNT)
            differs = state.turn != view_as(rules.STATE, children[0]).turn
            for row in range(len(watchers)):
                views.observe(state, watchers[row], view)
                for at in range(len(view)):
                    differs |= view[at] != seen[row, at]
            kept += not differs
        return kept

    return advance
