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
from llm_envs.compiled.jit import Record, compiled
from llm_envs.core.types import Array, Mask, Stream
from llm_envs.games.social.table import NONE, count_bits, gather, living
from llm_envs.games.social.talk import PASS
from llm_envs.games.werewolf.layout import (
    DOCTOR,
    REPORT,
    SEER,
    SLEEP,
    VIEW,
    WEREWOLF,
    Phase,
    werewolves_win,
)

# What one accusation adds to a suspect's claim on its vote. A split village loses to the pack.
_SECONDED = 0.04


@compiled
def suspicions(view: Array, talk: bool) -> Array:
    return infer(view.view(VIEW)[0], talk).werewolf


@compiled
def choose(view: Array, mask: Mask, talk: bool, stream: Stream) -> int:
    if mask[SLEEP]:
        return SLEEP
    seen = view.view(VIEW)[0]
    posterior = infer(seen, talk)
    if seen.phase == Phase.DISCUSSION:
        return _speech(seen, mask, _targets_by_day(seen, posterior), stream)
    by_day = seen.phase == Phase.VOTE
    values = _targets_by_day(seen, posterior) if by_day else _targets_by_night(seen, posterior)
    first = first_action(seen)
    return first + best(stream, values, mask[first:])


@compiled
def _targets_by_day(seen: Record, posterior: Posterior) -> Array:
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
def _targets_by_night(seen: Record, posterior: Posterior) -> Array:
    values = np.empty(seen.players)
    for seat in range(seen.players):
        claims = seen.role_claims[seat] == SEER
        if seen.role == SEER:
            values[seat] = posterior.werewolf[seat] - 2 * (seen.known_werewolf[seat] != NONE)
        elif seen.role == DOCTOR:
            values[seat] = 0.3 if seat == seen.seat else posterior.seer[seat]
        else:
            # A seer in the open is the doctor's first care, and a suspect is the pack's best cover.
            was_saved = gather(seen.targets, seat) != 0
            shielded = was_saved or (claims and seen.cast[DOCTOR] > 0 and seen.day < 2)
            shunned = shielded or is_reported(seen, seat, seen.day)
            values[seat] = 4 * is_suggested(seen, seat) + posterior.seer[seat] - shunned
    return values


@compiled
def _speech(seen: Record, mask: Mask, targets: Array, stream: Stream) -> int:
    me, target = seen.seat, best(stream, targets, seen.alive)
    if report(seen, mask) != PASS:
        return report(seen, mask)
    if seen.role == WEREWOLF:
        # A false seer is found out in time, so it waits until one wrong vote wins the game.
        # Beside a seer who has spoken first, it would only show the village where to look.
        alive = living(seen)
        pack = gather(seen.known_werewolf, 1) & alive
        decisive = werewolves_win(count_bits(pack), count_bits(alive) - 2)
        is_first = gather(seen.role_claims, SEER) & ~(1 << me) == 0
        if decisive and is_first and may_denounce(seen, mask, target):
            return REPORT + 2 * target + 1
    return accusation(seen, target)
