"""The worlds that fit all that some seats have seen of a finished game, move by move.

This is a conditional particle filter. Each particle is a whole state. A move that the watching
seats learn weighs it by its likelihood there. Any other is drawn from the table's own policies, and
the particle is dropped if the watchers would then have seen something else. The true state is
always among the particles. So a particle drawn by weight is exactly as likely as the true state,
given what the watchers know, however few there are (Andrieu, Doucet and Holenstein, 2010).
"""

from collections.abc import Callable, Sequence
from functools import cache
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from llm_envs.baselines.luck import Decision
from llm_envs.compiled.events import Log, new_log
from llm_envs.compiled.jit import compiled, long_running
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, random_bits, seed_stream
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.seeds import derive
from llm_envs.core.state import ALL_SEEING, NO_AMOUNT
from llm_envs.core.types import Array, Mask

_LEAST_SHARE = 0.4
"""Particles are drawn anew once their uneven weights make them worth less than this share."""


class TableModel(Protocol):
    """What the filter needs to know of a game and its scripted players."""

    play_outs: PlayOuts

    @property
    def likelihood(self) -> Callable[..., float]:
        """Compiled: the chance of an action, given the arguments of `choose` and then the action.

        It may be an estimate of 0 or 1, as that of `by_trial` is.
        """

    def audience(self, decision: Decision) -> int:
        """The seats that learn of a move: at once, or when its ballot is counted."""


@cache
def by_trial(choose: Callable[..., int]) -> Callable[..., float]:
    """A likelihood for policies that cannot give their chances."""

    @compiled
    def likelihood(
        style: int, view: Array, mask: Mask, stream: Stream, tables: Any, action: int
    ) -> float:
        return 1.0 if choose(style, view, mask, stream, tables) == action else 0.0

    return likelihood


class ParticleFilter:
    """Follows one game whose roles were dealt by chance. The watchers are its UNKNOWN seats."""

    def __init__(self, model: TableModel, styles: Sequence[int], size: int, seed: int) -> None:
        play_outs = model.play_outs
        self._game = game = play_outs.game
        self._audience, self._refresh = model.audience, _refresh_for(game.rules, game.worlds)
        self._advance = _advance_for(game.rules, game.view, play_outs.choose, model.likelihood)
        self._players = np.array(styles, np.int64), play_outs.own_tables()
        self._watchers = np.flatnonzero(self._players[0] == UNKNOWN).tolist()
        self._size, self._seed, self._moves = size, seed, 0
        self._particles: Array = np.empty(0)
        self._weights: Array = np.empty(0)

    def worlds(self, history: Sequence[Decision], count: int, seed: int) -> Array:
        """Worlds for the last decision of `history`, each with its own chance to come."""
        if not len(self._particles):
            self._begin(history[0].record)
        # The votes of an open ballot are still secret, so each world draws its own.
        settled = len(history) - 1
        while settled and self._leaves_ballot_open(history[settled - 1]):
            settled -= 1
        while self._moves < settled:
            self._follow(history[self._moves], history[self._moves + 1].record)
        worlds = self._drawn(count, seed)
        for number in range(settled, len(history) - 1):
            decision, after = history[number], history[number + 1].record
            self._step(worlds, np.ones(count), decision, after, False, derive(seed, number))
        return worlds

    def _leaves_ballot_open(self, decision: Decision) -> bool:
        return bool(self._game.fields_of(decision.record).voters & ~(1 << decision.seat))

    def _begin(self, dealt: Array) -> None:
        first, *others = self._watchers
        drawn = self._game.redrawn(dealt, first, self._size - 1, derive(self._seed, "deals"))
        self._particles, self._weights = np.vstack([dealt, drawn]), np.ones(self._size)
        for seat in others:
            views = np.array([self._view(particle, seat) for particle in self._particles])
            self._weights[(views != views[0]).any(axis=1)] = 0

    def _follow(self, decision: Decision, after: Array) -> None:
        weights, seed = self._weights, derive(self._seed, self._moves)
        if weights.sum() ** 2 < _LEAST_SHARE * self._size * (weights**2).sum():
            self._particles = self._drawn(self._size, derive(seed, "resampled"))
            self._particles[0], weights[:] = decision.record, 1
        is_learnt = any(self._audience(decision) >> seat & 1 for seat in self._watchers)
        true_weight = weights[0]
        chances = self._step(self._particles, weights, decision, after, is_learnt, seed)
        # In the true state, a trial of the move succeeded and what chance drew did fit.
        self._particles[0], weights[0] = after, true_weight * (chances[0] or 1)
        weights /= weights.max()
        self._moves += 1

    def _drawn(self, count: int, seed: int) -> Array:
        chances = self._weights / self._weights.sum()
        worlds: Array = self._particles[
            np.random.default_rng(seed).choice(self._size, count, p=chances)
        ]
        self._refresh(worlds, np.array([seed], np.uint64))
        return worlds

    def _step(
        self,
        particles: Array,
        weights: Array,
        decision: Decision,
        after: Array,
        is_learnt: bool,
        seed: int,
    ) -> Array:
        """Step and weigh the particles. Gives the likelihood of the move in each."""
        game, watchers = self._game, np.array(self._watchers)
        seen = np.array([self._view(after, seat) for seat in self._watchers])
        chances = np.ones(len(particles))
        self._advance(
            (particles, weights, chances),
            (int(decision.move.action), is_learnt, game.turn_of(after), watchers, seen),
            self._players,
            (new_log(listening=False), seen[0].copy(), np.empty(game.actions, np.int8)),
            np.array([seed], np.uint64),
        )
        return chances

    def _view(self, record: Array, seat: int) -> Array:
        view = np.empty(self._game.view_space.shape, np.int8)
        self._game.kernels.observe(record, seat, view)
        return view


@cache
def _refresh_for(rules: ModuleType, worlds: ModuleType) -> Any:
    @long_running
    def refresh(particles: Array, stream: Stream) -> None:
        """Draw all chance to come anew, the order of a deck included."""
        for row in range(len(particles)):
            state = view_as(rules.STATE, particles[row])
            seed_stream(state.rng, random_bits(stream))
            worlds.redraw(state, ALL_SEEING)

    return refresh


@cache
def _advance_for(
    rules: ModuleType,
    views: ModuleType,
    choose: Callable[..., int],
    likelihood: Callable[..., float],
) -> Any:
    @long_running
    def advance(cloud: Any, news: Any, players: Any, workspace: Any, stream: Stream) -> None:
        (particles, weights, chances), (styles, tables) = cloud, players
        (played, is_learnt, turn, watchers, seen), (log_bytes, view, mask) = news, workspace
        log = view_as(Log, log_bytes)
        for row in range(len(particles)):
            if weights[row] == 0:
                continue
            state, action = view_as(rules.STATE, particles[row]), played
            style = styles[state.turn]
            if style != UNKNOWN:
                views.observe(state, state.turn, view)
                rules.legal(state, state.turn, mask)
                if is_learnt:
                    chances[row] = likelihood(style, view, mask, stream, tables, played)
                else:
                    action = choose(style, view, mask, stream, tables)
            weights[row] *= chances[row]
            if chances[row] == 0:
                continue
            rules.step(state, log, action, NO_AMOUNT)
            differs = state.turn != turn
            for watcher in range(len(watchers)):
                views.observe(state, watchers[watcher], view)
                for at in range(len(view)):
                    differs |= view[at] != seen[watcher, at]
            weights[row] *= not differs

    return advance
