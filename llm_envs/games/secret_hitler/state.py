"""Secret Hitler's constants, actions, state and events.

A hand is the number of Liberal cards in it. A pile is a bit for each card, the top one lowest.
A set of seats is a bit mask. The actions and the view are the same size for every table.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

from llm_envs.compiled.events import event
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8, Int8s, Int32, Int32s, Shape
from llm_envs.games.social.roles import Cast
from llm_envs.games.social.table import High, SocialState, Table
from llm_envs.games.social.talk import remark_actions

MIN_PLAYERS, MAX_PLAYERS = 5, 10
LIBERAL_CARDS, FASCIST_CARDS = 6, 11
DECK = LIBERAL_CARDS + FASCIST_CARDS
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
PARTIES = ROLE_NAMES[:2]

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


BY_SEAT, BY_ELECTION = Shape(MAX_PLAYERS), Shape(MAX_ELECTIONS)
SEAT, FLAG = High(MAX_PLAYERS - 1), High(1)


class Public(Table):
    """What every seat knows."""

    players: Annotated[Int8, High(MAX_PLAYERS)]
    alive: Annotated[Int8s, BY_SEAT, FLAG]
    remarks: Annotated[Int8s, BY_SEAT, High(VOTE - 1)]
    stances: Annotated[Int8s, Shape(MAX_PLAYERS, MAX_PLAYERS), FLAG]
    phase: Annotated[Int8, High(max(Phase))]
    election: Annotated[Int8, High(MAX_ELECTIONS - 1)]
    president: Annotated[Int8, SEAT]  # the candidate, until the vote
    chancellor: Annotated[Int8, SEAT]
    rotation: Annotated[Int8, SEAT]  # the last candidate that no special election chose
    tracks: Annotated[Int8s, Shape(2), High(FASCIST_GOAL)]  # by party
    tracker: Annotated[Int8, High(CHAOS_AT)]
    deck_size: Annotated[Int8, High(DECK)]
    ending: Annotated[Int8, High(max(Ending))]
    investigated: Annotated[Int8s, BY_SEAT, FLAG]
    not_hitler: Annotated[Int8s, BY_SEAT, FLAG]
    trackers: Annotated[Int8s, BY_ELECTION, High(CHAOS_AT - 1)]  # as the election began
    term_limited: Annotated[Int8s, Shape(MAX_ELECTIONS, 2), SEAT]
    presidents: Annotated[Int8s, BY_ELECTION, SEAT]
    chancellors: Annotated[Int8s, BY_ELECTION, SEAT]
    votes: Annotated[Int8s, Shape(MAX_ELECTIONS, MAX_PLAYERS), FLAG]
    elected: Annotated[Int8s, BY_ELECTION, FLAG]
    vetoes: Annotated[Int8s, BY_ELECTION, FLAG]  # 0 rejected, 1 accepted
    policies: Annotated[Int8s, BY_ELECTION, High(LIBERAL)]  # the government's
    chaos_policies: Annotated[Int8s, BY_ELECTION, High(LIBERAL)]
    draw_claims: Annotated[Int8s, BY_ELECTION, High(HAND)]
    receipt_claims: Annotated[Int8s, BY_ELECTION, High(HAND - 1)]
    powers: Annotated[Int8s, BY_ELECTION, High(max(Power))]
    targets: Annotated[Int8s, BY_ELECTION, SEAT]
    power_claims: Annotated[Int8s, BY_ELECTION, High(HAND)]  # a party or a hand


class SecretHitlerState(SocialState, Public):
    deck: Int32  # a pile
    shuffles: Int8
    last_government: Annotated[Int8s, Shape(2)]  # President and Chancellor
    known_roles: Annotated[Int8s, Shape(MAX_PLAYERS, MAX_PLAYERS)]  # by who knows, and whose
    drawn: Annotated[Int8s, BY_ELECTION]  # the President's hand
    passed: Annotated[Int8s, BY_ELECTION]  # the Chancellor's
    learned: Annotated[Int8s, BY_ELECTION]  # what a power showed: a party or a pile
    scripted_sizes: Annotated[Int8s, Shape(MAX_DECKS)]
    scripted_decks: Annotated[Int32s, Shape(MAX_DECKS)]


# Public events. A `Claim` has a phase as its topic, and an election as its time.


@event("candidacy")
class Candidacy(NamedTuple):
    """The seat stands for President."""

    election: int
    term_limited: int


@event("nomination")
class Nomination(NamedTuple):
    nominee: int


@event("vote")
class Vote(NamedTuple):
    """The count of an election. `tracker` is NONE if the government is elected."""

    ja: int
    nein: int
    tracker: int
    elected: bool


@event("not_hitler")
class NotHitler(NamedTuple):
    """The seat was elected or executed, and the game goes on as it would not with Hitler."""


@event("session")
class LegislativeSession(NamedTuple):
    """The President draws a hand."""

    deck_size: int


@event("policy")
class Enactment(NamedTuple):
    party: int
    on_track: int


@event("chaos")
class Chaos(NamedTuple):
    """The top card is enacted."""

    party: int
    on_track: int
    deck_size: int


@event("veto")
class VetoRequest(NamedTuple):
    """The Chancellor asks for a veto."""


@event("veto_answer")
class VetoAnswer(NamedTuple):
    accepted: bool
    tracker: int


@event("shuffle")
class Reshuffle(NamedTuple):
    """The deck is shuffled, for the first time too."""

    deck_size: int


@event("peek")
class Peek(NamedTuple):
    """The President looks at the top cards."""


@event("investigation")
class Investigation(NamedTuple):
    target: int


@event("special_election")
class SpecialElection(NamedTuple):
    target: int


@event("execution")
class Execution(NamedTuple):
    target: int


# Private events, each for its own seat alone.


@event("role")
class RoleDealt(NamedTuple):
    role: int


@event("ally")
class Ally(NamedTuple):
    ally: int
    role: int


@event("draw")
class HandDrawn(NamedTuple):
    election: int
    hand: int


@event("discard")
class PolicyDiscarded(NamedTuple):
    election: int
    party: int


@event("receipt")
class HandReceived(NamedTuple):
    election: int
    hand: int


@event("top_cards")
class TopCards(NamedTuple):
    """What a peek showed."""

    election: int
    pile: int


@event("finding")
class Finding(NamedTuple):
    """What an investigation showed."""

    election: int
    target: int
    party: int


@event("deck")
class DeckOrder(NamedTuple):
    """The deck after a shuffle. No seat sees it."""

    pile: int
    deck_size: int


CAST = Cast({"fascist": "fascist", "liberal": "liberal", "hitler": "fascist"}, "fascist", RoleDealt)


def hand_name(hand: int, cards: int) -> str:
    return "F" * (cards - hand) + "L" * hand


def pile_name(pile: int, cards: int) -> str:
    return "".join("FL"[pile >> position & 1] for position in range(cards))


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
    """The power that a government gets for enacting that Fascist policy."""
    if fascist_policies >= 4:
        return Power.EXECUTION
    if fascist_policies == 3:
        return Power.PEEK if players <= 6 else Power.SPECIAL_ELECTION
    return Power.INVESTIGATION if players >= (7 if fascist_policies == 2 else 9) else Power.NONE
