"""One seat's suspicions: the public inference, with the table's remarks and what it alone knows.

Suspicions are two rows: each seat's chance of being on the Fascist team, and of being Hitler.
"""

from typing import Annotated

from llm_envs.baselines.secret_hitler.inference import Inference, party_in
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float64s, Record, Shape
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    BY_SEAT,
    FASCIST,
    LIBERAL,
    MAX_PLAYERS,
    Power,
)
from llm_envs.games.social.table import NONE, seats_with
from llm_envs.games.social.talk import ACCUSE

ON_TEAM, IS_HITLER = 0, 1

# The factor on the odds against a seat that one has caught out, beyond what the public can tell.
_CAUGHT = 10.0


class Posterior(Record):
    odds: Annotated[Float64s, BY_SEAT]  # a factor on each team that has the seat
    ties: Annotated[Float64s, Shape(MAX_PLAYERS, MAX_PLAYERS)]  # and on each that has both seats
    suspicions: Annotated[Float64s, Shape(2, MAX_PLAYERS)]


@compiled
def weigh_remarks(seen: View, remark_odds: float, posterior: Posterior) -> None:
    """Start the factors from the others' latest stances.

    A Liberal is more often right than wrong, and a Fascist the other way about. So an accusation
    counts against its target, and sets the two on opposite sides. A vouch does the reverse.
    """
    odds, ties, inverse = posterior.odds, posterior.ties, 1 / remark_odds
    for seat in range(seen.players):
        odds[seat] = 1.0
        for other in range(seat):
            ties[other, seat] = 1.0
    if remark_odds != 1:
        for speaker in range(seen.players):
            for target in range(seen.players):
                stance = seen.stances[speaker, target]
                if stance != NONE and speaker != seen.seat:
                    against = remark_odds if stance == ACCUSE else inverse
                    apart = inverse if stance == ACCUSE else remark_odds
                    odds[target] *= against * against
                    odds[speaker] *= against
                    ties[min(speaker, target), max(speaker, target)] *= apart * apart * apart


@compiled
def weigh_secrets(seen: View, posterior: Posterior) -> None:
    """Add what the seat's own sessions and investigations have shown it."""
    odds, me = posterior.odds, seen.seat
    for election in range(seen.election + 1):
        passed, claim = seen.passed[election], seen.draw_claims[election]
        if passed == NONE:
            continue
        if seen.presidents[election] != me:
            if claim != NONE and passed == 0 and claim > 0:
                odds[seen.presidents[election]] *= _CAUGHT
            continue
        if passed > 0 and seen.policies[election] == FASCIST:
            odds[seen.chancellors[election]] *= _CAUGHT if claim != NONE else _CAUGHT**2
        if seen.powers[election] == Power.INVESTIGATION and seen.learned[election] != NONE:
            odds[seen.targets[election]] *= 0.0 if seen.learned[election] == LIBERAL else 1e12


@inlined
def weight_without_cards(inference: Inference, posterior: Posterior, team: int) -> float:
    """The likelihood of a team by its votes, its claims after investigations, and the factors."""
    by_votes = inference.careful_odds * inference.votes[team] + inference.split[team] + 1
    weight: float = inference.findings[team] * by_votes
    members = inference.members
    for member in range(inference.size):
        weight *= posterior.odds[members[team, member]]
        for earlier in range(member):
            weight *= posterior.ties[members[team, earlier], members[team, member]]
    return weight


@compiled
def suspect(seen: View, inference: Inference, party: int, posterior: Posterior) -> None:
    """Write the suspicions that follow from the factors, if the seat is a Liberal or Hitler."""
    suspicions, members, total = posterior.suspicions, inference.members, 1e-300
    may_be_hitler = seats_with(seen.not_hitler, 0) if party == LIBERAL else 1 << seen.seat
    for seat in range(seen.players):
        suspicions[ON_TEAM, seat] = suspicions[IS_HITLER, seat] = 0.0
    for team in range(inference.count):
        if party_in(inference.teams[team], seen.seat) == party:
            weight = inference.cards[team] * weight_without_cards(inference, posterior, team)
            chance = weight * count_seats(inference.teams[team] & may_be_hitler)
            for member in range(inference.size):
                suspicions[ON_TEAM, members[team, member]] += chance
                suspicions[IS_HITLER, members[team, member]] += weight
            total += chance
    for seat in range(seen.players):
        suspicions[ON_TEAM, seat] /= total
        suspicions[IS_HITLER, seat] *= (may_be_hitler >> seat & 1) / total


@compiled
def tally(seen: View, team_size: int, suspicions: Array) -> None:
    """Suspicions by rule of thumb, in place of inference: points for and against each seat."""
    points, me = suspicions[ON_TEAM], seen.seat
    for seat in range(seen.players):
        points[seat] = team_size / (seen.players - 1)
        for speaker in range(seen.players):
            if seen.stances[speaker, seat] != NONE and speaker != me:
                points[seat] += 0.03 if seen.stances[speaker, seat] == ACCUSE else -0.03
    for election in range(seen.election + 1):
        president, policy = seen.presidents[election], seen.policies[election]
        if policy != NONE:
            blame = -0.12 if policy == LIBERAL else 0.15
            if policy == FASCIST and seen.draw_claims[election] > 0:  # One of the two lies.
                blame = 1.0 if seen.passed[election] != NONE else 0.3
            points[president] += blame
            points[seen.chancellors[election]] += blame
        if seen.powers[election] == Power.INVESTIGATION and seen.targets[election] != NONE:
            target, claim = seen.targets[election], seen.power_claims[election]
            if president == me and seen.roles[me] == LIBERAL:
                points[target] += 2.0 if seen.learned[election] == FASCIST else -2.0
            elif claim != NONE:
                points[target] += 0.25 if claim == FASCIST else -0.1
                points[president] += (1.0 if target == me else 0.1) if claim == FASCIST else 0.0
    for seat in range(seen.players):
        points[seat] = 0.0 if seat == me else min(max(points[seat], 0.02), 0.98)
        suspicions[IS_HITLER, seat] = 0.0 if seen.not_hitler[seat] else points[seat] / team_size
