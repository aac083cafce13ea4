"""Avalon in numbers: its constants, actions, events, state and numeric view.

A team is a bit mask of seats. The view is the same size for every table; the actions end with one
for each team that the table's quests can take.
"""

from enum import IntEnum
from itertools import combinations

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.games.social.table import Field, state_dtype, table_fields, view_dtype
from llm_envs.games.social.talk import TalkKind, remark_actions, role_fields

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
    """Smallest first."""
    sizes = sorted(set(TEAM_SIZES[players].tolist()))
    teams = (team for size in sizes for team in combinations(range(players), size))
    return [sum(1 << seat for seat in team) for team in teams]


def _team_tables() -> tuple[np.ndarray, np.ndarray]:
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


class Ending(IntEnum):
    THREE_SUCCESSES = 0
    THREE_FAILS = 1
    FIVE_REJECTIONS = 2
    MERLIN_ASSASSINATED = 3


class Kind(IntEnum):
    REMARK = TalkKind.REMARK
    CLAIM = TalkKind.CLAIM  # Always of a role. Its time is a quest.
    LIE = TalkKind.LIE
    CAST = 3  # role, how many
    MISSION = 4  # quest, team size, Fails that it takes; all five come before play
    LEADER = 5  # quest, rejections in it so far, team size
    PROPOSAL = 6  # team
    VOTE = 7  # approving seats, rejecting seats, rejections in this quest or NONE if approved
    QUEST = 8  # quest, Fails, whether it failed
    HUNT = 9  # the seat is the assassin
    ASSASSINATION = 10  # target
    END = 11  # ending
    # Each of these is for its own seat alone.
    ROLE = 12  # role, whether the seat is the assassin
    SEES_EVIL = 13  # seats
    SEES_MERLIN = 14  # seats
    CARD = 15  # quest, 1 for Fail


_LAST_SEAT = MAX_PLAYERS - 1
_BY_SEAT = (MAX_PLAYERS,)

PUBLIC = [
    *table_fields(MAX_PLAYERS),
    *role_fields(MAX_PLAYERS, len(ROLE_NAMES)),
    Field("phase", max(Phase)),
    Field("quest", QUESTS - 1),
    Field("proposal", MAX_PROPOSALS - 1),
    Field("rejections", ATTEMPTS),
    Field("team_size", LARGEST_TEAM),
    Field("leader", _LAST_SEAT),
    Field("team", 1, _BY_SEAT),
    Field("score", GOAL, (2,)),  # quests that succeeded, and that failed
    Field("fails", LARGEST_TEAM, (QUESTS,)),
    Field("target", _LAST_SEAT),
    Field("ending", max(Ending)),
    Field("quests", QUESTS - 1, (MAX_PROPOSALS,)),
    Field("leaders", _LAST_SEAT, (MAX_PROPOSALS,)),
    Field("teams", 1, (MAX_PROPOSALS, MAX_PLAYERS)),
    Field("votes", 1, (MAX_PROPOSALS, MAX_PLAYERS)),
    Field("approved", 1, (MAX_PROPOSALS,)),
]
PRIVATE = [
    Field("seat", _LAST_SEAT),
    Field("role", OBERON),
    Field("is_assassin", 1),
    Field("seen_evil", 1, _BY_SEAT),
    Field("seen_merlin", 1, _BY_SEAT),
    Field("cards", 1, (QUESTS,)),
]

VIEW = view_dtype([*PUBLIC, *PRIVATE])
STATE = state_dtype(PUBLIC, [("assassin", np.int8)], PRIVATE)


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
