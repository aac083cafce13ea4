"""How `loyal` chooses."""

import numpy as np

from llm_envs.baselines.social.inference import best
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, pick
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array, Mask
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import (
    ASSASSINATE,
    ATTEMPTS,
    CARD,
    MERLIN,
    PROPOSE,
    TEAMS,
    VOTE,
    Phase,
    is_evil,
)
from llm_envs.games.social.table import seats_with
from llm_envs.games.social.talk import ACCUSE, PASS, remark_action

# More than the blame of any team.
_DAMNING = 100


@compiled
def choose(view: Array, mask: Mask, stream: Stream) -> int:
    seen = view_as(View, view)
    if pick(stream, mask) < 0:
        return -1
    if seen.phase == Phase.CONFERENCE:
        return PASS
    if seen.phase == Phase.QUEST:
        return CARD + is_evil(seen.role)
    blame, evil = blame_before(seen, seen.proposal), known_evil(seen)
    if seen.phase == Phase.VOTE:
        team = seats_with(seen.team, 1)
        if is_evil(seen.role):
            return VOTE + (team & evil != 0)
        content = team & evil == 0 if seen.role == MERLIN else is_content(blame, team, seen.seat)
        return VOTE + (content or seen.rejections == ATTEMPTS - 1)
    values = np.zeros(len(mask))
    if seen.phase == Phase.DISCUSSION:
        values[PASS] = 2.5
        for seat in range(seen.players):
            if seen.stances[seen.seat, seat] != ACCUSE:
                values[remark_action(ACCUSE, seat)] = blame[seat]
    elif seen.phase == Phase.ASSASSINATION:
        for seat in range(seen.players):
            values[ASSASSINATE + seat] = not evil >> seat & 1
    else:
        for action in range(PROPOSE, len(mask)):
            team = TEAMS[seen.players, action - PROPOSE]
            unwanted = count_seats(team & evil & ~(1 << seen.seat)) + (not team >> seen.seat & 1)
            values[action] = -_DAMNING * unwanted - _total(blame, team, seen.seat)
    return best(stream, values, mask)


@compiled
def known_evil(seen: View) -> int:
    """Its own seat too."""
    return int(seats_with(seen.seen_evil, 1) | is_evil(seen.role) << seen.seat)


@compiled
def blame_before(seen: View, proposal: int) -> Array:
    """A point for being on a failed quest, and one for voting wrong on a team that went."""
    blame = np.zeros(seen.players)
    for earlier in range(proposal):
        if seen.approved[earlier] == 1:
            failed = seen.fails[seen.quests[earlier]] > 0
            for seat in range(seen.players):
                blame[seat] += seen.teams[earlier, seat] * failed
                blame[seat] += seen.votes[earlier, seat] == failed
    return blame


@compiled
def is_content(blame: Array, team: int, voter: int) -> bool:
    """Whether a Servant sees nobody left out who has less blame than somebody on the team."""
    worst_in, best_out = 0.0, np.inf
    for seat in range(len(blame)):
        share = 0.0 if seat == voter else blame[seat]
        if team >> seat & 1:
            worst_in = max(worst_in, share)
        else:
            best_out = min(best_out, share)
    return worst_in <= best_out


@compiled
def _total(blame: Array, team: int, leader: int) -> float:
    total = 0.0
    for seat in range(len(blame)):
        total += blame[seat] * (team >> seat & 1) * (seat != leader)
    return total
