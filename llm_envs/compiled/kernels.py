"""The compiled loops around a game's rules, for one game and for a batch.

A rules module provides:

- `STATE`, a record dtype with the fields `rng` (one uint64) and `turn`, and `Kind`, an IntEnum of
  its events;
- `start(state, log)`, which deals into a record that holds the options and the set-up;
- `step(state, log, action, amount)`, for a legal move;
- `legal(state, seat, mask)`, which writes the whole mask.

A view module provides `observe(state, seat, view)`, which writes the whole flattened view.

Records cross from Python as bytes, which Numba accepts several times as fast as a record.
"""

from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from llm_envs.compiled.jit import Function, Record, compiled, copy_bytes
from llm_envs.compiled.log import LOG, MAX_EVENTS_PER_STEP, clear_rewards
from llm_envs.compiled.rng import seed_stream
from llm_envs.core.game import NO_AMOUNT, OVER
from llm_envs.core.types import Array, Mask

# One integer reports a step: the next turn, shifted past these flags.
PAID = 1
LOG_FILLING = 2
FLAG_BITS = 2

# A turn with which the rules ask to be stepped again without a move, once the log has been read.
AGAIN = -2


@compiled
def _status(state: Record, log: Record) -> int:
    filling = log.count > MAX_EVENTS_PER_STEP
    return int((state.turn << FLAG_BITS) | (PAID * log.paid) | (LOG_FILLING * filling))


class Kernels:
    """Numba caches a closure over modules, where it cannot cache one over functions."""

    def __init__(self, rules: ModuleType, view: ModuleType) -> None:
        def specialised(function: Function) -> Function:
            function.__qualname__ = f"{rules.__name__}.{function.__name__}"
            return compiled(function)

        @specialised
        def start(record: Array, log_bytes: Array, mask: Mask, seed: np.uint64) -> int:
            state, log = record.view(rules.STATE)[0], log_bytes.view(LOG)[0]
            seed_stream(state.rng, seed)
            rules.start(state, log)
            rules.legal(state, max(state.turn, 0), mask)
            return _status(state, log)

        @specialised
        def step(record: Array, log_bytes: Array, mask: Mask, action: int, amount: int) -> int:
            state, log = record.view(rules.STATE)[0], log_bytes.view(LOG)[0]
            if state.turn != AGAIN:
                clear_rewards(log)
            rules.step(state, log, action, amount)
            rules.legal(state, max(state.turn, 0), mask)
            return _status(state, log)

        @specialised
        def legal(record: Array, seat: int, mask: Mask) -> None:
            rules.legal(record.view(rules.STATE)[0], seat, mask)

        @specialised
        def observe(record: Array, seat: int, out: Array) -> None:
            view.observe(record.view(rules.STATE)[0], seat, out.reshape(-1))

        @specialised
        def step_all(
            records: Array, log_bytes: Array, actions: Array, rewards: Array, done: Array
        ) -> None:
            states, log = records.reshape(-1).view(rules.STATE), log_bytes.view(LOG)[0]
            for game in range(len(states)):
                clear_rewards(log)
                while True:
                    log.count = 0
                    rules.step(states[game], log, actions[game], np.int64(NO_AMOUNT))
                    if states[game].turn != AGAIN:
                        break
                done[game] = states[game].turn == OVER
                for seat in range(rewards.shape[1]):
                    rewards[game, seat] = log.rewards[seat]

        @specialised
        def start_some(
            records: Array, log_bytes: Array, blank: Array, games: Array, seeds: Array
        ) -> None:
            states, log = records.reshape(-1).view(rules.STATE), log_bytes.view(LOG)[0]
            for game in games:
                copy_bytes(records[game], blank, len(blank))
                log.count = 0
                seed_stream(states[game].rng, seeds[game])
                rules.start(states[game], log)

        @specialised
        def observe_all(records: Array, seats: Array, views: Array, masks: Mask) -> None:
            states, flat = records.reshape(-1).view(rules.STATE), views.reshape(len(seats), -1)
            for game in range(len(states)):
                seat = np.int64(states[game].turn)
                seats[game] = seat
                view.observe(states[game], seat, flat[game])
                rules.legal(states[game], seat, masks[game])

        @specialised
        def advance(
            records: Array,
            log_bytes: Array,
            games: Array,
            actions: Array,
            amounts: Array,
            seats: Array,
            earned: Array,
            turns: Array,
            views: Array,
            masks: Mask,
        ) -> Array:
            states, log = records.reshape(-1).view(rules.STATE), log_bytes.view(LOG)[0]
            flat, waiting, count = views.reshape(len(seats), -1), np.empty_like(games), 0
            for row, game in enumerate(games):
                clear_rewards(log)
                moving = actions[row] >= 0
                while moving:
                    log.count = 0
                    rules.step(states[game], log, actions[row], amounts[row])
                    moving = states[game].turn == AGAIN
                earned[game] += log.rewards[seats[game]]
                turns[game] = states[game].turn
                shown = seats[game] if turns[game] == OVER else turns[game]
                view.observe(states[game], shown, flat[game])
                rules.legal(states[game], shown, masks[game])
                waiting[count] = game
                count += shown != seats[game]
            return waiting[:count]

        self.advance = advance
        self.start, self.step, self.legal, self.observe = start, step, legal, observe
        self.step_all, self.start_some, self.observe_all = step_all, start_some, observe_all


kernels_for: Callable[[Any, Any], Kernels] = cache(Kernels)
