"""What `bayes` does with its posterior."""

import numpy as np

from llm_envs.baselines.secret_hitler.habits import (
    BLUNT,
    CUNNING,
    grants_veto,
    habitual,
    wants_veto,
)
from llm_envs.baselines.secret_hitler.heuristics import (
    IS_HITLER,
    ON_TEAM,
    Weights,
    chancellor_risk,
    election_start,
    knows_the_wish,
    lone_vote_margin,
    vote_margin,
    wished_nominees,
    wished_vote,
)
from llm_envs.baselines.secret_hitler.posterior import Hypotheses, Posterior, infer, team_mask
from llm_envs.baselines.social.inference import best, sample, surest_remark
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, uniform
from llm_envs.core.types import Array, Mask
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import LIBERAL, Phase, knows_team

# Below this chance of a careful table, it stops coordinating and pretending.
_WATCHED = 0.4


@compiled
def suspicions(view: Array, space: Hypotheses, weights: Weights) -> Array:
    on_team: Array = infer(view_as(View, view), space, weights).suspicions[ON_TEAM]
    return on_team


@compiled
def choose(view: Array, mask: Mask, space: Hypotheses, weights: Weights, stream: Stream) -> int:
    seen = view_as(View, view)
    phase, role, passed = seen.phase, seen.roles[seen.seat], seen.passed[seen.election]
    if phase == Phase.VETO:
        return state.ANSWER_VETO + grants_veto(role, passed)
    if mask[state.VETO] and wants_veto(role, passed):
        return state.VETO
    action = habitual(seen, BLUNT, stream) if role == LIBERAL else -1
    if action >= 0:
        return action

    posterior = infer(seen, space, weights)
    openly = posterior.careful_table < _WATCHED
    action = habitual(seen, BLUNT if openly else CUNNING, stream)
    if action >= 0:
        return action
    shown = posterior.suspicions if role == LIBERAL else posterior.cover
    if phase == Phase.DISCUSSION:
        return surest_remark(seen, seen.seat, mask, shown[ON_TEAM], stream)
    if phase == Phase.VOTE:
        return state.VOTE + _vote(seen, space, posterior, shown, openly, weights, stream)
    if phase == Phase.NOMINATION:
        values = _nominees(seen, space, posterior, shown, openly, weights, stream)
        first = state.NOMINATE
    else:
        first, values = _power_action(phase), np.empty(seen.players)
        for seat in range(seen.players):
            values[seat] = _target_value(phase, role, seat, shown, posterior.suspicions)
    return first + best(stream, values, mask[first:])


@compiled
def _power_action(phase: int) -> int:
    """The first action of the power that is used in this phase."""
    if phase == Phase.INVESTIGATION:
        return state.INVESTIGATE
    return state.SPECIAL_ELECTION if phase == Phase.SPECIAL_ELECTION else state.EXECUTE


@compiled
def _target_value(phase: int, role: int, seat: int, shown: Array, held: Array) -> float:
    """The worth of using a power on a seat, by the suspicions that it shows and that it holds."""
    looks_fascist: float = shown[ON_TEAM, seat]
    if phase == Phase.INVESTIGATION:
        return -abs(looks_fascist - 0.5)
    if phase == Phase.SPECIAL_ELECTION:
        if role == LIBERAL:
            return -looks_fascist
        # Hitler is of more use as a nominee than as a President.
        return float(2 * held[ON_TEAM, seat] - held[IS_HITLER, seat] - looks_fascist)
    if role == LIBERAL:
        return float(shown[IS_HITLER, seat] + 0.5 * looks_fascist)
    return float(-held[ON_TEAM, seat] - 0.1 * looks_fascist)


@compiled
def _vote(
    seen: View,
    space: Hypotheses,
    posterior: Posterior,
    shown: Array,
    openly: bool,
    weights: Weights,
    stream: Stream,
) -> int:
    at, me, role = election_start(seen, seen.election), seen.seat, seen.roles[seen.seat]
    informed = role != LIBERAL and knows_the_wish(role, me, seen.players, at, seen.chancellor)
    if informed:
        roles = space.roles[sample(stream, posterior.weights)]
        wish, often = wished_vote(roles[at.president], roles[seen.chancellor], at, weights)
        if openly or uniform(stream) < often:
            return wish
    elif openly:
        helps_liberals = lone_vote_margin(posterior.suspicions, at, seen.chancellor, weights) > 0
        return int(helps_liberals == (role == LIBERAL))
    return int(vote_margin(shown, at, seen.chancellor, weights) > 0)


@compiled
def _nominees(
    seen: View,
    space: Hypotheses,
    posterior: Posterior,
    shown: Array,
    openly: bool,
    weights: Weights,
    stream: Stream,
) -> Array:
    """A value for each seat."""
    at, role, wished = election_start(seen, seen.election), seen.roles[seen.seat], 0
    if knows_team(role, seen.players):
        index = sample(stream, posterior.weights)
        wished, often = wished_nominees(team_mask(space, index), space.team[index, 0], at, weights)
        if not openly and uniform(stream) >= often:
            wished = 0
    elif openly and role != LIBERAL:
        teammates: Array = posterior.suspicions[ON_TEAM]
        return teammates
    values = np.empty(seen.players)
    for seat in range(seen.players):
        values[seat] = wished >> seat & 1 if wished else -chancellor_risk(shown, at, seat, weights)
    return values
