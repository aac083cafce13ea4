"""How `loyal` chooses."""

import numpy as np

from llm_envs.baselines.social.inference import best
from llm_envs.core.jit import Record, compiled
from llm_envs.core.rng import pick
from llm_envs.core.types import Array, Mask, Stream
from llm_envs.games.social.table import NONE, gather
from llm_envs.games.social.talk import PASS
from llm_envs.games.werewolf.layout import (
    REPORT,
    SEER,
    SLEEP,
    SUGGEST,
    VIEW,
    VOTE,
    WEREWOLF,
    Phase,
    night_action,
)


@compiled
def choose(view: Array, mask: Mask, stream: Stream) -> int:
    seen, action = view.view(VIEW)[0], pick(stream, mask)
    if action < 0 or action == SLEEP:
        return action
    me, values = seen.seat, np.zeros(seen.players)
    if seen.phase == Phase.DISCUSSION:
        for seat in range(seen.players):
            found = seen.role == SEER and seen.known_werewolf[seat] == 1
            exposed_by = seen.role == WEREWOLF and seen.reports[seat, me] == 1
            if (found or exposed_by) and may_denounce(seen, mask, seat):
                return REPORT + 2 * seat + 1
        return PASS
    for seat in range(seen.players):
        known = seen.known_werewolf[seat]
        if seen.phase == Phase.VOTE:
            values[seat] = is_reported(seen, seat, seen.day)
            if seen.role == WEREWOLF:
                values[seat] -= 2 * known
            elif known != NONE:
                values[seat] += 2 if known else -2
        elif seen.role == SEER:
            values[seat] = known == NONE
        else:
            values[seat] = (seen.role_claims[seat] == SEER) + 2 * is_suggested(seen, seat)
    first = first_action(seen)
    return first + best(stream, values, mask[first:])


@compiled
def first_action(seen: Record) -> int:
    """Of those that choose a seat in this phase."""
    if seen.phase == Phase.NIGHT:
        return night_action(seen.role)
    return VOTE if seen.phase == Phase.VOTE else SUGGEST


@compiled
def may_denounce(seen: Record, mask: Mask, seat: int) -> bool:
    """Whether a report that the seat is a werewolf would be news, and of use."""
    is_news = seen.reports[seen.seat, seat] != 1
    return bool(mask[REPORT + 2 * seat + 1] and seen.alive[seat] and is_news)


@compiled
def is_reported(seen: Record, seat: int, day: int) -> bool:
    """Whether anybody had, by that day's vote, reported the seat to be a werewolf."""
    for speaker in range(seen.players):
        if seen.reports[speaker, seat] == 1 and seen.report_days[speaker, seat] <= day:
            return True
    return False


@compiled
def is_suggested(seen: Record, seat: int) -> bool:
    """Whether another werewolf has suggested the seat tonight."""
    backers = gather(seen.suggestions, seat)
    return bool(backers & ~(1 << seen.seat))
