"""What the public record says about each possible Fascist team.

The record is the same for every seat and only grows, so an `Inference` keeps its last result, and
weighs only what is new. Given a record that does not continue the last, it starts again: the result
never depends on what it was shown before.
"""

from itertools import combinations
from math import comb
from typing import Annotated

import numpy as np

from llm_envs.baselines.secret_hitler.evidence import Evidence, enacting, presiding
from llm_envs.baselines.secret_hitler.habits import urgency_of
from llm_envs.baselines.social.inference import crowd_evidence, vote_evidence
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import (
    Float64,
    Float64s,
    Int8s,
    Int16s,
    Int64,
    Record,
    Shape,
    as_bytes,
    copy_record,
    fields,
    new_record,
    size_of,
)
from llm_envs.compiled.seats import count_seats
from llm_envs.games.secret_hitler.state import (
    BY_SEAT,
    DECK,
    FASCIST,
    HAND,
    HITLER_ZONE,
    LIBERAL,
    LIBERAL_CARDS,
    MAX_ELECTIONS,
    MAX_PLAYERS,
    Phase,
    Power,
    Public,
    roles_for,
)
from llm_envs.games.social.table import NONE, seats_with

MAX_MEMBERS = MAX_PLAYERS - roles_for(MAX_PLAYERS).count(LIBERAL)
MAX_TEAMS = comb(MAX_PLAYERS, MAX_MEMBERS)
BY_TEAM = Shape(MAX_TEAMS)
_COUNTS = LIBERAL_CARDS + 1

# By deck size, cards drawn, Liberal cards left after the draw, and Liberal cards drawn.
_DRAWS = np.zeros((DECK + 1, HAND + 1, _COUNTS, HAND + 1))
for _size, _cards, _left, _hand in np.ndindex(_DRAWS.shape):
    if _hand <= _cards <= _size and _left + _hand <= _size:
        _ways = comb(_left + _hand, _hand) * comb(_size - _left - _hand, _cards - _hand)
        _DRAWS[_size, _cards, _left, _hand] = _ways / comb(_size, _cards)

# An election is weighed in three stages. These are the fields that each reads.
_STAGES = (
    ("presidents", "chancellors", "votes", "elected"),
    ("vetoes", "policies", "chaos_policies", "draw_claims", "receipt_claims"),
    ("powers", "targets", "power_claims"),
)
_STAGES_OVER = np.ones(len(Phase), np.int8)
_STAGES_OVER[[Phase.NOMINATION, Phase.DISCUSSION, Phase.VOTE]] = 0
_STAGES_OVER[Phase.PEEK_CLAIM :] = 2
_STAGE_OF_BYTE = np.full(size_of(Public), np.iinfo(np.int8).max, np.int8)
for _field in fields(Public):
    for _stage, _names in enumerate(_STAGES):
        if _field.name in _names:
            _numbers = np.repeat(3 * np.arange(MAX_ELECTIONS) + _stage, _field.shape[1:] or 1)
            _STAGE_OF_BYTE[_field.offset : _field.offset + len(_numbers)] = _numbers

# How often a candidate who is paying attention votes for their own government.
_BACKS_SELF = 0.9
# Before any vote, the odds of a careful table against one that votes at random.
_CAREFUL_ODDS = 2.0


class Inference(Record):
    """The likelihoods of each team, and the place in the record that they have reached."""

    count: Int64  # of teams
    size: Int64  # of a team
    teams: Annotated[Int16s, BY_TEAM]  # sets of seats
    members: Annotated[Int8s, Shape(MAX_TEAMS, MAX_MEMBERS)]

    weighed: Public
    stages: Int64
    deck_size: Int64
    tracks: Annotated[Int8s, Shape(2)]
    peek: Int64  # the election whose peek was at the cards now on top

    # Hands from one deck are not independent, so each team has a distribution over the number of
    # Liberal cards left. Its total is the likelihood of the policies and of the claims about cards.
    decks: Annotated[Float64s, Shape(_COUNTS + HAND, MAX_TEAMS)]
    cards: Annotated[Float64s, BY_TEAM]
    findings: Annotated[Float64s, BY_TEAM]  # of the claims after investigations
    votes: Annotated[Float64s, BY_TEAM]  # of the votes, at a careful table
    careful_odds: Float64
    split: Annotated[Float64s, BY_TEAM]  # the odds of a split table
    split_odds: Float64  # their mean

    hands: Annotated[Float64s, Shape(2, 2, HAND + 1)]  # workspaces
    hands_by_team: Annotated[Float64s, Shape(HAND + 1, MAX_TEAMS)]
    leanings: Annotated[Float64s, BY_SEAT]


def new_inference(players: int) -> Inference:
    inference = new_record(Inference)
    size = players - roles_for(players).count(LIBERAL)
    members = np.array(list(combinations(range(players), size)))
    inference.count, inference.size, inference.stages = len(members), size, NONE
    inference.members[: len(members), :size] = members
    inference.teams[: len(members)] = (1 << members).sum(axis=1)
    return inference


@inlined
def party_in(team: int, seat: int) -> int:
    return FASCIST if team >> seat & 1 else LIBERAL


@compiled
def careful_chance(inference: Inference) -> float:
    return inference.careful_odds / (1 + inference.careful_odds + inference.split_odds)


@compiled
def catch_up(inference: Inference, table: Public, evidence: Evidence) -> None:
    """Weigh every stage of the record that is over."""
    stages = len(_STAGES) * table.election + _STAGES_OVER[table.phase]
    if not (0 <= inference.stages <= stages and _continues(inference, table)):
        _restart(inference, evidence)
    if inference.stages < stages:
        for number in range(inference.stages, stages):
            election, stage = divmod(number, len(_STAGES))
            if stage == 0:
                _weigh_votes(inference, table, evidence, election)
                _weigh_split(inference, table, evidence, election)
            elif stage == 1:
                _weigh_cards(inference, table, evidence, election)
            else:
                _weigh_power(inference, table, evidence, election)
        inference.stages = stages
        copy_record(inference.weighed, table)


@compiled
def _continues(inference: Inference, table: Public) -> bool:
    # Without branches, this loop compiles to a few vector instructions.
    old, new, stages = as_bytes(inference.weighed), as_bytes(table), np.int8(inference.stages)
    changed = False
    for index in range(len(_STAGE_OF_BYTE)):
        changed |= (_STAGE_OF_BYTE[index] < stages) & (old[index] != new[index])
    return not changed


@compiled
def _restart(inference: Inference, evidence: Evidence) -> None:
    inference.stages = inference.tracks[FASCIST] = inference.tracks[LIBERAL] = 0
    inference.careful_odds, inference.split_odds = _CAREFUL_ODDS, evidence.split_odds
    inference.peek = NONE
    for team in range(inference.count):
        inference.cards[team] = inference.findings[team] = inference.votes[team] = 1.0
        inference.split[team] = evidence.split_odds
    _shuffle(inference)


@compiled
def _shuffle(inference: Inference) -> None:
    """A new deck's contents are certain."""
    liberals = LIBERAL_CARDS - inference.tracks[LIBERAL]
    inference.deck_size = DECK - inference.tracks[LIBERAL] - inference.tracks[FASCIST]
    for left in range(_COUNTS):
        for team in range(inference.count):
            inference.decks[left, team] = inference.cards[team] if left == liberals else 0.0


@compiled
def _weigh_votes(inference: Inference, table: Public, evidence: Evidence, election: int) -> None:
    """A vote ties a seat to those whom it helped. To differ from the rest is no evidence itself."""
    government = 1 << table.presidents[election] | 1 << table.chancellors[election]
    ja, voters, backing = 0, 0, 1.0
    for seat in range(table.players):
        vote = table.votes[election, seat]
        if government >> seat & 1:
            backing *= vote_evidence(_BACKS_SELF, vote)
        elif vote != NONE:
            ja, voters = ja + vote, voters + 1
    # Players who pay attention back their own governments, or else agree with one another.
    inference.careful_odds *= (backing + crowd_evidence(table.votes[election], government)) / 2
    lean = evidence.backs_team[int(inference.tracks[FASCIST] >= HITLER_ZONE)]
    for seat in range(table.players):
        vote = table.votes[election, seat]
        counts = vote != NONE and not government >> seat & 1
        inference.leanings[seat] = lean * (vote - ja / voters) if counts else 0.0
    # The chance that a Fascist outside a government has no teammate in it.
    liberals, others = table.players - inference.size, table.players - 1
    clean = liberals * (liberals - 1) / (others * (others - 1))
    for team in range(inference.count):
        surprise, ratio = clean if inference.teams[team] & government else clean - 1, 1.0
        for member in range(inference.size):
            ratio *= 1 + surprise * inference.leanings[inference.members[team, member]]
        inference.votes[team] *= ratio


@compiled
def _weigh_split(inference: Inference, table: Public, evidence: Evidence, election: int) -> None:
    """At a split table the Fascists vote at random, and the Liberals together."""
    president, votes, total = table.presidents[election], table.votes[election], 0.0
    others = ~(1 << president | 1 << table.chancellors[election])
    ja, nein = seats_with(votes, 1) & others, seats_with(votes, 0) & others
    own_vote = vote_evidence(0.97, votes[president])
    for team in range(inference.count):
        liberals = ~inference.teams[team]
        ratio = evidence.agreement[count_seats(ja & liberals), count_seats(nein & liberals)]
        inference.split[team] *= ratio * own_vote if liberals >> president & 1 else ratio
        total += inference.split[team]
    inference.split_odds = total / inference.count


@compiled
def _weigh_cards(inference: Inference, table: Public, evidence: Evidence, election: int) -> None:
    policy, chaos = table.policies[election], table.chaos_policies[election]
    if policy != NONE or table.vetoes[election] == 1:
        _weigh_session(inference, table, evidence, election)
        _draw(inference, HAND, policy)
    if chaos != NONE:
        for hand in range(HAND + 1):
            for team in range(inference.count):
                inference.hands_by_team[hand, team] = hand == chaos
        _draw(inference, 1, chaos)


@compiled
def _weigh_session(inference: Inference, table: Public, evidence: Evidence, election: int) -> None:
    """Write the session's likelihood for each hand and team."""
    hands = inference.hands
    urgency = urgency_of(inference.tracks[LIBERAL], inference.tracks[FASCIST])
    for first in range(2):
        for second in range(2):
            for drawn in range(HAND + 1):
                total = 0.0
                for passed in range(max(drawn - 1, 0), min(drawn + 1, HAND)):
                    chance = presiding(table, election, evidence, first, urgency, drawn, passed)
                    total += chance * enacting(table, election, evidence, second, urgency, passed)
                hands[first, second, drawn] = total
    president, chancellor = table.presidents[election], table.chancellors[election]
    claim = NONE if inference.peek == NONE else table.power_claims[inference.peek]
    for team in range(inference.count):
        seats = inference.teams[team]
        for drawn in range(HAND + 1):
            chance = hands[party_in(seats, president), party_in(seats, chancellor), drawn]
            if claim != NONE:
                peeker = party_in(seats, table.presidents[inference.peek])
                chance *= evidence.habits.peek_claims[peeker, drawn, claim]
            inference.hands_by_team[drawn, team] = chance


@compiled
def _draw(inference: Inference, cards: int, policy: int) -> None:
    decks, hands = inference.decks, inference.hands_by_team
    for team in range(inference.count):
        inference.cards[team] = 0.0
    for left in range(_COUNTS):
        odds = _DRAWS[inference.deck_size, cards, left]
        for team in range(inference.count):
            total = 0.0
            for hand in range(HAND + 1):
                total += decks[left + hand, team] * odds[hand] * hands[hand, team]
            decks[left, team] = total
            inference.cards[team] += total
    inference.deck_size -= cards
    inference.peek = NONE
    if policy != NONE:
        inference.tracks[policy] += 1
    if inference.deck_size < HAND:
        _shuffle(inference)


@compiled
def _weigh_power(inference: Inference, table: Public, evidence: Evidence, election: int) -> None:
    claim = table.power_claims[election]
    if table.powers[election] == Power.PEEK:
        inference.peek = election
    elif claim != NONE:
        for team in range(inference.count):
            seats = inference.teams[team]
            president = party_in(seats, table.presidents[election])
            target = party_in(seats, table.targets[election])
            inference.findings[team] *= evidence.habits.party_claims[president, target, claim]
