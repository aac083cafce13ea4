"""Werewolf in numbers: its constants, actions, events, state and numeric view.

A round is a night and the day after it. The actions and the view are the same size for every table.
"""

from enum import IntEnum

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.games.social.table import Field, state_dtype, table_fields, view_dtype
from llm_envs.games.social.talk import OWN_ROLE, TalkKind, remark_actions, role_fields

MIN_PLAYERS, MAX_PLAYERS = 5, 15
# Somebody dies in every round, and two players cannot go on.
MAX_DAYS = MAX_PLAYERS - 2

ROLE_NAMES = ("villager", "seer", "doctor", "werewolf")
VILLAGER, SEER, DOCTOR, WEREWOLF = range(len(ROLE_NAMES))

# Actions follow the remarks. To each is added what its comment names.
CLAIM = remark_actions(MAX_PLAYERS)  # a role
REPORT = CLAIM + len(ROLE_NAMES)  # twice a seat, and 1 for a werewolf
SLEEP = REPORT + 2 * MAX_PLAYERS
VOTE = SLEEP + 1  # a seat, as for the rest
SUGGEST = VOTE + MAX_PLAYERS
INSPECT = SUGGEST + MAX_PLAYERS
PROTECT = INSPECT + MAX_PLAYERS
KILL = PROTECT + MAX_PLAYERS
ACTIONS = KILL + MAX_PLAYERS


class Phase(IntEnum):
    CONFERENCE = 0
    NIGHT = 1
    DISCUSSION = 2
    VOTE = 3
    OVER = 4


class Reveal(IntEnum):
    NOTHING = 0
    SIDE = 1
    ROLE = 2


class Topic(IntEnum):
    """Of a claim. What a report claims is a seat, and the truth of a false one is NONE."""

    ROLE = OWN_ROLE
    FOUND_INNOCENT = 1
    FOUND_WEREWOLF = 2


class Ending(IntEnum):
    WEREWOLVES_ELIMINATED = 0
    VILLAGE_OVERRUN = 1


class Kind(IntEnum):
    REMARK = TalkKind.REMARK
    CLAIM = TalkKind.CLAIM  # Its time is a day.
    LIE = TalkKind.LIE
    CAST = 3  # role, how many
    NIGHTFALL = 4  # day, the living
    DAWN = 5  # day, the victim or NONE, the living
    BALLOTS = 6  # those who voted for the seat
    VOTE = 7  # day, the eliminated or NONE, those with the most votes
    REVEAL = 8  # whether the seat was a werewolf, its role or NONE
    END = 9  # ending
    # Each of these is for its own seat alone.
    ROLE = 10  # role, the other werewolves if it is one
    INSPECTION = 11  # day, target, whether a werewolf
    PROTECTION = 12  # day, target
    # For the living werewolves.
    CONFERENCE = 13  # day
    SUGGESTION = 14  # target, or NONE
    ATTACK = 15  # day, target


_LAST_SEAT = MAX_PLAYERS - 1
_BY_SEAT, _BY_DAY, _BY_PAIR = (MAX_PLAYERS,), (MAX_DAYS,), (MAX_PLAYERS, MAX_PLAYERS)

PUBLIC = [
    *table_fields(MAX_PLAYERS),
    *role_fields(MAX_PLAYERS, len(ROLE_NAMES)),
    Field("phase", max(Phase)),
    Field("day", MAX_DAYS - 1),
    Field("first_speaker", _LAST_SEAT),
    Field("ending", max(Ending)),
    Field("revealed_werewolf", 1, _BY_SEAT),
    Field("revealed_roles", WEREWOLF, _BY_SEAT),
    Field("reports", 1, _BY_PAIR),  # the latest, by speaker and target; 1 for a werewolf
    Field("report_days", MAX_DAYS - 1, _BY_PAIR),  # since when it has stood
    Field("victims", _LAST_SEAT, _BY_DAY),
    Field("votes", _LAST_SEAT, (MAX_DAYS, MAX_PLAYERS)),
    Field("eliminated", _LAST_SEAT, _BY_DAY),
]
PRIVATE = [
    Field("seat", _LAST_SEAT),
    Field("role", WEREWOLF),
    Field("known_werewolf", 1, _BY_SEAT),
    Field("targets", _LAST_SEAT, _BY_DAY),  # its own, or for a werewolf the pack's
    Field("suggestions", _LAST_SEAT, _BY_SEAT),  # tonight's, by werewolf
]

VIEW = view_dtype([*PUBLIC, *PRIVATE])
STATE = state_dtype(
    PUBLIC,
    [
        ("pack", np.int32),  # the living werewolves
        ("reveal", np.int8),
        ("ties_spare", np.bool_),
        ("self_protect", np.bool_),
    ],
    PRIVATE,
)


@compiled
def night_action(role: int) -> int:
    """The first of a role's actions, unless it is a villager."""
    return INSPECT + (role - SEER) * MAX_PLAYERS


@compiled
def werewolves_win(werewolves: int, alive: int) -> bool:
    """By how many live."""
    return 2 * werewolves >= alive
