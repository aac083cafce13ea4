"""Games that a seat cannot tell from the real one.

Each is as likely as it would be if the other seats moved at random: the roles and the order of
every deck are uniform, given all that the seat has seen. Votes and claims count for nothing here.
"""

from typing import NamedTuple

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import copy_record, view_as
from llm_envs.compiled.rng import randint, uniform
from llm_envs.core.state import ALL_SEEING
from llm_envs.core.types import Array, Mask
from llm_envs.games.secret_hitler.deck import liberals_in
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    DECK,
    FASCIST,
    HAND,
    HITLER,
    LIBERAL,
    LIBERAL_CARDS,
    MAX_DECKS,
    MAX_PLAYERS,
    MIN_PLAYERS,
    VETO_ZONE,
    Ending,
    Phase,
    Power,
    Public,
    SecretHitlerState,
    knows_team,
    party_of,
    roles_for,
)
from llm_envs.games.social.table import NONE, deal_roles

_STANDARD_ROLES = np.array(
    [np.resize(roles_for(players), MAX_PLAYERS) for players in range(MIN_PLAYERS, MAX_PLAYERS + 1)]
)


@compiled
def redraw(state: SecretHitlerState, seat: int) -> None:
    for index in range(MAX_DECKS):
        state.scripted_sizes[index] = state.scripted_decks[index] = 0
    if seat != ALL_SEEING:
        _redraw_roles(state, seat)
        for voter in range(state.players):
            if state.phase == Phase.VOTE and voter != seat and state.ballots[voter] != NONE:
                state.ballots[voter] = randint(state.rng, 2)
    redraw_cards(state, seat, _random_sessions(state))


def reconstruct(state: SecretHitlerState, view: Array, mask: Mask) -> None:
    """The view does not number a discussion's rounds, so this one is taken to be the last."""
    seen = view_as(View, view)
    copy_record(state, view_as(Public, view))
    seat, players = seen.seat, seen.players
    state.turn, state.ballot_phase = seat, Phase.VOTE
    state.drawn, state.passed, state.learned = seen.drawn, seen.passed, seen.learned
    state.known_roles[seat] = seen.roles
    if knows_team(seen.roles[seat], players):
        state.roles[:players] = seen.roles[:players]
    for election in range(seen.election + 1):
        if seen.chaos_policies[election] != NONE:
            state.last_government[:] = NONE
        elif seen.elected[election] == 1:
            state.last_government[:] = seen.presidents[election], seen.chancellors[election]
    alive = np.flatnonzero(seen.alive).tolist()
    state.ballots[:] = NONE
    if seen.phase == Phase.DISCUSSION:
        spoken = (alive.index(seat) - alive.index(seen.president)) % len(alive)
        state.remarks_left = len(alive) - spoken
    elif seen.phase == Phase.VOTE:
        state.ballots[alive[: alive.index(seat)]] = 0
        state.voters = sum(1 << voter for voter in alive if voter >= seat)


@compiled
def fits(state: SecretHitlerState, seat: int, roles: Array) -> bool:
    """Whether a seat has seen nothing that rules out these roles."""
    wrong = 0
    for other in range(state.players):
        known = state.known_roles[seat, other]
        wrong += known != NONE and known != roles[other]
        wrong += state.not_hitler[other] == 1 and roles[other] == HITLER
    for election in range(state.election + 1):
        if state.presidents[election] == seat and _investigated(state, election):
            wrong += party_of(roles[state.targets[election]]) != state.learned[election]
    if state.ending == Ending.HITLER_ELECTED:
        wrong += roles[state.chancellor] != HITLER
    elif state.ending == Ending.HITLER_EXECUTED:
        wrong += roles[state.targets[state.election]] != HITLER
    return wrong == 0


@compiled
def recast(state: SecretHitlerState, roles: Array) -> None:
    """Give the seats these roles, and what they would then have been shown."""
    for seat in range(state.players):
        state.roles[seat] = roles[seat]
        knows = knows_team(roles[seat], state.players)
        for other in range(state.players):
            state.known_roles[seat, other] = roles[other] if knows or other == seat else NONE
    for election in range(state.election + 1):
        if _investigated(state, election):
            state.learned[election] = party_of(roles[state.targets[election]])


@compiled
def _investigated(table: Public, election: int) -> bool:
    return bool(table.powers[election] == Power.INVESTIGATION and table.targets[election] != NONE)


@compiled
def _redraw_roles(state: SecretHitlerState, seat: int) -> None:
    roles, players = state.roles, state.players
    if not knows_team(state.known_roles[seat, seat], players):
        # Shuffling from a fixed order leaves no trace of the true one.
        for other in range(players):
            roles[other] = _STANDARD_ROLES[players - MIN_PLAYERS, other]
        state.roles_scripted = False
        deal_roles(state)
        while not fits(state, seat, roles):
            deal_roles(state)
    recast(state, roles)


@compiled
def _random_sessions(table: Public) -> Array:
    """The chance of each session's moves, by hand drawn and hand passed, if they are random."""
    chances, fascist_policies = np.empty((table.election + 1, HAND + 1, HAND)), 0
    for election in range(len(chances)):
        policy, answer = table.policies[election], table.vetoes[election]
        for passed in range(HAND):
            cards, chance = 1 + (passed == 1), 1.0
            if policy != NONE or answer != NONE or table.phase == Phase.VETO:
                chance /= cards + (fascist_policies >= VETO_ZONE)
            if policy != NONE and answer != NONE:
                chance /= cards
            for drawn in range(HAND + 1):
                chances[election, drawn, passed] = chance / (1 + (0 < drawn < HAND))
        fascist_policies += max(policy, table.chaos_policies[election]) == FASCIST
    return chances


class _Cards(NamedTuple):
    """All the decks so far, laid end to end. Each array has an entry for each card."""

    known: Array
    """Its party, if the seat has seen it in that place."""
    sessions: Array
    """The election whose hand begins with it."""
    peeks: Array
    """The election whose peek begins with it."""
    decks: Array
    """The Liberal cards in the deck that begins with it. There is an empty one after the last."""
    total: int


@compiled
def redraw_cards(state: SecretHitlerState, seat: int, chances: Array) -> float:
    """Draw every deck, hand and discard anew, and keep what the seat has seen of them.

    `chances` has the likelihood of each session's moves, by election, hand drawn and hand passed;
    it is overwritten. The result is proportional to the likelihood of all the sessions.
    """
    cards = _lay_out(state, seat)
    _rule_out(state, seat, chances)
    # The weight of all ways to order the rest of a deck, by first card and Liberal cards left.
    ways = np.empty((cards.total, LIBERAL_CARDS + 1))
    for first in range(cards.total - 1, -1, -1):
        for left in range(LIBERAL_CARDS + 1):
            ways[first, left] = 0.0
            for pile in range(1 << _taken(cards, first)):
                ways[first, left] += _weight(cards, ways, chances, first, left, pile)

    first, left, likelihood = 0, 0, 1.0
    while first < cards.total:
        if cards.decks[first] != NONE:
            left = cards.decks[first]
            likelihood *= ways[first, left]
        rest, chosen, taken = uniform(state.rng) * ways[first, left], 0, _taken(cards, first)
        for pile in range(1 << taken):
            weight = _weight(cards, ways, chances, first, left, pile)
            if weight > 0 and rest >= 0:
                rest, chosen = rest - weight, pile
        for card in range(taken):
            cards.known[first + card] = chosen >> card & 1
        if taken == HAND:
            _redraw_session(state, cards.sessions[first], liberals_in(chosen), chances)
        first, left = first + taken, left - liberals_in(chosen)

    state.deck = _pile(cards, cards.total - state.deck_size, state.deck_size)
    for first in range(cards.total):
        if cards.peeks[first] != NONE:
            state.learned[cards.peeks[first]] = _pile(cards, first, HAND)
    return likelihood


@compiled
def _lay_out(state: SecretHitlerState, seat: int) -> _Cards:
    rows = np.empty((4, MAX_DECKS * DECK), np.int8)
    for row in range(4):
        for card in range(MAX_DECKS * DECK):
            rows[row, card] = NONE
    known, sessions, peeks, decks = rows[0], rows[1], rows[2], rows[3]
    top, end, liberals, size = 0, DECK, LIBERAL_CARDS, DECK
    decks[0] = liberals
    for election in range(state.election + 1):
        now = election == state.election
        hitler_elected = now and state.ending == Ending.HITLER_ELECTED
        in_session = state.elected[election] == 1 and not hitler_elected
        for by_chaos in range(2):
            policy = state.chaos_policies[election] if by_chaos else state.policies[election]
            if by_chaos and policy != NONE:
                known[top] = policy
                top += 1
            elif not by_chaos and in_session:
                sessions[top] = election
                top += HAND
            liberals, size = liberals - (policy == LIBERAL), size - (policy != NONE)
            # A short deck waits for its shuffle while a session lasts, or if the game ends.
            if end - top < HAND and not (now and _is_last_draw(state, by_chaos, end - top)):
                decks[end] = liberals
                top, end = end, end + size
        if state.powers[election] == Power.PEEK:
            peeks[top] = election
            if seat == ALL_SEEING or seat == state.presidents[election]:
                for card in range(HAND):
                    known[top + card] = state.learned[election] >> card & 1
    decks[end] = 0
    return _Cards(known, sessions, peeks, decks, end)


@compiled
def _is_last_draw(table: Public, by_chaos: int, deck_size: int) -> bool:
    """Whether the deck has stayed at this size since that draw of the present election."""
    return table.deck_size == deck_size and (
        by_chaos == 1 or table.chaos_policies[table.election] == NONE
    )


@compiled
def _rule_out(state: SecretHitlerState, seat: int, chances: Array) -> None:
    """Zero the sessions that break the rules, or that the seat knows did not happen."""
    for election in range(state.election + 1):
        presides = seat == ALL_SEEING or seat == state.presidents[election]
        receives = presides or seat == state.chancellors[election]
        policy, own_pair = state.policies[election], state.passed[election] if receives else NONE
        for drawn in range(HAND + 1):
            for passed in range(HAND):
                if (
                    not 0 <= drawn - passed <= 1
                    or (presides and drawn != state.drawn[election])
                    or (own_pair != NONE and passed != own_pair)
                    or (policy != NONE and passed == (0 if policy == LIBERAL else HAND - 1))
                ):
                    chances[election, drawn, passed] = 0.0


@compiled
def _taken(cards: _Cards, first: int) -> int:
    return 1 if cards.sessions[first] == NONE else HAND


@compiled
def _weight(cards: _Cards, ways: Array, chances: Array, first: int, left: int, pile: int) -> float:
    """Of all orders of the rest of a deck that begin with `pile`."""
    taken, hand = _taken(cards, first), liberals_in(pile)
    if hand > left:
        return 0.0
    for card in range(taken):
        if cards.known[first + card] == 1 - (pile >> card & 1):
            return 0.0
    after = first + taken
    weight = 1.0 if hand == left else 0.0
    if cards.decks[after] == NONE:
        weight = ways[after, left - hand]
    if taken == HAND:
        weight *= _hand_chance(chances, cards.sessions[first], hand)
    return weight


@compiled
def _hand_chance(chances: Array, election: int, drawn: int) -> float:
    total = 0.0
    for passed in range(HAND):
        total += chances[election, drawn, passed]
    return total


@compiled
def _redraw_session(state: SecretHitlerState, election: int, drawn: int, chances: Array) -> None:
    state.drawn[election] = drawn
    if election < state.election or state.phase != Phase.DISCARD:
        keeps_all = chances[election, drawn, drawn] if drawn < HAND else 0.0
        buries = uniform(state.rng) * _hand_chance(chances, election, drawn) >= keeps_all
        state.passed[election] = drawn - buries


@compiled
def _pile(cards: _Cards, first: int, size: int) -> int:
    pile = 0
    for card in range(size):
        pile |= cards.known[first + card] << card
    return pile
