"""`StateArray`: the states of a batch."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from llm_envs.core.state import NO_AMOUNT, NO_MOVE, OVER, State
from llm_envs.core.types import Array, Mask


class Watched(NamedTuple):
    """A row per game, which `StateArray.advance` keeps up to date for one seat of each."""

    seats: Array
    earned: Array
    """The sum of that seat's rewards."""
    turns: Array
    views: Array
    """Of the seat on turn or, once the game is over, of the watched seat."""
    masks: Mask


class Shown(NamedTuple):
    """A row per game: the seat on turn, and what it sees."""

    seats: Array
    views: Array
    masks: Mask
    copied_masks: Mask
    """For the caller, so that moves are checked against masks that it cannot change."""


class Fork(NamedTuple):
    """A game in progress, from which a batch's games start in place of a deal."""

    state: State
    seat: int | None
    """For whom each is resampled, or None for exact copies."""

    def start(self, seed: int) -> State:
        state = self.state.clone() if self.seat is None else self.state.resample(self.seat, seed)
        state.opening_rewards = None
        return state


class StateArray:
    """The states of a batch. This one holds any game's; compiled games bring a faster one."""

    def __init__(
        self, deal: Callable[[int], State], seats: int, count: int, fork: Fork | None
    ) -> None:
        self.moves = np.zeros(count, np.int64)
        """How many each game has had."""
        self.opening_rewards = np.zeros((count, seats), np.float32)
        """What each game's deal paid."""
        self._deal = fork.start if fork else deal
        self._states = np.empty(count, object)
        self._everything = np.arange(count)

    def part(self, rows: slice) -> Self:
        """Some of the games, in the same memory, for a thread of their own."""
        part = copy(self)
        part.moves, part.opening_rewards = self.moves[rows], self.opening_rewards[rows]
        part._states, part._everything = self._states[rows], np.arange(len(part.moves))
        return part

    def start(self, games: Array, seeds: Array) -> None:
        self.moves[games] = 0
        for game in games:
            state = self._states[game] = self._deal(int(seeds[game]))
            paid = state.opening_rewards
            self.opening_rewards[game] = 0.0 if paid is None else paid

    def step(self, actions: Array, rewards: Array, done: Array, shown: Shown) -> None:
        """Move in every game, and show those that go on. A first step also pays what a deal did."""
        for game, state in enumerate(self._states):
            paid = None if state.turn == OVER else state.apply(int(actions[game]), NO_AMOUNT)
            rewards[game] = 0.0 if paid is None else paid
            done[game] = state.turn == OVER
        first = self.moves == 0
        rewards[first] += self.opening_rewards[first]
        self.moves += 1
        self.show(np.flatnonzero(~done), shown)

    def show(self, games: Array, shown: Shown) -> None:
        """Show the seat on turn. A game that its deal has ended shows seat 0, with action 0."""
        for game in games.tolist():
            state = self._states[game]
            seat = shown.seats[game] = max(state.turn, 0)
            shown.views[game], shown.masks[game] = state.observe(seat), state.legal(seat)
            if state.turn == OVER:
                shown.masks[game, 0] = 1
        shown.copied_masks[games] = shown.masks[games]

    def advance(self, games: Array, actions: Array, amounts: Array, watched: Watched) -> Array:
        """Make a legal move, or NO_MOVE, in some games. Returns those that wait for another seat
        than the watched one."""
        for row, game in enumerate(games.tolist()):
            state, seat = self._states[game], int(watched.seats[game])
            if actions[row] != NO_MOVE:
                paid = state.apply(int(actions[row]), int(amounts[row]))
                watched.earned[game] += 0.0 if paid is None else paid[seat]
                self.moves[game] += 1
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

    def first_illegal(self, masks: Mask, actions: Array) -> int:
        """The first row whose action is not in its mask, or -1."""
        legal = (masks != 0) & (actions[:, None] == np.arange(masks.shape[1]))
        return int(next(iter(np.flatnonzero(~legal.any(axis=1))), -1))

    def sample(self, seed: int, first: int, masks: Mask, actions: Array) -> None:
        """Write a uniformly random legal action for each game. `first` is the first one's row in
        the whole batch, whose choices do not depend on how it is parted."""
        draws = np.random.default_rng(seed).random(first + len(masks))[first:]
        passed = (draws * masks.sum(axis=1)).astype(np.int64)
        actions[:] = (masks.cumsum(axis=1) > passed[:, None]).argmax(axis=1)
