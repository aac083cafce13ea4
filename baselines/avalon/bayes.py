"""What `bayes` does with its posterior."""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.avalon.loyal import known_evil
from llm_envs.baselines.avalon.posterior import Posterior, infer, merlin_chances
from llm_envs.baselines.social.inference import (
    best,
    memberships,
    normalise,
    sample,
    surest_remark,
    temper,
)
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, pick, uniform
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array, Mask
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import (
    ASSASSINATE,
    ATTEMPTS,
    CARD,
    CLAIM,
    GOAL,
    MERLIN,
    PROPOSE,
    TEAMS,
    VOTE,
    Phase,
    fails_needed,
    is_evil,
)
from llm_envs.games.social.table import NONE, seats_with
from llm_envs.games.social.talk import ACCUSE, remark_action

# How much likelier the assassin finds a seat to be Merlin when an ally names it.
_ADVICE = 1.3
# The assassin draws its target by this power of the chances. If it always took the likeliest,
# Merlin could make himself safe with one foolish vote.
_SHARPNESS = 3.0


class Habits(NamedTuple):
    """Chances, for each move. Merlin and Evil otherwise do what a Servant in their seat would."""

    open_votes: float = 0.05
    """Merlin or Evil votes by what it knows. Both always do once Evil lacks only one quest."""
    open_teams: float = 0.5
    """Merlin proposes by what he knows."""
    open_remarks: float = 0.1
    """Merlin makes a true remark, or Evil a false one."""
    lies_low: float = 0.5
    """Evil lets the first quest succeed."""
    content: float = 0.85
    """A Servant approves a team with this share of the safety of the one that it would pick."""
    slips: float = 0.0
    """In play-outs, a move is made at random."""
    whims: float = 0.0
    """A vote, a team or a remark is chosen at random, though never so as to lose at once."""
    hunches: float = 0.0
    """No chance, but a spread: each move, every seat's log odds are moved by up to this much."""


IMPULSIVE = Habits(content=0.4, whims=0.15, hunches=2.0)
HABITS = (Habits(), Habits(0.6, 1.0, 0.5, 0.2, 0.5, 0.1), IMPULSIVE)
"""Of the styles BAYES, CARELESS and LOOSE."""


@compiled
def suspicions(view: Array, habits: Habits) -> Array:
    seen = view_as(View, view)
    posterior = infer(seen)
    return memberships(posterior.sets, posterior.chances, seen.players)


@compiled
def choose(view: Array, mask: Mask, habits: Habits, stream: Stream) -> int:
    seen, luck = view_as(View, view), uniform(stream)
    evil, team = is_evil(seen.role), seats_with(seen.team, 1)
    needed = fails_needed(seen.players, seen.quest)
    if seen.phase == Phase.QUEST:
        lies_low = seen.quest == 0 and luck < habits.lies_low
        return CARD + (evil and not lies_low and _fails(seen, team, needed))
    if seen.phase <= Phase.VOTE and habits.whims and uniform(stream) < habits.whims:
        return _whim(seen, mask, stream)
    posterior = infer(seen)
    sets, chances, cover, _ = posterior
    if seen.phase == Phase.ASSASSINATION or seen.phase == Phase.CONFERENCE:
        return _hunt(seen, mask, posterior, stream)
    if habits.hunches:
        _follow_hunches(posterior, seen.players, habits.hunches, stream)
    has_secret = evil or seen.role == MERLIN
    if seen.phase == Phase.DISCUSSION:
        openly = not has_secret or luck < habits.open_remarks
        shown = memberships(sets, chances if openly else cover, seen.players)
        for seat in range(seen.players if evil and openly else 0):
            shown[seat] = 1 - shown[seat]
        return surest_remark(seen, seen.seat, mask, shown, stream)

    openly = not has_secret or seen.score[1] == GOAL - 1
    if seen.phase == Phase.VOTE:
        openly |= luck < habits.open_votes
        if evil and openly:
            return VOTE + (safety(sets, chances, team, needed) < 0.5)
        held = chances if openly else cover
        wanted = habits.content * safety(sets, held, _own_team(seen, sets, held), needed)
        return VOTE + (
            seen.rejections == ATTEMPTS - 1 or safety(sets, held, team, needed) >= wanted
        )
    openly |= not evil and luck < habits.open_teams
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
def _whim(seen: View, mask: Mask, stream: Stream) -> int:
    if seen.phase == Phase.VOTE and seen.rejections == ATTEMPTS - 1:
        return VOTE + 1
    return pick(stream, mask[:CLAIM] if seen.phase == Phase.DISCUSSION else mask)


@compiled
def _follow_hunches(posterior: Posterior, players: int, spread: float, stream: Stream) -> None:
    sets, chances, cover, _ = posterior
    for seat in range(players):
        hunch = np.exp(spread * (2 * uniform(stream) - 1))
        for index in range(len(sets)):
            if sets[index] >> seat & 1:
                chances[index] *= hunch
                cover[index] *= hunch
    normalise(chances)
    normalise(cover)


@inlined
def safety(sets: Array, chances: Array, team: int, needed: int) -> float:
    """The chance that the team has too few Evil players to fail the quest."""
    total = 0.0
    for index in range(len(sets)):
        total += chances[index] * (count_seats(sets[index] & team) < needed)
    return total


@compiled
def _own_team(seen: View, sets: Array, chances: Array) -> int:
    """The seat itself, and those whom it suspects least."""
    shares, team = memberships(sets, chances, seen.players), 1 << seen.seat
    for _ in range(seen.team_size - 1):
        least = NONE
        for seat in range(seen.players):
            if not team >> seat & 1 and (least == NONE or shares[seat] < shares[least]):
                least = seat
        team |= 1 << least
    return team


@compiled
def _hunt(seen: View, mask: Mask, posterior: Posterior, stream: Stream) -> int:
    """Name a likely Merlin, in the conference or in earnest."""
    chances = merlin_chances(posterior)
    if seen.phase == Phase.CONFERENCE:
        first = remark_action(ACCUSE, 0)
        return remark_action(ACCUSE, best(stream, chances, mask[first::2]))
    for ally in range(seen.players):
        for seat in range(seen.players):
            if seen.seen_evil[ally] and seen.remarks[ally] == remark_action(ACCUSE, seat):
                chances[seat] *= _ADVICE
    temper(chances, _SHARPNESS)
    return ASSASSINATE + sample(stream, chances)


@compiled
def _fails(seen: View, team: int, needed: int) -> bool:
    """So as to show no more Fails than it takes, they come from the lowest Evil seats."""
    if seen.score[0] == GOAL - 1 or seen.score[1] == GOAL - 1:
        return True
    evil = known_evil(seen) & team
    return count_seats(evil) >= needed and count_seats(evil & ((1 << seen.seat) - 1)) < needed
