"""The compiled loops around a game's rules, for one game and for a batch.

A rules module provides:

- `STATE`, a `Record` class with the fields `rng` and `turn`;
- `start(state, log)`, which deals into a record that holds the options and the set-up;
- `step(state, log, action, amount)`, for a legal move;
- `legal(state, seat, mask)`, which writes the whole mask;
- if its record is large and mostly unused, `prefetch_step(state, action)`, for the parts that the
  step and the next view will touch. Only the first fields are in the cache by then.

A view module provides `observe(state, seat, view)`, which writes the whole flattened view.

A worlds module provides `redraw(state, seat)`, which draws anew from `state.rng` all that the seat
cannot see and all chance to come, and leaves no trace of what was there. For ALL_SEEING it keeps
all that any seat has seen.

Records cross from Python as arrays of bytes, which Numba accepts several times as fast.
"""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from llm_envs.compiled.events import WORDS_PER_STEP, Log, clear_rewards
from llm_envs.compiled.jit import compiled, inlined, long_running
from llm_envs.compiled.prefetch import prefetch
from llm_envs.compiled.record import as_bytes, copy_record, flat, view_as
from llm_envs.compiled.rng import seed_stream
from llm_envs.core.state import NO_AMOUNT, NO_MOVE, OVER
from llm_envs.core.types import Array, Mask

# One integer reports a step: the next turn, shifted past these flags.
PAID = 1
LOG_FILLING = 2
FLAG_BITS = 2

_DEAL = -3  # The action whose amount is a seed, as a signed number.

# A batch of more games than fit the cache loads each a few games before its turn.
_FITS_CACHE = 1024
_AHEAD = 8
_MOST_PREFETCHED = 2048  # bytes of a record

AGAIN = -2
"""The turn by which the rules ask to be stepped again with no move, once the log is read."""


@compiled
def _status(turn: int, log: Log) -> int:
    status = turn << FLAG_BITS
    if log.paid:
        status |= PAID
    if log.count > WORDS_PER_STEP:
        status |= LOG_FILLING
    return status


@compiled
def first_illegal(masks: Mask, actions: Array) -> int:
    """The first row whose action is not in its mask, or -1."""
    for game in range(len(actions)):
        if not 0 <= actions[game] < masks.shape[1] or not masks[game, actions[game]]:
            return game
    return -1


class Kernels:
    """One game's entry points. Each is compiled when it is first called."""

    def __init__(self, rules: ModuleType, view: ModuleType, worlds: Any) -> None:
        # One for each game, or Numba would take a record that extends another for that one.
        @inlined
        def prefetch_whole(state: Any, action: int) -> None:
            memory = as_bytes(state)
            prefetch(memory, min(len(memory), _MOST_PREFETCHED))

        prefetch_step = getattr(rules, "prefetch_step", prefetch_whole)

        @compiled
        def step(record: Array, log_bytes: Array, mask: Mask, action: int, amount: int) -> int:
            state, log = view_as(rules.STATE, record), view_as(Log, log_bytes)
            if action == _DEAL:
                seed_stream(state.rng, np.uint64(amount))
                rules.start(state, log)
            else:
                if state.turn != AGAIN:
                    clear_rewards(log)
                rules.step(state, log, action, amount)
            rules.legal(state, max(state.turn, 0), mask)
            return _status(state.turn, log)

        def start(record: Array, log_bytes: Array, mask: Mask, seed: int) -> int:
            """Deal. As part of `step`, the rules that both reach are optimised only once."""
            return step(record, log_bytes, mask, _DEAL, seed - 2**64 if seed >= 2**63 else seed)

        @compiled
        def legal(record: Array, seat: int, mask: Mask) -> None:
            rules.legal(view_as(rules.STATE, record), seat, mask)

        @compiled
        def observe(record: Array, seat: int, out: Array) -> None:
            view.observe(view_as(rules.STATE, record), seat, flat(out))

        @compiled
        def make_move(state: Any, log: Log, action: int, amount: int) -> None:
            """Step until a seat is on turn, or the game is over."""
            while True:
                rules.step(state, log, action, amount)
                if state.turn != AGAIN:
                    return

        @long_running
        def start_some(
            records: Array,
            log_bytes: Array,
            blank: Array,
            games: Array,
            seeds: Array,
            opening_rewards: Array,
        ) -> bool:
            """True if some deal asks to be stepped again."""
            log, unsettled = view_as(Log, log_bytes), False
            for game in games:
                state = view_as(rules.STATE, records[game])
                copy_record(state, blank)
                clear_rewards(log)
                seed_stream(state.rng, seeds[game])
                rules.start(state, log)
                unsettled |= state.turn == AGAIN
                for seat in range(opening_rewards.shape[1]):
                    opening_rewards[game, seat] = log.rewards[seat]
            return unsettled

        @compiled
        def settle_deals(records: Array, log_bytes: Array, opening_rewards: Array) -> None:
            log = view_as(Log, log_bytes)
            for game in range(len(records)):
                state = view_as(rules.STATE, records[game])
                if state.turn == AGAIN:
                    clear_rewards(log)
                    make_move(state, log, 0, NO_AMOUNT)
                    for seat in range(opening_rewards.shape[1]):
                        opening_rewards[game, seat] += log.rewards[seat]

        @inlined
        def show(state: Any, game: int, seats: Array, views: Array, masks: Mask) -> None:
            seat = seats[game] = max(state.turn, 0)
            view.observe(state, seat, flat(views[game]))
            rules.legal(state, seat, masks[game])
            if state.turn == OVER:
                masks[game, 0] = 1

        @long_running
        def step_some(
            records: Array,
            log_bytes: Array,
            moves: Array,
            opening_rewards: Array,
            games: Array,
            actions: Array,
            rewards: Array,
            done: Array,
            seats: Array,
            views: Array,
            masks: Mask,
            copied_masks: Mask,
        ) -> None:
            """Move and show each game while it is in the cache. With no actions, only show it."""
            log = view_as(Log, log_bytes)
            for row in range(len(games)):
                game = games[row]
                state = view_as(rules.STATE, records[game])
                if len(actions) > _FITS_CACHE and game + 2 * _AHEAD < len(actions):
                    later = game + _AHEAD
                    prefetch(records[later + _AHEAD], 1)
                    prefetch_step(view_as(rules.STATE, records[later]), actions[later])
                    prefetch(views[later], views[later].size * views.itemsize)
                    prefetch(masks[later], masks.shape[1])
                    prefetch(copied_masks[later], masks.shape[1])
                if len(actions):
                    clear_rewards(log)
                    if state.turn != OVER:
                        make_move(state, log, actions[game], NO_AMOUNT)
                    for seat in range(rewards.shape[1]):
                        rewards[game, seat] = log.rewards[seat]
                    if moves[game] == 0:
                        for seat in range(rewards.shape[1]):
                            rewards[game, seat] += opening_rewards[game, seat]
                    moves[game] += 1
                    done[game] = state.turn == OVER
                    if done[game]:
                        continue
                show(state, game, seats, views, masks)
                copy_record(copied_masks[game], masks[game])

        @compiled
        def advance(
            records: Array,
            log_bytes: Array,
            moves: Array,
            games: Array,
            actions: Array,
            amounts: Array,
            seats: Array,
            earned: Array,
            turns: Array,
            views: Array,
            masks: Mask,
            waiting: Array,
        ) -> int:
            """Gives how many games it has listed in `waiting`."""
            log, count = view_as(Log, log_bytes), 0
            for row in range(len(games)):
                game = games[row]
                state = view_as(rules.STATE, records[game])
                if actions[row] != NO_MOVE:
                    clear_rewards(log)
                    make_move(state, log, actions[row], amounts[row])
                    earned[game] += log.rewards[seats[game]]
                    moves[game] += 1
                turns[game] = state.turn
                shown = seats[game] if state.turn == OVER else turns[game]
                view.observe(state, shown, flat(views[game]))
                rules.legal(state, shown, masks[game])
                if shown != seats[game]:
                    waiting[count] = game
                    count += 1
            return count

        @compiled
        def redraw_some(
            records: Array, source: Array, games: Array, seeds: Array, seat: int
        ) -> None:
            for game in games:
                state = view_as(rules.STATE, records[game])
                copy_record(state, source)
                seed_stream(state.rng, seeds[game])
                worlds.redraw(state, seat)

        self.redraw_some = redraw_some
        self.start, self.step, self.legal, self.observe = start, step, legal, observe
        self.make_move, self.advance = make_move, advance
        self.start_some, self.settle_deals = start_some, settle_deals
        self.step_some = step_some


kernels_for: Callable[[Any, Any, Any], Kernels] = cache(Kernels)
