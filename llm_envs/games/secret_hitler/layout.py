"""Secret Hitler in numbers: its constants, actions, events, state and numeric view.

A hand is the number of Liberal cards in it. A pile is a bit for each card, the top one lowest.
The actions and the view are the same size for every table.
"""

from enum import IntEnum

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.games.social.table import Field, state_dtype, table_fields, view_dtype
from llm_envs.games.social.talk import TalkKind, remark_actions

MIN_PLAYERS, MAX_PLAYERS = 5, 10
LIBERAL_CARDS, FASCIST_CARDS = 6, 11
LIBERAL_GOAL, FASCIST_GOAL = 5, 6
HITLER_ZONE = 3  # Fascist policies, from which Hitler wins by being elected Chancellor
VETO_ZONE = 5
CHAOS_AT = 3
HAND = 3
# The tenth policy ends the game, and at least every third election enacts one.
MAX_ELECTIONS = CHAOS_AT * (LIBERAL_GOAL + FASCIST_GOAL - 1)
MAX_DECKS = 16

# Parties, of cards and of players; and with HITLER, roles.
FASCIST, LIBERAL, HITLER = 0, 1, 2
ROLE_NAMES = ("fascist", "liberal", "hitler")

# Actions follow the remarks. To each is added what its comment names.
VOTE = remark_actions(MAX_PLAYERS)  # 1 for ja
DISCARD = VOTE + 2  # a party
ENACT = DISCARD + 2  # a party
VETO = ENACT + 2
ANSWER_VETO = VETO + 1  # 1 to accept
CLAIM_THREE = ANSWER_VETO + 2  # a hand
CLAIM_TWO = CLAIM_THREE + 4  # a hand
CLAIM_PARTY = CLAIM_TWO + 3  # a party
NOMINATE = CLAIM_PARTY + 2  # a seat, as for the rest
INVESTIGATE = NOMINATE + MAX_PLAYERS
SPECIAL_ELECTION = INVESTIGATE + MAX_PLAYERS
EXECUTE = SPECIAL_ELECTION + MAX_PLAYERS
ACTIONS = EXECUTE + MAX_PLAYERS


class Phase(IntEnum):
    NOMINATION = 0
    DISCUSSION = 1
    VOTE = 2
    DISCARD = 3
    ENACTMENT = 4
    VETO = 5
    DRAW_CLAIM = 6
    RECEIPT_CLAIM = 7
    PEEK_CLAIM = 8
    PARTY_CLAIM = 9
    INVESTIGATION = 10
    SPECIAL_ELECTION = 11
    EXECUTION = 12
    OVER = 13


class Power(IntEnum):
    NONE = -1
    PEEK = 0
    INVESTIGATION = 1
    SPECIAL_ELECTION = 2
    EXECUTION = 3


class Ending(IntEnum):
    LIBERAL_POLICIES = 0
    HITLER_EXECUTED = 1
    FASCIST_POLICIES = 2
    HITLER_ELECTED = 3


class Kind(IntEnum):
    REMARK = TalkKind.REMARK
    CLAIM = TalkKind.CLAIM  # Its topic is a phase, and its time an election.
    LIE = TalkKind.LIE
    CANDIDACY = 3  # election, the term-limited seats
    NOMINATION = 4  # nominee
    VOTE = 5  # ja seats, nein seats, the tracker if it failed or else NONE
    NOT_HITLER = 6
    SESSION = 7  # cards left in the deck
    POLICY = 8  # party, policies of that party
    CHAOS = 9  # party, policies of that party, cards left in the deck
    VETO = 10
    VETO_ANSWER = 11  # accepted, tracker
    SHUFFLE = 12  # cards
    PEEK = 13
    INVESTIGATION = 14  # target
    SPECIAL_ELECTION = 15  # target
    EXECUTION = 16  # target
    END = 17  # ending
    # Each of these is for its own seat alone.
    ROLE = 18  # role
    ALLY = 19  # seat, role
    DRAW = 20  # election, hand
    DISCARD = 21  # election, party
    RECEIPT = 22  # election, hand
    TOP_CARDS = 23  # election, pile
    FINDING = 24  # election, target, party
    # For nobody.
    DECK = 25  # pile, cards


_LAST_SEAT = MAX_PLAYERS - 1
_BY_ELECTION = (MAX_ELECTIONS,)

PUBLIC = [
    *table_fields(MAX_PLAYERS),
    Field("phase", max(Phase)),
    Field("election", MAX_ELECTIONS - 1),
    Field("president", _LAST_SEAT),  # the candidate, until the vote
    Field("chancellor", _LAST_SEAT),
    Field("rotation", _LAST_SEAT),  # the last candidate that no special election chose
    Field("tracks", FASCIST_GOAL, (2,)),  # by party
    Field("tracker", CHAOS_AT),
    Field("deck_size", LIBERAL_CARDS + FASCIST_CARDS),
    Field("ending", max(Ending)),
    Field("investigated", 1, (MAX_PLAYERS,)),
    Field("not_hitler", 1, (MAX_PLAYERS,)),
    Field("trackers", CHAOS_AT - 1, _BY_ELECTION),  # as the election began
    Field("term_limited", _LAST_SEAT, (MAX_ELECTIONS, 2)),
    Field("presidents", _LAST_SEAT, _BY_ELECTION),
    Field("chancellors", _LAST_SEAT, _BY_ELECTION),
    Field("votes", 1, (MAX_ELECTIONS, MAX_PLAYERS)),
    Field("elected", 1, _BY_ELECTION),
    Field("vetoes", 1, _BY_ELECTION),  # 0 rejected, 1 accepted
    Field("policies", 1, _BY_ELECTION),  # the government's
    Field("chaos_policies", 1, _BY_ELECTION),
    Field("draw_claims", HAND, _BY_ELECTION),
    Field("receipt_claims", HAND - 1, _BY_ELECTION),
    Field("powers", max(Power), _BY_ELECTION),
    Field("targets", _LAST_SEAT, _BY_ELECTION),
    Field("power_claims", HAND, _BY_ELECTION),  # a party or a hand
]
PRIVATE = [
    Field("seat", _LAST_SEAT),
    Field("roles", HITLER, (MAX_PLAYERS,)),
    Field("drawn", HAND, _BY_ELECTION),
    Field("passed", HAND - 1, _BY_ELECTION),
    Field("learned", 2**HAND - 1, _BY_ELECTION),  # a party or a pile
]

VIEW = view_dtype([*PUBLIC, *PRIVATE])
STATE = state_dtype(
    PUBLIC,
    [
        ("deck", np.int32),
        ("shuffles", np.int8),
        ("last_government", np.int8, 2),
        ("known_roles", np.int8, (MAX_PLAYERS, MAX_PLAYERS)),
        ("drawn", np.int8, MAX_ELECTIONS),
        ("passed", np.int8, MAX_ELECTIONS),
        ("learned", np.int8, MAX_ELECTIONS),
        ("scripted_sizes", np.int8, MAX_DECKS),
        ("scripted_decks", np.int32, MAX_DECKS),
    ],
)


def roles_for(players: int) -> list[int]:
    fascists = (players - 3) // 2
    return [HITLER, *[FASCIST] * fascists, *[LIBERAL] * (players - 1 - fascists)]


@compiled
def party_of(role: int) -> int:
    return LIBERAL if role == LIBERAL else FASCIST


@compiled
def knows_team(role: int, players: int) -> bool:
    return role == FASCIST or (role == HITLER and players <= 6)


@compiled
def power_for(players: int, fascist_policies: int) -> Power:
    """What a government gets for enacting that Fascist policy."""
    if fascist_policies >= 4:
        return Power.EXECUTION
    if fascist_policies == 3:
        return Power.PEEK if players <= 6 else Power.SPECIAL_ELECTION
    return Power.INVESTIGATION if players >= (7 if fascist_policies == 2 else 9) else Power.NONE
