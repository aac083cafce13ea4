"""What `bayes` does with its posterior."""

import numpy as np

from llm_envs.baselines.social.inference import best
from llm_envs.baselines.werewolf.loyal import first_action, is_reported, is_suggested, may_denounce
from llm_envs.baselines.werewolf.posterior import Posterior, infer
from llm_envs.core.jit import Record, compiled
from llm_envs.core.types import Array, Mask, Stream
from llm_envs.games.social.table import NONE, gather, living
from llm_envs.games.social.talk import ACCUSE, PASS, remark_action
from llm_envs.games.werewolf.layout import DOCTOR, REPORT, SEER, SLEEP, VIEW, WEREWOLF, Phase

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
    values = np.empty(seen.players)
    for seat in range(seen.players):
        value = posterior.werewolf[seat]
        if seen.role == WEREWOLF:
            value = 0.1 * posterior.seer[seat] + is_reported(seen, seat, seen.day) - 10 * value
        for speaker in range(seen.players):
            value += _SECONDED * (seen.alive[speaker] and seen.stances[speaker, seat] == ACCUSE)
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
    if seen.role == SEER:
        for seat in range(seen.players):
            if seen.known_werewolf[seat] == 1 and may_denounce(seen, mask, seat):
                return REPORT + 2 * seat + 1
        for seat in range(seen.players):
            cleared = seen.known_werewolf[seat] == 0 and seat != me and seen.alive[seat]
            if cleared and seen.reports[me, seat] == NONE:
                return REPORT + 2 * seat
    elif seen.role == WEREWOLF:
        # One false seer is enough, unless it is its own neck that is at stake.
        posing = gather(seen.role_claims, SEER) & gather(seen.known_werewolf, 1) & living(seen)
        its_part = posing & ~(1 << me) == 0 or is_reported(seen, me, seen.day)
        if its_part and may_denounce(seen, mask, target):
            return REPORT + 2 * target + 1
    return PASS if seen.stances[me, target] == ACCUSE else remark_action(ACCUSE, target)
