"""The posterior over role assignments, from one seat's view.

Who else is at the table is unknown, so that is inferred too.

- Among scripted players, the Liberals are careful, and vote as `bayes` would on the public record,
  or vote at random. The Fascists are blunt like `loyal`, or cunning like `bayes`, which votes as a
  Liberal in its seat would unless the team needs otherwise.
- Among people, votes follow the table's mood, whatever the voter's role.
"""

import math
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.secret_hitler.cards import card_evidence
from llm_envs.baselines.secret_hitler.habits import BLUNT, CUNNING, PERSON
from llm_envs.baselines.secret_hitler.heuristics import (
    IS_HITLER,
    ON_TEAM,
    ElectionStart,
    Weights,
    chancellor_risk,
    election_start,
    knows_the_wish,
    vote_margin,
    wished_nominees,
    wished_vote,
)
from llm_envs.baselines.social.inference import assignments, crowd_evidence, vote_evidence
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import FASCIST, HITLER, LIBERAL, knows_team, roles_for
from llm_envs.games.social.table import NONE

# The share of a team that does not vote like the rest of it.
_EXCEPTIONS = 0.03


class Hypotheses(NamedTuple):
    """A row for each assignment of roles."""

    roles: Array
    team: Array
    """The seats of the Fascist team, Hitler's first."""
    liberals: Array


class Posterior(NamedTuple):
    weights: Array
    """By assignment."""
    suspicions: Array
    cover: Array
    """The suspicions that a Liberal in this seat would draw from the public record."""
    careful_table: float


class _Conduct(NamedTuple):
    """How much likelier the votes and nominations are from each kind of player than by chance."""

    careful: Array
    """By seat."""
    cunning: Array
    """By assignment and member of the team."""
    people: Array
    """One number, for the whole table."""


def hypotheses(players: int) -> Hypotheses:
    roles = assignments(roles_for(players))
    hitler, fascists, liberals = (
        np.nonzero(roles == role)[1].reshape(len(roles), -1) for role in (HITLER, FASCIST, LIBERAL)
    )
    return Hypotheses(roles, np.hstack([hitler, fascists]), np.ascontiguousarray(liberals))


@compiled
def infer(seen: View, space: Hypotheses, weights: Weights) -> Posterior:
    me = seen.seat
    public = card_evidence(seen, space.roles, NONE)
    conduct = _Conduct(np.ones(seen.players), np.ones(space.team.shape), np.ones(1))
    for election in range(seen.election + 1):
        at, nominee = election_start(seen, election), seen.chancellors[election]
        if nominee != NONE:
            covers = _covers(space, _combine(space, public[election], conduct, weights)[0])
            _weigh_nomination(space, covers[at.president], at, nominee, conduct, weights)
        if seen.elected[election] != NONE:
            covers = _covers(space, _combine(space, public[election], conduct, weights)[0])
            _weigh_votes(space, covers, at, nominee, seen.votes[election], conduct, weights)
    cover = _covers(space, _combine(space, public[-1], conduct, weights)[0])[me]

    # One's own conduct is no evidence about the others.
    conduct.careful[me] = 1.0
    for index, member in np.ndindex(space.team.shape):
        if space.team[index, member] == me:
            conduct.cunning[index, member] = 1.0
    private = card_evidence(seen, space.roles, me)[-1]
    chances, careful_table = _combine(space, private, conduct, weights)
    suspicions = np.zeros((2, seen.players))
    for index in range(len(chances)):
        suspicions[IS_HITLER, space.team[index, 0]] += chances[index]
        for member in range(space.team.shape[1]):
            suspicions[ON_TEAM, space.team[index, member]] += chances[index]
    return Posterior(chances, suspicions, cover, careful_table)


@compiled
def _combine(
    space: Hypotheses, cards: Array, conduct: _Conduct, weights: Weights
) -> tuple[Array, float]:
    """The chance of each assignment, and that the Liberals do not vote at random."""
    chances, liberals = np.empty(len(space.roles)), space.liberals
    careful, cunning, people = conduct
    total = careful_total = 1e-300
    for index in range(len(chances)):
        as_careful, as_careless = weights.careful_table, 1 - weights.careful_table
        for member in range(liberals.shape[1]):
            ratio = careful[liberals[index, member]]
            as_careful *= (1 - _EXCEPTIONS) * ratio + _EXCEPTIONS
            as_careless *= _EXCEPTIONS * ratio + 1 - _EXCEPTIONS
        as_cunning = weights.cunning * cards[CUNNING, index]
        as_blunt = (1 - weights.cunning) * cards[BLUNT, index]
        for member in range(cunning.shape[1]):
            as_cunning *= (1 - _EXCEPTIONS) * cunning[index, member] + _EXCEPTIONS
            as_blunt *= _EXCEPTIONS * cunning[index, member] + 1 - _EXCEPTIONS
        scripted = (1 - weights.people) * (as_cunning + as_blunt)
        as_people = weights.people * cards[PERSON, index] * people[0]
        chances[index] = (as_careful + as_careless) * scripted + as_people
        total += chances[index]
        careful_total += as_careful * scripted + as_people
    for index in range(len(chances)):
        chances[index] /= total
    return chances, careful_total / total


@compiled
def _covers(space: Hypotheses, chances: Array) -> Array:
    """For each seat, the suspicions that follow if it is a Liberal."""
    players, team, liberals = space.roles.shape[1], space.team, space.liberals
    covers, totals = np.zeros((players, 2, players)), np.full(players, 1e-300)
    for index in range(len(chances)):
        chance = chances[index]
        if chance:
            for liberal in range(liberals.shape[1]):
                seat = liberals[index, liberal]
                totals[seat] += chance
                covers[seat, IS_HITLER, team[index, 0]] += chance
                for member in range(team.shape[1]):
                    covers[seat, ON_TEAM, team[index, member]] += chance
    for seat, row, other in np.ndindex(covers.shape):
        covers[seat, row, other] /= totals[seat]
    return covers


@compiled
def _weigh_nomination(
    space: Hypotheses,
    cover: Array,
    at: ElectionStart,
    nominee: int,
    conduct: _Conduct,
    weights: Weights,
) -> None:
    careful, cunning, _ = conduct
    players, choices, total = len(careful), count_seats(at.eligible), 0.0
    risk = chancellor_risk(cover, at, nominee, weights)
    for seat in range(players):
        if at.eligible >> seat & 1:
            total += math.exp(
                weights.sharpness * (risk - chancellor_risk(cover, at, seat, weights))
            )
    as_liberal = (1 - weights.slips) * choices / total + weights.slips
    careful[at.president] *= as_liberal
    for index, member in np.ndindex(cunning.shape):
        if space.team[index, member] == at.president:
            ratio = as_liberal
            if knows_team(space.roles[index, at.president], players):
                team = team_mask(space, index)
                wished, often = wished_nominees(team, space.team[index, 0], at, weights)
                as_wished = choices / count_seats(wished) if wished >> nominee & 1 else 0.0
                ratio += often * (as_wished - ratio)
            cunning[index, member] *= ratio


@compiled
def team_mask(space: Hypotheses, index: int) -> int:
    seats = 0
    for member in range(space.team.shape[1]):
        seats |= 1 << space.team[index, member]
    return seats


@compiled
def _weigh_votes(
    space: Hypotheses,
    covers: Array,
    at: ElectionStart,
    nominee: int,
    votes: Array,
    conduct: _Conduct,
    weights: Weights,
) -> None:
    careful, cunning, people = conduct
    players, roles, team = len(careful), space.roles, space.team
    as_liberal = np.ones(players)
    for seat in range(players):
        if votes[seat] != NONE:
            margin = vote_margin(covers[seat], at, nominee, weights)
            ja = (1 - weights.slips) / (
                1 + math.exp(-weights.sharpness * margin)
            ) + weights.slips / 2
            as_liberal[seat] = vote_evidence(ja, votes[seat])
            careful[seat] *= as_liberal[seat]
    people[0] *= crowd_evidence(votes, 1 << at.president | 1 << nominee)
    for index in range(len(roles)):
        wish, often = wished_vote(roles[index, at.president], roles[index, nominee], at, weights)
        often *= 1 - weights.slips
        for member in range(team.shape[1]):
            seat = team[index, member]
            ratio = as_liberal[seat]
            informed = knows_the_wish(roles[index, seat], seat, players, at, nominee)
            if informed and votes[seat] != NONE:
                ratio += often * (vote_evidence(wish, votes[seat]) - ratio)
            cunning[index, member] *= ratio
