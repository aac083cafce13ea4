"""What `bayes` does with its posterior."""

import numpy as np

from llm_envs.baselines.avalon.loyal import known_evil
from llm_envs.baselines.avalon.posterior import infer, is_near_best, safety
from llm_envs.baselines.social.inference import best, memberships, surest_remark
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array, Mask
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import (
    ASSASSINATE,
    ATTEMPTS,
    CARD,
    GOAL,
    MERLIN,
    PROPOSE,
    TEAMS,
    VOTE,
    Phase,
    fails_needed,
    is_evil,
)
from llm_envs.games.social.table import seats_with

# Below this chance that the other side reads votes, it stops pretending.
_WATCHED = 0.45


@compiled
def suspicions(view: Array) -> Array:
    seen = view_as(View, view)
    posterior = infer(seen)
    return memberships(posterior.sets, posterior.chances, seen.players)


@compiled
def choose(view: Array, mask: Mask, stream: Stream) -> int:
    seen = view_as(View, view)
    me, evil, team = seen.seat, is_evil(seen.role), seats_with(seen.team, 1)
    needed = fails_needed(seen.players, seen.quest)
    if seen.phase == Phase.CONFERENCE:
        return 0
    if seen.phase == Phase.QUEST:
        return CARD + (evil and _fails(seen, team, needed))
    sets, chances, cover, merlin, watched = infer(seen)
    if seen.phase == Phase.ASSASSINATION:
        return ASSASSINATE + best(stream, merlin, mask[ASSASSINATE:])
    has_secret = evil or seen.role == MERLIN
    if seen.phase == Phase.DISCUSSION:
        shown = memberships(sets, cover if has_secret else chances, seen.players)
        return surest_remark(seen, seen.seat, mask, shown, stream)

    openly = not has_secret or watched < _WATCHED or seen.score[1] == GOAL - 1
    if seen.phase == Phase.VOTE:
        if evil and openly:
            return VOTE + (safety(sets, chances, team, needed) < 0.5)
        held = chances if openly else cover
        is_last = seen.rejections == ATTEMPTS - 1
        return VOTE + (is_last or is_near_best(sets, held, team, needed, me, seen.players))
    values = np.zeros(len(mask))
    for action in range(PROPOSE, len(mask)):
        if mask[action]:
            team = TEAMS[seen.players, action - PROPOSE]
            # What looks best to a Servant settles a choice that its own knowledge leaves open.
            looks, truth = safety(sets, cover, team, needed), safety(sets, chances, team, needed)
            gain = -truth if evil else truth
            values[action] = gain + 0.01 * looks if openly else looks + 0.01 * gain
    return best(stream, values, mask)


@compiled
def _fails(seen: View, team: int, needed: int) -> bool:
    """So as to show no more Fails than it takes, they come from the lowest Evil seats."""
    if seen.score[0] == GOAL - 1 or seen.score[1] == GOAL - 1:
        return True
    evil = known_evil(seen) & team
    return count_seats(evil) >= needed and count_seats(evil & ((1 << seen.seat) - 1)) < needed
