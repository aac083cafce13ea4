"""What `bayes` does with its posterior."""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.social.inference import best, memberships
from llm_envs.baselines.werewolf.loyal import (
    first_action,
    is_reported,
    is_suggested,
    may_denounce,
    report,
    suspects,
)
from llm_envs.baselines.werewolf.posterior import infer, seer_chances
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, pick, uniform
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array, Mask
from llm_envs.games.social.table import NONE, living, seats_with
from llm_envs.games.social.talk import ACCUSE, PASS, VOUCH, remark_action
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

# A doctor protects itself, unless another is a seer with more than this chance.
_SELF_CARE = 0.3
# Below the value of any other suspect, and above that of a seat that cannot be accused.
_LAST_RESORT = -100.0


class Habits(NamedTuple):
    talk: bool
    """Whether the game has any. Without it, a seer's silence means nothing."""
    seconded: float = 0.01
    """What a remark adds to a suspect's claim on its vote, or takes. A split village loses."""
    bluffs: float = 0.0
    """The chance that a werewolf poses as a seer before that could win the game."""
    betrays: float = 1.0
    """The chance that a werewolf goes with the crowd against another."""
    probes: float = 2 / 3
    """The chance that it accuses its second suspect, so that its vote cannot simply be copied."""
    slips: float = 0.0
    """In play-outs, the chance that a move is made at random."""
    guesses: bool = False
    """Whether it chooses at random by night."""


def habits_for(talk: bool) -> tuple[Habits, ...]:
    """Of the styles BAYES, CARELESS and LOOSE."""
    careless = Habits(talk, 0.15, 0.3, 0.3, 0.0, 0.1, guesses=True)
    return Habits(talk), careless, Habits(talk, slips=0.2)


@compiled
def suspicions(view: Array, habits: Habits) -> Array:
    seen = view_as(View, view)
    posterior = infer(seen, habits.talk)
    return memberships(posterior.sets, posterior.chances, seen.players)


@compiled
def choose(view: Array, mask: Mask, habits: Habits, stream: Stream) -> int:
    if mask[SLEEP]:
        return SLEEP
    seen = view_as(View, view)
    if seen.phase == Phase.CONFERENCE or seen.phase == Phase.NIGHT:
        if habits.guesses:
            return pick(stream, mask)
        values = _targets_by_night(seen, habits)
    elif seen.phase != Phase.VOTE and report(seen, mask) != PASS:
        return report(seen, mask)
    else:
        values = _targets_by_day(view, habits, uniform(stream) < habits.betrays)
        if seen.phase != Phase.VOTE:
            return _speech(seen, mask, values, habits, stream)
    first = first_action(seen)
    return first + best(stream, values, mask[first:])


@compiled
def _targets_by_day(view: Array, habits: Habits, betrays: bool) -> Array:
    seen = view_as(View, view)
    # A werewolf goes with the crowd.
    values = suspects(seen) if seen.role == WEREWOLF else suspicions(view, habits)
    for seat in range(seen.players):
        backing = 0
        for speaker in range(seen.players):
            # An accusation counts only while it is the speaker's latest remark.
            accuses = seen.remarks[speaker] == remark_action(ACCUSE, seat)
            backing += seen.alive[speaker] * (int(accuses) - (seen.stances[speaker, seat] == VOUCH))
        values[seat] += habits.seconded * backing
        if betrays and seen.role == WEREWOLF and 2 * backing >= count_seats(living(seen)):
            values[seat] = np.inf
        if seen.phase == Phase.VOTE:  # Of equal suspects, everybody takes the same one.
            values[seat] -= 1e-6 * ((seat - seen.first_speaker) % seen.players)
        if not seen.alive[seat] or seat == seen.seat:
            values[seat] = -np.inf
    return values


@compiled
def _targets_by_night(seen: View, habits: Habits) -> Array:
    posterior = infer(seen, habits.talk)
    if seen.role == SEER:
        values = memberships(posterior.sets, posterior.chances, seen.players)
    else:
        values = seer_chances(posterior)
    for seat in range(seen.players):
        if seen.role == SEER:
            values[seat] -= 2 * (seen.known_werewolf[seat] != NONE)
        elif seen.role == DOCTOR:
            values[seat] = _SELF_CARE if seat == seen.seat else values[seat]
        else:
            # A seer in the open is the doctor's first care, and a suspect is the pack's best cover.
            is_guarded = seen.role_claims[seat] == SEER and seen.cast[DOCTOR] > 0 and seen.day < 2
            was_saved = seats_with(seen.targets, seat) != 0
            shunned = is_guarded or was_saved or is_reported(seen, seat, seen.day)
            values[seat] += 4 * is_suggested(seen, seat) - shunned
    return values


@compiled
def _speech(seen: View, mask: Mask, values: Array, habits: Habits, stream: Stream) -> int:
    target, bluffs = best(stream, values, seen.alive), uniform(stream) < habits.bluffs
    if seen.role == WEREWOLF:
        # A false seer is found out in time, so it waits until one wrong vote wins the game.
        # Beside a seer who has spoken first, it would only show the village where to look.
        alive = living(seen)
        pack = seats_with(seen.known_werewolf, 1) & alive
        decisive = werewolves_win(count_seats(pack), count_seats(alive) - 2)
        is_first = seats_with(seen.role_claims, SEER) & ~(1 << seen.seat) == 0
        if (decisive or bluffs) and is_first and may_denounce(seen, mask, target):
            return REPORT + 2 * target + 1
    if uniform(stream) < habits.probes:
        values[target] = _LAST_RESORT
        target = best(stream, values, seen.alive)
    return remark_action(ACCUSE, target)
