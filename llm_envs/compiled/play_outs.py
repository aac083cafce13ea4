"""Play-outs: many worlds played to their end by compiled policies, for any compiled game.

The policies of a game are one compiled function, `choose(style, view, mask, stream, tables)`. It
gives the action of the policy with that number, and `tables` is whatever it needs to read.

A play-out ends with the game, or where the rules pause with AGAIN, as before a further deal.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from math import prod
from types import ModuleType
from typing import Any

import numpy as np

from llm_envs.compiled.events import Log, clear_rewards, new_log
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import compiled, long_running
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.record import copy_record, view_as
from llm_envs.compiled.rng import random_bits, seed_stream
from llm_envs.core.moves import Move
from llm_envs.core.state import NO_AMOUNT, NO_MOVE
from llm_envs.core.types import Array, Mask

OWN_CHOICE = Move(NO_MOVE)
"""In place of a first move: whatever the policy on turn chooses."""
CARRY_ON = Move(0)
"""The first move in a world that has paused with AGAIN."""


class PlayOuts:
    """A game's rules and its policies, joined in one compiled loop."""

    run_outs = 1
    """How often a last step that draws on chance is played, as the board after an all-in is.

    More than one suits a game that pays only in its last step, and whose chance in a step does not
    decide whether that step is the last.
    """

    def __init__(self, game: CompiledGame[Any], choose: Callable[..., int], tables: Any) -> None:
        """`tables` may be a function, which is then called for them when they are first needed."""
        self.game, self.choose, self._tables = game, choose, tables
        self._play = _play_outs(game.rules, game.view, choose, self.run_outs)

    @cached_property
    def tables(self) -> Any:
        return self._tables() if callable(self._tables) else self._tables

    def own_tables(self) -> Any:
        """The tables for one thread's use. Policies that write in theirs need new ones."""
        return self.tables

    def rewards(
        self, worlds: Array, moves: Sequence[Move], styles: Sequence[int], seed: int
    ) -> Array:
        """What each seat earns from each world after each first move: (worlds, moves, seats).

        A world is a row of a state's bytes. The moves in one world share all their random numbers,
        and so do two calls with the same worlds and seed.
        """
        return self._played(worlds, moves, styles, seed, self.game.max_moves)[0]

    def choices(self, world: Array, styles: Sequence[int], count: int, seed: int) -> Array:
        """A sample of the actions that the policy on turn takes in one world."""
        return self._played(world[None].repeat(count, axis=0), [OWN_CHOICE], styles, seed, 1)[1]

    def _played(
        self, worlds: Array, moves: Sequence[Move], styles: Sequence[int], seed: int, length: int
    ) -> tuple[Array, Array]:
        """The rewards after at most `length` moves, and the last action taken in each world."""
        game = self.game
        steps = np.full((len(moves), 1 + max(len(move.then) for move in moves)), NO_MOVE)
        for row, move in zip(steps, moves, strict=True):
            row[: 1 + len(move.then)] = move.action, *move.then
        amounts = np.array([NO_AMOUNT if move.amount is None else move.amount for move in moves])
        results = np.zeros((len(worlds), len(moves), game.seats)), np.empty(len(worlds), np.int64)
        view = np.empty(prod(game.view_space.shape), game.view_space.dtype)
        workspace = (
            np.empty((2, len(game.blank)), np.uint8),
            new_log(listening=False),
            view,
            np.empty(game.actions, np.int8),
            np.empty(game.seats + 2, np.uint64),
        )
        players = np.array(styles, np.int64), self.own_tables()
        self._play(worlds, steps, amounts, players, workspace, length, seed, results)
        return results


@cache
def _play_outs(
    rules: ModuleType, views: ModuleType, choose: Callable[..., int], run_outs: int
) -> Any:
    @compiled
    def choice(state: Any, players: Any, view: Array, mask: Mask, streams: Array) -> int:
        styles, tables = players
        seat, stream = state.turn, streams[-2:-1]
        # A stream for each decision keeps two play-outs alike after their first moves differ.
        seed_stream(stream, random_bits(streams[seat : seat + 1]))
        views.observe(state, seat, view)
        rules.legal(state, seat, mask)
        return choose(styles[seat], view, mask, stream, tables)

    @compiled
    def run_out_again(state: Any, before: Any, log: Log, action: int, amount: int) -> int:
        """Repeat the last step if it drew on chance. Gives how many times it has been paid."""
        if state.turn >= 0 or state.rng[0] == before.rng[0]:
            return 1
        for _ in range(run_outs - 1):
            before.rng[0] = state.rng[0]
            copy_record(state, before)
            rules.step(state, log, action, amount)
        return run_outs

    @long_running
    def play_outs(
        worlds: Array,
        steps: Array,
        amounts: Array,
        players: Any,
        workspace: Any,
        max_moves: int,
        seed: int,
        results: tuple[Array, Array],
    ) -> None:
        (records, log_bytes, view, mask, streams), (rewards, last_actions) = workspace, results
        state, before = view_as(rules.STATE, records[0]), view_as(rules.STATE, records[1])
        log = view_as(Log, log_bytes)
        seeds, seats = streams[-1:], rewards.shape[2]
        seed_stream(seeds, np.uint64(seed))
        for world in range(len(worlds)):
            shared_seed = random_bits(seeds)
            for move in range(len(steps)):
                copy_record(state, worlds[world])
                clear_rewards(log)
                for seat in range(seats):
                    seed_stream(streams[seat : seat + 1], shared_seed + np.uint64(seat))
                last, amount = NO_MOVE, NO_AMOUNT
                for made in range(max_moves):
                    action = steps[move, made] if made < steps.shape[1] else NO_MOVE
                    if action == NO_MOVE:
                        if state.turn < 0:
                            break
                        action = choice(state, players, view, mask, streams)
                    elif state.turn != AGAIN:
                        random_bits(streams[state.turn : state.turn + 1])
                    last, amount = action, amounts[move] if made == 0 else NO_AMOUNT
                    if run_outs > 1:
                        copy_record(before, state)
                    rules.step(state, log, action, amount)
                times, last_actions[world] = 1, last
                if run_outs > 1 and last != NO_MOVE:
                    times = run_out_again(state, before, log, last, amount)
                for seat in range(seats):
                    rewards[world, move, seat] = log.rewards[seat] / times

    return play_outs
