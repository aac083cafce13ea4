"""How the baselines handle cards and claims, as tables of chances.

The policies sample from such tables, and the posterior weighs evidence by them.
"""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Float64s, Record, Shape, new_record
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.deck import liberals_in
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    FASCIST,
    FASCIST_GOAL,
    HAND,
    HITLER,
    HITLER_ZONE,
    LIBERAL,
    LIBERAL_GOAL,
    Phase,
)
from llm_envs.games.social.table import NONE

ROLES = URGENCIES = 3


class Habit(NamedTuple):
    """The chances of a Fascist, or of Hitler. The first two are by urgency. These are `loyal`'s."""

    discards_liberal: tuple[float, float, float] = (1, 1, 1)
    enacts_fascist: tuple[float, float, float] = (1, 1, 1)
    frames_chancellor: float = 0
    frames_suspect: float = 0
    hides_peek: float = 1


class Habits(Record):
    """Each table is indexed by role, then by what its comment names, and last by the choice."""

    discards: Annotated[Float64s, Shape(ROLES, URGENCIES, HAND + 1, 2)]  # urgency, drawn
    enactments: Annotated[Float64s, Shape(ROLES, URGENCIES, HAND, 2)]  # urgency, passed
    draw_claims: Annotated[Float64s, Shape(ROLES, HAND + 1, HAND, 2, HAND + 1)]  # hands, policy
    receipt_claims: Annotated[Float64s, Shape(ROLES, HAND, 2, HAND)]  # passed, policy
    party_claims: Annotated[Float64s, Shape(ROLES, 2, 2)]  # party
    peek_claims: Annotated[Float64s, Shape(ROLES, HAND + 1, HAND + 1)]  # hand


Chances = dict[int, float]


def tabulate(fascist: Habit, hitler: Habit, liberal_offers_choice: float = 0) -> Habits:
    """`liberal_offers_choice` is how often a Liberal who draws two Liberal cards passes one."""
    habits = new_record(Habits)
    rules: list[tuple[Array, Callable[..., Chances]]] = [
        (habits.discards, _discard),
        (habits.enactments, _enact),
        (habits.draw_claims, _draw_claim),
        (habits.receipt_claims, _receipt_claim),
        (habits.party_claims, _party_claim),
        (habits.peek_claims, _peek_claim),
    ]
    by_role = {FASCIST: fascist, HITLER: hitler, LIBERAL: None}
    for table, rule in rules:
        for index in np.ndindex(table.shape[:-1]):
            for choice, chance in rule(by_role[index[0]], *index[1:]).items():
                table[index][choice] = chance
    habits.discards[LIBERAL, :, 2] = 1 - liberal_offers_choice, liberal_offers_choice
    return habits


# In each of these rules a Liberal, who plays Liberal cards and tells the truth, has no habit.


def _either(first: int, chance: float, second: int) -> Chances:
    return {first: 1.0} if first == second else {first: chance, second: 1 - chance}


def _discard(habit: Habit | None, urgency: int, drawn: int) -> Chances:
    chance = habit.discards_liberal[urgency] if habit else 0
    return _either(int(drawn > 0), chance, int(drawn == HAND))


def _enact(habit: Habit | None, urgency: int, passed: int) -> Chances:
    chance = habit.enacts_fascist[urgency] if habit else 0
    return _either(int(passed == HAND - 1), chance, int(passed > 0))


def _draw_claim(habit: Habit | None, drawn: int, passed: int, policy: int) -> Chances:
    """A Fascist names the hand with which a Liberal would have done the same."""
    if not habit:
        return {drawn: 1.0}
    if policy == LIBERAL:
        return {drawn if passed == HAND - 1 else 1: 1.0}
    return _either(1, habit.frames_chancellor if passed == 0 else 0, 0)


def _receipt_claim(habit: Habit | None, passed: int, policy: int) -> Chances:
    return {0 if habit and policy == FASCIST else passed: 1.0}


def _party_claim(habit: Habit | None, party: int) -> Chances:
    if not habit:
        return {party: 1.0}
    return _either(FASCIST, habit.frames_suspect if party == LIBERAL else 0, LIBERAL)


def _peek_claim(habit: Habit | None, seen: int) -> Chances:
    """A Fascist may prepare the excuse for the next Fascist policy."""
    return _either(0, habit.hides_peek if habit else 0, seen)


@compiled
def urgency_of(liberal_policies: int, fascist_policies: int) -> int:
    """2 when the next policy may end the game, 1 when either side is near, else 0."""
    if liberal_policies == LIBERAL_GOAL - 1 or fascist_policies == FASCIST_GOAL - 1:
        return 2
    return int(liberal_policies == LIBERAL_GOAL - 2 or fascist_policies >= HITLER_ZONE)


@compiled
def wants_veto(role: int, passed: int) -> bool:
    """Whether the hand holds only the other party's cards."""
    return passed == (0 if role == LIBERAL else HAND - 1)


@compiled
def grants_veto(role: int, passed: int) -> bool:
    """Unless a refusal would force a policy of one's own party."""
    return passed != (HAND - 1 if role == LIBERAL else 0)


@compiled
def habitual(seen: View, habits: Habits) -> tuple[int, Array]:
    """For a seat that is to play a card or make a claim, the first action and the chances.

    In any other phase the first action is NONE.
    """
    phase, now, role = seen.phase, seen.election, seen.roles[seen.seat]
    drawn, passed, learned = seen.drawn[now], seen.passed[now], seen.learned[now]
    # A vetoed hand is spoken of as one that gave a Fascist policy.
    policy = max(seen.policies[now], FASCIST)
    urgency = urgency_of(seen.tracks[LIBERAL], seen.tracks[FASCIST])
    if phase == Phase.DISCARD:
        return state.DISCARD, habits.discards[role, urgency, drawn]
    if phase == Phase.ENACTMENT:
        return state.ENACT, habits.enactments[role, urgency, passed]
    if phase == Phase.DRAW_CLAIM:
        return state.CLAIM_THREE, habits.draw_claims[role, drawn, passed, policy]
    if phase == Phase.RECEIPT_CLAIM:
        return state.CLAIM_TWO, habits.receipt_claims[role, passed, policy]
    if phase == Phase.PARTY_CLAIM:
        return state.CLAIM_PARTY, habits.party_claims[role, learned]
    if phase == Phase.PEEK_CLAIM:
        return state.CLAIM_THREE, habits.peek_claims[role, liberals_in(learned)]
    return NONE, habits.party_claims[role, 0]
