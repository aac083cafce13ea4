"""Avalon's constants, actions, state and events.

A team is a bit mask of seats. The view is the same size for every table; the actions end with one
for each team that the table's quests can take.
"""

from enum import IntEnum
from itertools import combinations
from typing import Annotated, NamedTuple

import numpy as np

from llm_envs.compiled.events import event
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Bool, Int8, Int8s, Record, Records, Shape
from llm_envs.core.types import Array
from llm_envs.games.social.roles import Cast
from llm_envs.games.social.table import High
from llm_envs.games.social.talk import RoleState, RoleTable, remark_actions

MIN_PLAYERS, MAX_PLAYERS = 5, 10
QUESTS, GOAL = 5, 3
ATTEMPTS = 5
MAX_PROPOSALS = QUESTS * ATTEMPTS
LARGEST_TEAM = 5

# By the number of players.
EVIL_SEATS = {5: 2, 6: 2, 7: 3, 8: 3, 9: 3, 10: 4}
TEAM_SIZES = np.zeros((MAX_PLAYERS + 1, QUESTS), np.int8)
TEAM_SIZES[5:8] = (2, 3, 2, 3, 3), (2, 3, 4, 3, 4), (2, 3, 3, 4, 4)
TEAM_SIZES[8:] = 3, 4, 4, 5, 5

# Evil begins with the Assassin. Without one, the first of the others in play makes the attempt.
ROLE_NAMES = ("merlin", "percival", "servant", "assassin", "minion", "morgana", "mordred", "oberon")
MERLIN, PERCIVAL, SERVANT, ASSASSIN, MINION, MORGANA, MORDRED, OBERON = range(len(ROLE_NAMES))

# Actions follow the remarks. To each is added what its comment names.
CLAIM = remark_actions(MAX_PLAYERS)  # a role
VOTE = CLAIM + len(ROLE_NAMES)  # 1 to approve
CARD = VOTE + 2  # 1 to fail
ASSASSINATE = CARD + 2  # a seat
PROPOSE = ASSASSINATE + MAX_PLAYERS  # an index into `teams_for`


def teams_for(players: int) -> list[int]:
    """Every team that a quest can take, the smallest first."""
    sizes = sorted(set(TEAM_SIZES[players].tolist()))
    teams = (team for size in sizes for team in combinations(range(players), size))
    return [sum(1 << seat for seat in team) for team in teams]


def _team_tables() -> tuple[Array, Array]:
    teams = np.zeros((MAX_PLAYERS + 1, len(teams_for(MAX_PLAYERS))), np.int16)
    firsts = np.zeros((MAX_PLAYERS + 1, LARGEST_TEAM + 2), np.int16)
    for players in EVIL_SEATS:
        listed = teams_for(players)
        teams[players, : len(listed)] = listed
        sizes = [team.bit_count() for team in listed]
        firsts[players] = np.searchsorted(sizes, range(LARGEST_TEAM + 2))
    return teams, firsts


# By the number of players: `teams_for`, and where in it each size begins.
TEAMS, FIRST_OF_SIZE = _team_tables()


class Phase(IntEnum):
    PROPOSAL = 0
    DISCUSSION = 1
    VOTE = 2
    QUEST = 3
    ASSASSINATION = 4
    OVER = 5
    CONFERENCE = 6


class Ending(IntEnum):
    THREE_SUCCESSES = 0
    THREE_FAILS = 1
    FIVE_REJECTIONS = 2
    MERLIN_ASSASSINATED = 3


BY_SEAT, BY_QUEST, BY_PROPOSAL = Shape(MAX_PLAYERS), Shape(QUESTS), Shape(MAX_PROPOSALS)
SEAT, ROLE, FLAG = High(MAX_PLAYERS - 1), High(OBERON), High(1)


class Public(RoleTable):
    """What every seat knows."""

    players: Annotated[Int8, High(MAX_PLAYERS)]
    alive: Annotated[Int8s, BY_SEAT, FLAG]
    remarks: Annotated[Int8s, BY_SEAT, High(CLAIM - 1)]
    stances: Annotated[Int8s, Shape(MAX_PLAYERS, MAX_PLAYERS), FLAG]
    cast: Annotated[Int8s, Shape(len(ROLE_NAMES)), High(MAX_PLAYERS)]
    role_claims: Annotated[Int8s, BY_SEAT, ROLE]
    phase: Annotated[Int8, High(max(Phase))]
    quest: Annotated[Int8, High(QUESTS - 1)]
    proposal: Annotated[Int8, High(MAX_PROPOSALS - 1)]
    rejections: Annotated[Int8, High(ATTEMPTS)]
    team_size: Annotated[Int8, High(LARGEST_TEAM)]
    leader: Annotated[Int8, SEAT]
    team: Annotated[Int8s, BY_SEAT, FLAG]
    score: Annotated[Int8s, Shape(2), High(GOAL)]  # quests that succeeded, and that failed
    fails: Annotated[Int8s, BY_QUEST, High(LARGEST_TEAM)]
    target: Annotated[Int8, SEAT]
    ending: Annotated[Int8, High(max(Ending))]
    quests: Annotated[Int8s, BY_PROPOSAL, High(QUESTS - 1)]
    leaders: Annotated[Int8s, BY_PROPOSAL, SEAT]
    teams: Annotated[Int8s, Shape(MAX_PROPOSALS, MAX_PLAYERS), FLAG]
    votes: Annotated[Int8s, Shape(MAX_PROPOSALS, MAX_PLAYERS), FLAG]
    approved: Annotated[Int8s, BY_PROPOSAL, FLAG]


class Secrets(Record):
    """What one seat alone knows."""

    seat: Annotated[Int8, SEAT]
    role: Annotated[Int8, ROLE]
    is_assassin: Annotated[Int8, FLAG]
    seen_evil: Annotated[Int8s, BY_SEAT, FLAG]
    seen_merlin: Annotated[Int8s, BY_SEAT, FLAG]
    cards: Annotated[Int8s, BY_QUEST, FLAG]  # 1 for Fail


class AvalonState(RoleState, Public):
    secrets: Annotated[Records[Secrets], BY_SEAT]
    assassin: Int8
    conference: Bool


# Public events. A `Claim` is always of a role, and has a quest as its time.


@event("mission")
class QuestTerms(NamedTuple):
    """What a quest takes. All five are announced before play."""

    quest: int
    team_size: int
    fails_needed: int


@event("leader")
class NewLeader(NamedTuple):
    quest: int
    rejections: int
    team_size: int


@event("proposal")
class Proposal(NamedTuple):
    team: int


@event("vote")
class Vote(NamedTuple):
    """The count of a vote. `rejections`, those of this quest, is NONE if the team is approved."""

    approvers: int
    rejecters: int
    rejections: int
    approved: bool


@event("quest")
class QuestResult(NamedTuple):
    quest: int
    fails: int
    failed: bool


@event("evil_shown")
class EvilShown(NamedTuple):
    """Evil shows itself, in order to confer."""

    seats: int


@event("hunt")
class Hunt(NamedTuple):
    """The seat is the assassin, who must name Merlin."""


@event("assassination")
class Assassination(NamedTuple):
    target: int


# Private events, each for its own seat alone.


@event("role")
class RoleDealt(NamedTuple):
    role: int
    is_assassin: bool


@event("sees_evil")
class SeesEvil(NamedTuple):
    seats: int


@event("sees_merlin")
class SeesMerlin(NamedTuple):
    """Merlin, and Morgana if she is in play."""

    seats: int


@event("card")
class QuestCard(NamedTuple):
    quest: int
    is_fail: bool


CAST = Cast(
    {name: "evil" if role >= ASSASSIN else "good" for role, name in enumerate(ROLE_NAMES)},
    "evil",
    RoleDealt,
)


@compiled
def is_evil(role: int) -> bool:
    return role >= ASSASSIN


@compiled
def fails_needed(players: int, quest: int) -> int:
    return 2 if players >= 7 and quest == 3 else 1


@compiled
def sees_evil(role: int, other: int) -> bool:
    """Whether one role is shown, at the start, that another is Evil."""
    if role == MERLIN:
        return is_evil(other) and other != MORDRED
    return is_evil(role) and is_evil(other) and role != OBERON and other != OBERON


@compiled
def sees_as_merlin(role: int, other: int) -> bool:
    return role == PERCIVAL and other in (MERLIN, MORGANA)
