"""What `bayes` does with its posterior."""

import numpy as np

from llm_envs.baselines.social.inference import best
from llm_envs.baselines.werewolf.loyal import (
    accusation,
    accusers,
    first_action,
    is_reported,
    is_suggested,
    may_denounce,
    report,
    suspects,
)
from llm_envs.baselines.werewolf.posterior import Posterior, infer
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array, Mask
from llm_envs.games.social.table import NONE, living, seats_with
from llm_envs.games.social.talk import PASS
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import (
    DOCTOR,
    REPORT,
    SEER,
    SLEEP,
    WEREWOLF,
    Phase,
    werewolves_win,
)

# What one accusation adds to a suspect's claim on its vote. A split village loses to the pack.
_SECONDED = 0.04


@compiled
def suspicions(view: Array, talk: bool) -> Array:
    return infer(view_as(View, view), talk).werewolf


@compiled
def choose(view: Array, mask: Mask, talk: bool, stream: Stream) -> int:
    if mask[SLEEP]:
        return SLEEP
    seen = view_as(View, view)
    posterior = infer(seen, talk)
    if mask[PASS] and seen.phase != Phase.CONFERENCE:
        return _speech(seen, mask, _targets_by_day(seen, posterior), stream)
    by_day = seen.phase == Phase.VOTE
    values = _targets_by_day(seen, posterior) if by_day else _targets_by_night(seen, posterior)
    first = first_action(seen)
    return first + best(stream, values, mask[first:])


@compiled
def _targets_by_day(seen: View, posterior: Posterior) -> Array:
    if seen.role == WEREWOLF:
        return suspects(seen)  # It goes with the crowd.
    values = np.empty(seen.players)
    for seat in range(seen.players):
        value = posterior.werewolf[seat] + _SECONDED * accusers(seen, seat)
        # Of equal suspects, everybody takes the same one.
        value -= 1e-6 * ((seat - seen.first_speaker) % seen.players)
        values[seat] = value if seen.alive[seat] and seat != seen.seat else -np.inf
    return values


@compiled
def _targets_by_night(seen: View, posterior: Posterior) -> Array:
    values = np.empty(seen.players)
    for seat in range(seen.players):
        claims = seen.role_claims[seat] == SEER
        if seen.role == SEER:
            values[seat] = posterior.werewolf[seat] - 2 * (seen.known_werewolf[seat] != NONE)
        elif seen.role == DOCTOR:
            values[seat] = 0.3 if seat == seen.seat else posterior.seer[seat]
        else:
            # A seer in the open is the doctor's first care, and a suspect is the pack's best cover.
            was_saved = seats_with(seen.targets, seat) != 0
            shielded = was_saved or (claims and seen.cast[DOCTOR] > 0 and seen.day < 2)
            shunned = shielded or is_reported(seen, seat, seen.day)
            values[seat] = 4 * is_suggested(seen, seat) + posterior.seer[seat] - shunned
    return values


@compiled
def _speech(seen: View, mask: Mask, targets: Array, stream: Stream) -> int:
    me, target = seen.seat, best(stream, targets, seen.alive)
    if report(seen, mask) != PASS:
        return report(seen, mask)
    if seen.role == WEREWOLF:
        # A false seer is found out in time, so it waits until one wrong vote wins the game.
        # Beside a seer who has spoken first, it would only show the village where to look.
        alive = living(seen)
        pack = seats_with(seen.known_werewolf, 1) & alive
        decisive = werewolves_win(count_seats(pack), count_seats(alive) - 2)
        is_first = seats_with(seen.role_claims, SEER) & ~(1 << me) == 0
        if decisive and is_first and may_denounce(seen, mask, target):
            return REPORT + 2 * target + 1
    return accusation(seen, target)
