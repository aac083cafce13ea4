"""How `loyal` chooses."""

import numpy as np

from llm_envs.baselines.social.inference import best
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, pick
from llm_envs.core.types import Array, Mask
from llm_envs.games.social.table import NONE, seats_with
from llm_envs.games.social.talk import ACCUSE, PASS, remark_action
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import (
    REPORT,
    SEER,
    SLEEP,
    SUGGEST,
    VOTE,
    WEREWOLF,
    Phase,
    night_action,
)


@compiled
def choose(view: Array, mask: Mask, stream: Stream) -> int:
    seen, action = view_as(View, view), pick(stream, mask)
    if action < 0 or action == SLEEP:
        return action
    if mask[PASS] and seen.phase != Phase.CONFERENCE:
        return _speech(seen, mask, stream)
    first = first_action(seen)
    values = suspects(seen) if seen.phase == Phase.VOTE else _targets_by_night(seen)
    return first + best(stream, values, mask[first:])


@compiled
def _speech(seen: View, mask: Mask, stream: Stream) -> int:
    if report(seen, mask) != PASS:
        return report(seen, mask)
    return accusation(seen, best(stream, suspects(seen), seen.alive))


@compiled
def suspects(seen: View) -> Array:
    """What it knows comes first, then reports, then the number of accusers."""
    values = np.empty(seen.players)
    for seat in range(seen.players):
        cleared = False
        for speaker in range(seen.players):
            cleared |= seen.reports[speaker, seat] == 0
        values[seat] = 2 * is_reported(seen, seat, seen.day) - cleared + accusers(seen, seat) / 20
        known = seen.known_werewolf[seat]
        if seat == seen.seat or known == (seen.role == WEREWOLF):
            values[seat] -= 10
        elif known == 1:
            values[seat] += 10
    return values


@compiled
def _targets_by_night(seen: View) -> Array:
    values = np.empty(seen.players)
    for seat in range(seen.players):
        if seen.role == SEER:
            values[seat] = seen.known_werewolf[seat] == NONE
        else:
            values[seat] = (seen.role_claims[seat] == SEER) + 2 * is_suggested(seen, seat)
    return values


@compiled
def report(seen: View, mask: Mask) -> int:
    """A seer's news of the living, werewolves first; a werewolf's answer to a report; or PASS."""
    me, action = seen.seat, PASS
    for seat in range(seen.players):
        found = seen.role == SEER and seen.known_werewolf[seat] == 1
        exposed = seen.role == WEREWOLF and seen.reports[seat, me] == 1
        if (found or exposed) and may_denounce(seen, mask, seat):
            return REPORT + 2 * seat + 1
        cleared = seen.role == SEER and seen.known_werewolf[seat] == 0 and seat != me
        if cleared and seen.alive[seat] and seen.reports[me, seat] == NONE:
            action = REPORT + 2 * seat
    return action


@compiled
def accusation(seen: View, seat: int) -> int:
    return PASS if seen.stances[seen.seat, seat] == ACCUSE else remark_action(ACCUSE, seat)


@compiled
def accusers(seen: View, seat: int) -> int:
    """How many of the living."""
    count = 0
    for speaker in range(seen.players):
        count += seen.alive[speaker] and seen.stances[speaker, seat] == ACCUSE
    return count


@compiled
def first_action(seen: View) -> int:
    """Of those that choose a seat in this phase."""
    if seen.phase == Phase.NIGHT:
        return night_action(seen.role)
    return VOTE if seen.phase == Phase.VOTE else SUGGEST


@compiled
def may_denounce(seen: View, mask: Mask, seat: int) -> bool:
    """Whether a report that the seat is a werewolf would be news, and of use."""
    is_news = seen.reports[seen.seat, seat] != 1
    return bool(mask[REPORT + 2 * seat + 1] and seen.alive[seat] and is_news)


@compiled
def is_reported(seen: View, seat: int, day: int) -> bool:
    """Whether anybody had, by that day's vote, reported the seat to be a werewolf."""
    for speaker in range(seen.players):
        if seen.reports[speaker, seat] == 1 and seen.report_days[speaker, seat] <= day:
            return True
    return False


@compiled
def is_suggested(seen: View, seat: int) -> bool:
    """Whether another werewolf has suggested the seat tonight."""
    backers = seats_with(seen.suggestions, seat)
    return bool(backers & ~(1 << seen.seat))
