"""How much each thing that a seat does says about its party, in the eyes of `bayes`."""

from typing import Annotated, NamedTuple

import numpy as np

from llm_envs.baselines.secret_hitler.habits import (
    Habit,
    Habits,
    grants_veto,
    tabulate,
    wants_veto,
)
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Float64, Float64s, Record, Shape, copy_record, new_record
from llm_envs.games.secret_hitler.state import FASCIST, HAND, MAX_PLAYERS, Public
from llm_envs.games.social.table import NONE


class Expectations(NamedTuple):
    """What `bayes` expects of the others.

    The defaults minimise its log loss on 149 games between people, with a weight of 0.7, and on
    games among `partisan` players. The last three were then set by trial.
    """

    habit: Habit = Habit((0.52, 0.62, 0.86), (0.2, 0.49, 0.94), 0.22, 0.47, 0.3)
    """Of any member of the team."""
    claim_slips: tuple[float, float] = (0.3, 0.35)
    """By party, the share of claims that are made at random."""
    card_slips: float = 0.02
    liberal_offers_choice: float = 0.13
    backs_team: tuple[float, float] = (0.73, 0.99)
    """How far a Fascist's vote leans to the team's governments, before and in Hitler's zone."""
    remark_odds: float = 1.12
    """A Liberal's accusation raises the odds against a seat by the square of this."""
    split_odds: float = 0.2
    """Before any vote, that the Fascists alone vote at random, against that everybody does."""
    dissent: float = 0.2
    """At such a table, how often a Liberal votes unlike the other Liberals."""


BLUNT = Expectations(Habit(), (0.1, 0.1), 0.05, 0, (0, 0), 1)
"""Of a table whose Fascists vote at random, as `loyal` does."""


class Evidence(Record):
    """`Expectations` for compiled code. The slips are in the habits."""

    habits: Habits
    card_slips: Float64
    backs_team: Annotated[Float64s, Shape(2)]
    remark_odds: Float64
    split_odds: Float64
    # Of those Liberals' votes against a coin's, by the numbers of ja and of nein.
    agreement: Annotated[Float64s, Shape(MAX_PLAYERS, MAX_PLAYERS)]


def evidence_of(expected: Expectations) -> Evidence:
    evidence = new_record(Evidence)
    habits = evidence.habits
    copy_record(habits, tabulate(expected.habit, expected.habit, expected.liberal_offers_choice))
    evidence.card_slips, evidence.remark_odds = expected.card_slips, expected.remark_odds
    evidence.backs_team[:] = expected.backs_team
    evidence.split_odds, counts = expected.split_odds, np.arange(MAX_PLAYERS)
    favouring_ja = np.outer((2 - 2 * expected.dissent) ** counts, (2 * expected.dissent) ** counts)
    evidence.agreement = (favouring_ja + favouring_ja.T) / 2
    # Slips keep anybody from being ruled out by a habit alone. A hand of one kind allows none.
    for choices in (habits.discards[:, :, 1:HAND], habits.enactments[:, :, 1]):
        choices += expected.card_slips * (0.5 - choices)
    claims = habits.draw_claims, habits.receipt_claims, habits.party_claims, habits.peek_claims
    for table in claims:
        for by_role, slips in zip(table, np.resize(expected.claim_slips, len(table)), strict=True):
            by_role += slips * (1 / table.shape[-1] - by_role)
    return evidence


@compiled
def presiding(
    table: Public,
    election: int,
    evidence: Evidence,
    party: int,
    urgency: int,
    drawn: int,
    passed: int,
) -> float:
    """The chance that a President of this party passes this hand, and does all that was seen."""
    chance: float = evidence.habits.discards[party, urgency, drawn, drawn - passed]
    answer, claim = table.vetoes[election], table.draw_claims[election]
    if answer != NONE:
        chance *= 0.8 if answer == grants_veto(party, passed) else 0.2
    if claim != NONE:
        policy = max(table.policies[election], FASCIST)
        chance *= evidence.habits.draw_claims[party, drawn, passed, policy, claim]
    return chance


@compiled
def enacting(
    table: Public, election: int, evidence: Evidence, party: int, urgency: int, passed: int
) -> float:
    """The chance that a Chancellor of this party does all that was seen, with this hand."""
    chance, policy, claim = 1.0, table.policies[election], table.receipt_claims[election]
    if policy != NONE:
        chance = evidence.habits.enactments[party, urgency, passed, policy]
    if table.vetoes[election] != NONE and not wants_veto(party, passed):
        chance *= evidence.card_slips
    if claim != NONE:
        chance *= evidence.habits.receipt_claims[party, passed, max(policy, FASCIST), claim]
    return chance
