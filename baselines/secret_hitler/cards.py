"""What policies, claims and powers say about the roles.

Hands from one deck are not independent, so each hypothesis carries a distribution over the
number of Liberal cards left in the deck.
"""

import numpy as np
from scipy.special import comb

from llm_envs.baselines.secret_hitler.habits import (
    CLAIM_SLIPS,
    DISCARDS,
    DRAW_CLAIMS,
    ENACTMENTS,
    PARTY_CLAIMS,
    PEEK_CLAIMS,
    RECEIPT_CLAIMS,
    ROLES,
    STYLES,
    grants_veto,
    urgency_of,
    wants_veto,
)
from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.deck import liberals_in
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    FASCIST,
    FASCIST_CARDS,
    HAND,
    HITLER,
    HITLER_ZONE,
    LIBERAL,
    LIBERAL_CARDS,
    Ending,
    Power,
    party_of,
)
from llm_envs.games.social.table import NONE

# The share of cards played at random. It keeps any player from being ruled out by a habit alone.
CARD_SLIPS = 0.03

_DECK = LIBERAL_CARDS + FASCIST_CARDS
_COUNTS = LIBERAL_CARDS + 1
_size, _cards, _left, _hand = np.ogrid[: _DECK + 1, : HAND + 1, :_COUNTS, : HAND + 1]
# By deck size, cards drawn, Liberal cards left after the draw, and Liberal cards drawn.
_DRAWS = np.ascontiguousarray(
    comb(_left + _hand, _hand)
    * comb(_size - _left - _hand, _cards - _hand)
    / np.maximum(comb(_size, _cards), 1)
)


@compiled
def card_evidence(seen: View, assignments: Array, me: int) -> Array:
    """The likelihood of all before each election, and last of all so far, by style and assignment.

    `me` is the seat whose secrets count, or NONE for the public record alone.
    """
    evidence = np.empty((seen.election + 2, STYLES, len(assignments)))
    decks = np.zeros((STYLES, len(assignments), _COUNTS + HAND))
    for index in range(len(assignments)):
        possible = me == NONE or _agrees(seen, assignments[index])
        for style in range(STYLES):
            evidence[0, style, index] = decks[style, index, LIBERAL_CARDS] = possible
    size, liberal, fascist, peek = _DECK, 0, 0, NONE
    for election in range(seen.election + 1):
        president, chancellor = seen.presidents[election], seen.chancellors[election]
        policy, chaos = seen.policies[election], seen.chaos_policies[election]
        if seen.elected[election] == 1 and fascist >= HITLER_ZONE:
            won = election == seen.election and seen.ending == Ending.HITLER_ELECTED
            _weigh(decks, assignments, chancellor, chancellor, _is_hitler(won))
        if policy != NONE or seen.vetoes[election] == 1:
            hands = _session(seen, election, me, urgency_of(liberal, fascist))
            peeker = seen.presidents[peek] if peek != NONE else president
            seats, peeks = (president, chancellor, peeker), _peek(seen, peek, me)
            _draw(decks, assignments, _DRAWS[size, HAND], seats, hands, peeks)
            liberal, fascist = liberal + (policy == LIBERAL), fascist + (policy == FASCIST)
            size, peek = _replenish(decks, size - HAND, liberal, fascist), NONE
        if chaos != NONE:
            hands = np.zeros((STYLES, ROLES, ROLES, HAND + 1))
            for style, first, second in np.ndindex((STYLES, ROLES, ROLES)):
                hands[style, first, second, chaos] = 1
            seats, peeks = (president, chancellor, president), np.ones((STYLES, ROLES, HAND + 1))
            _draw(decks, assignments, _DRAWS[size, 1], seats, hands, peeks)
            liberal, fascist = liberal + (chaos == LIBERAL), fascist + (chaos == FASCIST)
            size, peek = _replenish(decks, size - 1, liberal, fascist), NONE
        if seen.powers[election] == Power.PEEK:
            peek = election
        elif seen.targets[election] != NONE:
            _weigh(
                decks, assignments, president, seen.targets[election], _power(seen, election, me)
            )
        changed = seen.elected[election] == 1 or chaos != NONE
        for style in range(STYLES):
            for index in range(len(assignments)):
                total = evidence[election, style, index]
                if changed and total:
                    total = 0.0
                    for count in range(_COUNTS):
                        total += decks[style, index, count]
                evidence[election + 1, style, index] = total
    return evidence


@compiled
def _agrees(seen: View, roles: Array) -> bool:
    wrong = 0
    for seat in range(len(roles)):
        wrong += seen.roles[seat] != NONE and seen.roles[seat] != roles[seat]
    return wrong == 0


@compiled
def _slipping(chance: float, slips: float, choices: int) -> float:
    return (1 - slips) * chance + slips / choices


@compiled
def _session(seen: View, election: int, me: int, urgency: int) -> Array:
    """The session's likelihood by style, the President's role, the Chancellor's, and the draw."""
    hands = np.zeros((STYLES, ROLES, ROLES, HAND + 1))
    presides, enacts = seen.presidents[election] == me, seen.chancellors[election] == me
    policy = seen.policies[election]
    for drawn in range(HAND + 1):
        for passed in range(max(drawn - 1, 0), min(drawn + 1, HAND)):
            if (
                (presides and drawn != seen.drawn[election])
                or ((presides or enacts) and passed != seen.passed[election])
                or (policy != NONE and passed == (0 if policy == LIBERAL else HAND - 1))
            ):
                continue
            for style in range(STYLES):
                for first in range(ROLES):
                    by_president = 1.0
                    if not presides:
                        by_president = _presiding(
                            seen, election, style, first, urgency, drawn, passed
                        )
                    for second in range(ROLES):
                        by_chancellor = 1.0
                        if not enacts:
                            by_chancellor = _enacting(
                                seen, election, style, second, urgency, passed
                            )
                        hands[style, first, second, drawn] += by_president * by_chancellor
    return hands


@compiled
def _presiding(
    seen: View, election: int, style: int, role: int, urgency: int, drawn: int, passed: int
) -> float:
    chance = 1.0
    if 0 < drawn < HAND:
        chance = _slipping(DISCARDS[style, role, urgency, drawn, drawn - passed], CARD_SLIPS, 2)
    answer = seen.vetoes[election]
    if answer != NONE:
        chance *= 0.8 if answer == grants_veto(role, passed) else 0.2
    claim = seen.draw_claims[election]
    if claim != NONE:
        policy = max(seen.policies[election], FASCIST)
        told = DRAW_CLAIMS[style, role, drawn, passed, policy, claim]
        chance *= _slipping(told, CLAIM_SLIPS[style], HAND + 1)
    return chance


@compiled
def _enacting(seen: View, election: int, style: int, role: int, urgency: int, passed: int) -> float:
    chance, policy = 1.0, seen.policies[election]
    if passed == 1 and policy != NONE:
        chance = _slipping(ENACTMENTS[style, role, urgency, passed, policy], CARD_SLIPS, 2)
    if seen.vetoes[election] != NONE and not wants_veto(role, passed):
        chance *= CARD_SLIPS
    claim = seen.receipt_claims[election]
    if claim != NONE:
        told = RECEIPT_CLAIMS[style, role, passed, max(policy, FASCIST), claim]
        chance *= _slipping(told, CLAIM_SLIPS[style], HAND)
    return chance


@compiled
def _peek(seen: View, election: int, me: int) -> Array:
    """The likelihood of a peek at the cards now drawn, by style, the peeker's role and the draw."""
    told = np.ones((STYLES, ROLES, HAND + 1))
    if election != NONE:
        claim = seen.power_claims[election]
        for style, role, drawn in np.ndindex(told.shape):
            if seen.presidents[election] == me:
                told[style, role, drawn] = drawn == liberals_in(seen.learned[election])
            elif claim != NONE:
                chance = PEEK_CLAIMS[style, role, drawn, claim]
                told[style, role, drawn] = _slipping(chance, CLAIM_SLIPS[style], HAND + 1)
    return told


@compiled
def _is_hitler(fact: bool) -> Array:
    chances = np.empty((STYLES, ROLES, ROLES))
    for style, first, second in np.ndindex(chances.shape):
        chances[style, first, second] = (second == HITLER) == fact
    return chances


@compiled
def _power(seen: View, election: int, me: int) -> Array:
    """The likelihood of what came of a power, by style, the President's role and the target's."""
    power, claim = seen.powers[election], seen.power_claims[election]
    if power == Power.EXECUTION:
        return _is_hitler(election == seen.election and seen.ending == Ending.HITLER_EXECUTED)
    chances = np.ones((STYLES, ROLES, ROLES))
    if power == Power.INVESTIGATION:
        for style, role, target in np.ndindex(chances.shape):
            if seen.presidents[election] == me:
                chances[style, role, target] = party_of(target) == seen.learned[election]
            elif claim != NONE:
                told = PARTY_CLAIMS[style, role, party_of(target), claim]
                chances[style, role, target] = _slipping(told, CLAIM_SLIPS[style], 2)
    return chances


@compiled
def _weigh(decks: Array, assignments: Array, first: int, second: int, chances: Array) -> None:
    for style in range(STYLES):
        for index in range(len(assignments)):
            chance = chances[style, assignments[index, first], assignments[index, second]]
            for count in range(_COUNTS):
                decks[style, index, count] *= chance


@compiled
def _draw(
    decks: Array,
    assignments: Array,
    odds: Array,
    seats: tuple[int, ...],
    hands: Array,
    peeks: Array,
) -> None:
    """Take cards off each deck. `seats` are the President, the Chancellor and the peeker."""
    president, chancellor, peeker = seats
    for style in range(STYLES):
        for index in range(len(assignments)):
            first, second = assignments[index, president], assignments[index, chancellor]
            third = assignments[index, peeker]
            for left in range(_COUNTS):
                total = 0.0
                for hand in range(HAND + 1):
                    chance = hands[style, first, second, hand] * peeks[style, third, hand]
                    total += decks[style, index, left + hand] * odds[left, hand] * chance
                decks[style, index, left] = total


@compiled
def _replenish(decks: Array, size: int, liberal: int, fascist: int) -> int:
    """The deck's size after any shuffle, which makes its contents certain again."""
    if size >= HAND:
        return size
    for style in range(STYLES):
        for index in range(decks.shape[1]):
            total = 0.0
            for count in range(_COUNTS):
                total += decks[style, index, count]
                decks[style, index, count] = 0.0
            decks[style, index, LIBERAL_CARDS - liberal] = total
    return _DECK - liberal - fascist
