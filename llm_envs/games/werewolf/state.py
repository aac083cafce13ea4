"""Werewolf's constants, actions, state and events.

A round is a night and the day after it. A set of seats is a bit mask. The actions and the view are
the same size for every table.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

from llm_envs.compiled.events import event
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Bool, Int8, Int8s, Int32, Record, Records, Shape
from llm_envs.games.social.roles import Cast
from llm_envs.games.social.table import High
from llm_envs.games.social.talk import OWN_ROLE, RoleState, RoleTable, remark_actions

MIN_PLAYERS, MAX_PLAYERS = 5, 15
# Somebody dies in every round, and two players cannot go on.
MAX_DAYS = MAX_PLAYERS - 2

ROLE_NAMES = ("villager", "seer", "doctor", "werewolf")
VILLAGER, SEER, DOCTOR, WEREWOLF = range(len(ROLE_NAMES))
FINDINGS = ("innocent", "werewolf")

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
    LAST_WORD = 5


class Reveal(IntEnum):
    NOTHING = 0
    SIDE = 1
    ROLE = 2


class Topic(IntEnum):
    """What a claim is about. A report claims a seat, and the truth of a false one is NONE."""

    ROLE = OWN_ROLE
    FOUND_INNOCENT = 1
    FOUND_WEREWOLF = 2


class Ending(IntEnum):
    WEREWOLVES_ELIMINATED = 0
    VILLAGE_OVERRUN = 1


BY_SEAT, BY_DAY, BY_PAIR = Shape(MAX_PLAYERS), Shape(MAX_DAYS), Shape(MAX_PLAYERS, MAX_PLAYERS)
SEAT, ROLE, DAY, FLAG = High(MAX_PLAYERS - 1), High(WEREWOLF), High(MAX_DAYS - 1), High(1)


class Public(RoleTable):
    """What every seat knows."""

    players: Annotated[Int8, High(MAX_PLAYERS)]
    alive: Annotated[Int8s, BY_SEAT, FLAG]
    remarks: Annotated[Int8s, BY_SEAT, High(CLAIM - 1)]
    stances: Annotated[Int8s, BY_PAIR, FLAG]
    cast: Annotated[Int8s, Shape(len(ROLE_NAMES)), High(MAX_PLAYERS)]
    role_claims: Annotated[Int8s, BY_SEAT, ROLE]
    phase: Annotated[Int8, High(max(Phase))]
    day: Annotated[Int8, DAY]
    first_speaker: Annotated[Int8, SEAT]
    ending: Annotated[Int8, High(max(Ending))]
    revealed_werewolf: Annotated[Int8s, BY_SEAT, FLAG]
    revealed_roles: Annotated[Int8s, BY_SEAT, ROLE]
    reports: Annotated[Int8s, BY_PAIR, FLAG]  # the latest, by speaker and target; 1 for a werewolf
    report_days: Annotated[Int8s, BY_PAIR, DAY]  # since when it has stood
    victims: Annotated[Int8s, BY_DAY, SEAT]
    votes: Annotated[Int8s, Shape(MAX_DAYS, MAX_PLAYERS), SEAT]
    eliminated: Annotated[Int8s, BY_DAY, SEAT]


class Secrets(Record):
    """What one seat alone knows."""

    seat: Annotated[Int8, SEAT]
    role: Annotated[Int8, ROLE]
    known_werewolf: Annotated[Int8s, BY_SEAT, FLAG]
    targets: Annotated[Int8s, BY_DAY, SEAT]  # its own, or for a werewolf the pack's
    suggestions: Annotated[Int8s, BY_SEAT, SEAT]  # tonight's, by werewolf


class WerewolfState(RoleState, Public):
    secrets: Annotated[Records[Secrets], BY_SEAT]
    pack: Int32  # the living werewolves
    reveal: Int8
    ties_spare: Bool
    self_protect: Bool
    last_word: Bool


# Public events. A `Claim` has a `Topic`, and a day as its time.


@event("nightfall")
class Nightfall(NamedTuple):
    day: int
    alive: int


@event("dawn")
class Dawn(NamedTuple):
    """The end of a night. `victim` is NONE if nobody died."""

    day: int
    victim: int
    alive: int


@event("ballots")
class VotesAgainst(NamedTuple):
    """Who voted to eliminate the seat."""

    voters: int


@event("vote")
class Verdict(NamedTuple):
    """The result of a day's vote. `leaders` had the most votes, and `eliminated` may be NONE."""

    day: int
    eliminated: int
    leaders: int


@event("reveal")
class Unmasking(NamedTuple):
    """What the seat's death shows. `role` is NONE if it stays hidden."""

    was_werewolf: bool
    role: int


# Private events, each for its own seat alone.


@event("role")
class RoleDealt(NamedTuple):
    """The seat's role. A werewolf is also shown the others, as `packmates`."""

    role: int
    packmates: int


@event("inspection")
class Inspection(NamedTuple):
    day: int
    target: int
    is_werewolf: bool


@event("protection")
class Protection(NamedTuple):
    day: int
    target: int


# Events for the living werewolves.


@event("conference")
class Conference(NamedTuple):
    day: int


@event("suggestion")
class Suggestion(NamedTuple):
    """A werewolf's proposed victim, or NONE."""

    target: int


@event("attack")
class Attack(NamedTuple):
    day: int
    target: int


CAST = Cast(
    dict.fromkeys(ROLE_NAMES, "village") | {"werewolf": "werewolves"}, "werewolves", RoleDealt
)


@compiled
def night_action(role: int) -> int:
    """The first of a role's actions by night. A villager has none."""
    return INSPECT + (role - SEER) * MAX_PLAYERS


@compiled
def werewolves_win(werewolves: int, alive: int) -> bool:
    """Whether the werewolves have won, from how many of them and of all the players live."""
    return 2 * werewolves >= alive
