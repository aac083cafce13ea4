"""Pieces of a posterior over role assignments."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, pick, uniform
from llm_envs.compiled.seats import lowest_seat
from llm_envs.core.types import Array, Mask
from llm_envs.games.social.table import Table
from llm_envs.games.social.talk import ACCUSE, PASS, VOUCH, remark_action

# How sure a seat must be to accuse or to vouch.
_SURE = 0.75


def assignments(roles: Sequence[int]) -> Array:
    """Every distinct way to seat these roles, a row each."""
    return np.array(list(_orders(Counter(roles))), np.int8)


def _orders(left: Counter[int]) -> Iterator[tuple[int, ...]]:
    if not left:
        yield ()
    for role in left:
        for rest in _orders(left - Counter([role])):
            yield role, *rest


@compiled
def sample(stream: Stream, chances: Array) -> int:
    """An index, by chances that add up to 1."""
    rest, last = uniform(stream), 0
    for index in range(len(chances)):
        if chances[index] > 0:
            rest, last = rest - chances[index], index
            if rest < 0:
                break
    return last


@compiled
def best(stream: Stream, values: Array, allowed: Array) -> int:
    """The allowed index of the highest value. Ties are broken at random."""
    highest = -np.inf
    for index in range(len(values)):
        if allowed[index]:
            highest = max(highest, values[index])
    tied = np.zeros(len(values), np.int8)
    for index in range(len(values)):
        tied[index] = allowed[index] and values[index] >= highest - 1e-9
    return pick(stream, tied)


@compiled
def vote_evidence(chance_of_yes: float, vote: int) -> float:
    """How much likelier a vote is from this voter than from a coin."""
    return 2 * (chance_of_yes if vote else 1 - chance_of_yes)


@compiled
def crowd_evidence(votes: Array, proposed: int) -> float:
    """The same for a whole vote among people, who agree with one another and back themselves.

    A vote is 1, 0, or negative for none. `proposed` has a bit for each seat that is voted on.
    """
    yes, voters, evidence = 0.5, 1.0, 1.0
    for seat, vote in enumerate(votes):
        if vote >= 0 and proposed >> seat & 1:
            evidence *= vote_evidence(0.5 + 0.5 * yes / voters, vote)
        elif vote >= 0:
            evidence *= vote_evidence(yes / voters, vote)
            yes, voters = yes + vote, voters + 1
    return evidence


@compiled
def seat_sets(players: int, size: int) -> Array:
    """Every set of that many seats, as bit masks."""
    count = 1
    for taken in range(size):
        count = count * (players - taken) // (taken + 1)
    sets, found, seats = np.empty(count, np.int64), 0, (1 << size) - 1
    while seats < 1 << players:
        sets[found] = seats
        found += 1
        # The next larger number with as many bits set.
        carried = seats + (seats & -seats)
        seats = (carried ^ seats) >> 2 + lowest_seat(seats) | carried
    return sets


@compiled
def normalise(weights: Array) -> None:
    total = 1e-300
    for index in range(len(weights)):
        total += weights[index]
    for index in range(len(weights)):
        weights[index] /= total


@compiled
def temper(weights: Array, power: float) -> None:
    """Raise weights to a power, and make them add up to 1."""
    for index in range(len(weights)):
        weights[index] **= power
    normalise(weights)


@compiled
def temper_posterior(chances: Array, odds: Array, power: float) -> None:
    """Temper the chances of each set of seats, and within each set the odds of a special role."""
    temper(chances, power)
    for index in range(len(chances)):
        temper(odds[index], power)


@compiled
def memberships(sets: Array, chances: Array, players: int) -> Array:
    """Each seat's chance of being in the set."""
    shares = np.zeros(players)
    for index in range(len(sets)):
        for seat in range(players):
            shares[seat] += chances[index] * (sets[index] >> seat & 1)
    return shares


@compiled
def surest_remark(table: Table, speaker: int, mask: Mask, suspicions: Array, stream: Stream) -> int:
    """The surest remark that the speaker has not yet made, or a pass if none is sure enough."""
    values = np.zeros(remark_action(VOUCH, table.players - 1) + 1)
    values[PASS] = _SURE
    for seat in range(table.players):
        stance = ACCUSE if suspicions[seat] > 0.5 else VOUCH
        if table.stances[speaker, seat] != stance:
            values[remark_action(stance, seat)] = 0.5 + abs(suspicions[seat] - 0.5)
    return best(stream, values, mask)
