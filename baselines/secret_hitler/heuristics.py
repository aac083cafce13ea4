"""How `bayes` nominates and votes, given its suspicions.

Suspicions are two rows: each seat's chance of being on the Fascist team, and of being Hitler.
"""

from typing import NamedTuple

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.rules import eligible
from llm_envs.games.secret_hitler.state import (
    CHAOS_AT,
    FASCIST,
    FASCIST_GOAL,
    HITLER,
    HITLER_ZONE,
    LIBERAL,
    LIBERAL_GOAL,
    Power,
    knows_team,
)

ON_TEAM, IS_HITLER = 0, 1


class Weights(NamedTuple):
    """The tuning of `bayes`. Risks are in units of a President who is surely a Fascist."""

    chancellor: float = 0.7
    hitler: float = 2.5
    """Added for a Chancellor whose election would end the game."""
    delay: float = 0.1
    """The cost of each failed election."""
    chaos: float = 1.1
    whim: float = 0.03
    """How often a cunning Fascist follows the team's wish when little hangs on it."""
    sharpness: float = 25.0
    """How surely others expect a Liberal to make the choice that the public record favours."""
    slips: float = 0.06
    careful_table: float = 0.5
    """The prior that the Liberals reason like `bayes`, rather than voting at random."""
    cunning: float = 0.5
    """The prior that the Fascists are cunning, rather than blunt."""
    people: float = 0.3
    """The prior that the table is not scripted at all."""


class ElectionStart(NamedTuple):
    """The position as an election began. Sets of seats are bit masks."""

    president: int
    liberal: int
    fascist: int
    tracker: int
    alive: int
    eligible: int


@compiled
def election_start(seen: View, election: int) -> ElectionStart:
    liberal, fascist, alive = 0, 0, (1 << seen.players) - 1
    for earlier in range(election):
        policy = max(seen.policies[earlier], seen.chaos_policies[earlier])
        liberal, fascist = liberal + (policy == LIBERAL), fascist + (policy == FASCIST)
        if seen.powers[earlier] == Power.EXECUTION:
            alive &= ~(1 << seen.targets[earlier])
    president, tracker = seen.presidents[election], seen.trackers[election]
    return ElectionStart(
        president, liberal, fascist, tracker, alive, eligible(seen, election, alive)
    )


@compiled
def chancellor_risk(suspicions: Array, at: ElectionStart, seat: int, weights: Weights) -> float:
    danger = weights.hitler * suspicions[IS_HITLER, seat] if at.fascist >= HITLER_ZONE else 0.0
    return float(weights.chancellor * suspicions[ON_TEAM, seat] + danger)


@compiled
def vote_margin(suspicions: Array, at: ElectionStart, chancellor: int, weights: Weights) -> float:
    """How much safer this government is for the Liberals than the best that could follow it."""
    risk = suspicions[ON_TEAM, at.president] + chancellor_risk(suspicions, at, chancellor, weights)
    waits = CHAOS_AT - at.tracker
    alternative, president = weights.chaos + weights.delay * waits, at.president
    for wait in range(1, waits):
        president = next_among(at.alive, president)
        # A later nominee is out of the voter's hands, so count on the second best.
        lowest = second = weights.chancellor + weights.hitler
        for seat in range(suspicions.shape[1]):
            if seat != president and at.alive >> seat & 1:
                nominee = chancellor_risk(suspicions, at, seat, weights)
                lowest, second = min(lowest, nominee), min(second, max(lowest, nominee))
        later = suspicions[ON_TEAM, president] + second + weights.delay * wait
        alternative = min(alternative, later)
    return float(alternative - risk)


@compiled
def lone_vote_margin(
    suspicions: Array, at: ElectionStart, chancellor: int, weights: Weights
) -> float:
    """The same where the others vote at random, so that what follows is an average government."""
    risk = suspicions[ON_TEAM, at.president] + chancellor_risk(suspicions, at, chancellor, weights)
    if at.tracker == CHAOS_AT - 1:
        return float(weights.chaos - risk)
    total = 0.0
    for seat in range(suspicions.shape[1]):
        if at.alive >> seat & 1:
            total += suspicions[ON_TEAM, seat] + chancellor_risk(suspicions, at, seat, weights)
    return float(total / count_seats(at.alive) + weights.delay - risk)


@compiled
def wished_vote(
    president_role: int, chancellor_role: int, at: ElectionStart, weights: Weights
) -> tuple[int, float]:
    """The vote that suits the Fascists, and how often a cunning one casts it regardless."""
    friendly = president_role != LIBERAL or chancellor_role != LIBERAL
    wins = chancellor_role == HITLER and at.fascist >= HITLER_ZONE
    match_point = at.fascist == FASCIST_GOAL - 1 if friendly else at.liberal == LIBERAL_GOAL - 1
    return int(friendly), 1.0 if wins or match_point else weights.whim


@compiled
def knows_the_wish(role: int, seat: int, players: int, at: ElectionStart, nominee: int) -> bool:
    """Hitler, without knowing the team, knows only that a government with Hitler in it is good."""
    return knows_team(role, players) or seat == at.president or seat == nominee


@compiled
def wished_nominees(
    team: int, hitler: int, at: ElectionStart, weights: Weights
) -> tuple[int, float]:
    """The nominees that suit the Fascists, and how often a cunning President names one."""
    if at.fascist >= HITLER_ZONE and at.eligible >> hitler & 1:
        return 1 << hitler, 0.5
    return team & at.eligible, weights.whim if team & at.eligible else 0.0
