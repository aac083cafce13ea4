"""How the baselines handle cards and claims, as tables of chances.

The policies sample from these tables, and the posterior weighs evidence by them. Each is indexed
by style, then role, then what its name's comment lists; the last index is the choice.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.social.inference import sample
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.deck import liberals_in
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    FASCIST,
    FASCIST_GOAL,
    HAND,
    HITLER,
    LIBERAL,
    LIBERAL_GOAL,
    Phase,
)

ROLES = 3


class Habit(NamedTuple):
    """The chances of a Fascist, or of Hitler. The first two are by urgency."""

    discards_liberal: tuple[float, float, float] = (1, 1, 1)
    enacts_fascist: tuple[float, float, float] = (1, 1, 1)
    frames_chancellor: float = 0
    frames_suspect: float = 0


class PlayStyle(NamedTuple):
    fascist: Habit
    hitler: Habit
    liberal_offers_choice: float = 0
    """How often a Liberal who draws two Liberal cards passes one of each, as a test."""
    claim_slips: float = 0.03
    """The share of claims that the posterior expects to be made at random."""

    def of(self, role: int) -> Habit:
        return self.hitler if role == HITLER else self.fascist


# `loyal` is blunt, and `bayes` cunning. The third style only lets the posterior
# recognise people, and its numbers are rounded from 149 games played on secrethitler.io.
BLUNT, CUNNING, PERSON = 0, 1, 2
_AS_PEOPLE_DO = Habit((0.6, 0.85, 0.85), (0.35, 0.55, 0.95), 0.3, 0.5)
_STYLES = (
    PlayStyle(Habit(), Habit()),
    PlayStyle(Habit((0.7, 0.9, 1), (0.4, 0.7, 1), 0.25, 0.3), Habit((0.2, 0.5, 1), (0.1, 0.3, 1))),
    PlayStyle(_AS_PEOPLE_DO, _AS_PEOPLE_DO, 0.25, 0.15),
)
STYLES = len(_STYLES)
CLAIM_SLIPS = np.array([style.claim_slips for style in _STYLES])

Chances = dict[int, float]


def _table(rule: Callable[..., Chances], *shape: int) -> Array:
    table = np.zeros((STYLES, ROLES, *shape))
    for index in np.ndindex(table.shape[:-1]):
        for choice, chance in rule(_STYLES[index[0]], *index[1:]).items():
            table[index][choice] = chance
    return table


def _either(first: int, chance: float, second: int) -> Chances:
    return {first: 1.0} if first == second else {first: chance, second: 1 - chance}


def _discard(style: PlayStyle, role: int, urgency: int, drawn: int) -> Chances:
    as_liberal = style.liberal_offers_choice * (drawn == 2)
    chance = as_liberal if role == LIBERAL else style.of(role).discards_liberal[urgency]
    return _either(int(drawn > 0), chance, int(drawn == HAND))


def _enact(style: PlayStyle, role: int, urgency: int, passed: int) -> Chances:
    chance = 0 if role == LIBERAL else style.of(role).enacts_fascist[urgency]
    return _either(int(passed == HAND - 1), chance, int(passed > 0))


def _draw_claim(style: PlayStyle, role: int, drawn: int, passed: int, policy: int) -> Chances:
    """A Fascist names the hand with which a Liberal would have done the same."""
    if role == LIBERAL:
        return {drawn: 1.0}
    if policy == LIBERAL:
        return {drawn if passed == HAND - 1 else 1: 1.0}
    return _either(1, style.of(role).frames_chancellor * (passed == 0), 0)


def _receipt_claim(style: PlayStyle, role: int, passed: int, policy: int) -> Chances:
    return {passed if LIBERAL in (role, policy) else 0: 1.0}


def _party_claim(style: PlayStyle, role: int, party: int) -> Chances:
    if role == LIBERAL:
        return {party: 1.0}
    return _either(FASCIST, style.of(role).frames_suspect * (party == LIBERAL), LIBERAL)


def _peek_claim(style: PlayStyle, role: int, seen: int) -> Chances:
    """A blunt Fascist prepares the excuse for the next Fascist policy."""
    return {0 if role != LIBERAL and style is _STYLES[BLUNT] else seen: 1.0}


DISCARDS = _table(_discard, 3, HAND + 1, 2)  # urgency, drawn
ENACTMENTS = _table(_enact, 3, HAND, 2)  # urgency, passed
DRAW_CLAIMS = _table(_draw_claim, HAND + 1, HAND, 2, HAND + 1)  # drawn, passed, policy
RECEIPT_CLAIMS = _table(_receipt_claim, HAND, 2, HAND)  # passed, policy
PARTY_CLAIMS = _table(_party_claim, 2, 2)  # party
PEEK_CLAIMS = _table(_peek_claim, HAND + 1, HAND + 1)  # seen


@compiled
def urgency_of(liberal_policies: int, fascist_policies: int) -> int:
    """2 when the next policy may end the game, 1 when the Liberals are near, else 0."""
    if liberal_policies == LIBERAL_GOAL - 1 or fascist_policies == FASCIST_GOAL - 1:
        return 2
    return int(liberal_policies == LIBERAL_GOAL - 2)


@compiled
def wants_veto(role: int, passed: int) -> bool:
    """Whether the hand holds only the other party's cards."""
    return passed == (0 if role == LIBERAL else HAND - 1)


@compiled
def grants_veto(role: int, passed: int) -> bool:
    """Unless a refusal would force a policy of one's own party."""
    return passed != (HAND - 1 if role == LIBERAL else 0)


@compiled
def habitual(seen: View, style: int, stream: Stream) -> int:
    """The action of a seat that is to play a card or make a claim, or else -1."""
    phase, now, role = seen.phase, seen.election, seen.roles[seen.seat]
    drawn, passed, learned = seen.drawn[now], seen.passed[now], seen.learned[now]
    # A vetoed hand is spoken of as one that gave a Fascist policy.
    policy = max(seen.policies[now], FASCIST)
    urgency = urgency_of(seen.tracks[LIBERAL], seen.tracks[FASCIST])
    if phase == Phase.DISCARD:
        return state.DISCARD + sample(stream, DISCARDS[style, role, urgency, drawn])
    if phase == Phase.ENACTMENT:
        return state.ENACT + sample(stream, ENACTMENTS[style, role, urgency, passed])
    if phase == Phase.DRAW_CLAIM:
        return state.CLAIM_THREE + sample(stream, DRAW_CLAIMS[style, role, drawn, passed, policy])
    if phase == Phase.RECEIPT_CLAIM:
        return state.CLAIM_TWO + sample(stream, RECEIPT_CLAIMS[style, role, passed, policy])
    if phase == Phase.PARTY_CLAIM:
        return state.CLAIM_PARTY + sample(stream, PARTY_CLAIMS[style, role, learned])
    if phase == Phase.PEEK_CLAIM:
        return state.CLAIM_THREE + sample(stream, PEEK_CLAIMS[style, role, liberals_in(learned)])
    return -1
