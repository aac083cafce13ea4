"""Discussion and claims, as moves.

In each round of a discussion every living seat makes one remark: it passes, accuses another or
vouches for another. Remarks are the first actions of every social game. A game with a `RoleTable`
lets a seat claim a role instead.
"""

from typing import Annotated, NamedTuple

from llm_envs.compiled.events import Log, emit, event
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s, Shape
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE, MAX_SEATS
from llm_envs.core.types import Mask
from llm_envs.games.social.ballot import open_ballot
from llm_envs.games.social.table import NONE, SocialState, Table, living

MAX_ROUNDS = 10
PASS = 0
ACCUSE, VOUCH = 0, 1
OWN_ROLE = 0
"""The topic of a claim to hold a role."""


class RoleTable(Table):
    """The first public fields of a game in which a seat may claim a role."""

    cast: Annotated[Int8s, Shape(MAX_SEATS)]  # how many seats were dealt each role
    role_claims: Annotated[Int8s, Shape(MAX_SEATS)]  # each seat's latest


class RoleState(SocialState, RoleTable):
    """The state of such a game."""


@event("remark")
class Remark(NamedTuple):
    """An accusation or a word in somebody's favour. In a pass, both fields are NONE."""

    stance: int
    target: int


@event("claim")
class Claim(NamedTuple):
    """A statement that is true or false. The game numbers its topics, and its times."""

    topic: int
    claimed: int
    when: int


@event("lie")
class Lie(NamedTuple):
    """The truth behind a false claim, which only the liar sees."""

    topic: int
    truth: int
    when: int


@event("cast")
class InPlay(NamedTuple):
    """A role that was dealt, and to how many seats."""

    role: int
    copies: int


def remark_actions(most_seats: int) -> int:
    return 1 + 2 * most_seats


@compiled
def remark_action(stance: int, target: int) -> int:
    return 1 + 2 * target + stance


@compiled
def open_discussion(state: SocialState, phase: int, first: int, ballot_phase: int) -> None:
    """Begin a discussion, which ends in a ballot of the living. Without talk it ends at once."""
    state.phase, state.turn, state.ballot_phase = phase, first, ballot_phase
    state.remarks_left = state.talk * count_seats(living(state))
    if not state.remarks_left:
        open_ballot(state, ballot_phase, living(state))


@compiled
def allow_remarks(state: SocialState, mask: Mask) -> None:
    mask[PASS] = 1
    for target in range(len(state.alive)):
        allowed = state.alive[target] & (target != state.turn)
        mask[remark_action(ACCUSE, target)] = mask[remark_action(VOUCH, target)] = allowed


@compiled
def remark(state: SocialState, log: Log, action: int) -> None:
    """Make the remark of the seat on turn, and pass the turn on."""
    note_remark(state, log, action)
    yield_floor(state)


@compiled
def note_remark(state: SocialState, log: Log, action: int) -> None:
    speaker = state.turn
    target, stance = NONE, NONE
    if action != PASS:
        target, stance = divmod(action - 1, 2)
        state.stances[speaker, target] = stance
    state.remarks[speaker] = action
    emit(log, EVERYONE, speaker, Remark(stance, target))


@compiled
def yield_floor(state: SocialState) -> None:
    """Give the turn to the next speaker, or after the last remark open the ballot."""
    state.remarks_left -= 1
    state.turn = next_among(living(state), state.turn)
    if not state.remarks_left:
        open_ballot(state, state.ballot_phase, living(state))


@compiled
def claim(state: SocialState, log: Log, topic: int, claimed: int, truth: int, when: int) -> None:
    """Announce the claim of the seat on turn."""
    emit(log, EVERYONE, state.turn, Claim(topic, claimed, when))
    if claimed != truth:
        emit(log, 1 << state.turn, state.turn, Lie(topic, truth, when))


@compiled
def announce_cast(table: RoleTable, log: Log) -> None:
    for role in range(len(table.cast)):
        if table.cast[role]:
            emit(log, EVERYONE, NONE, InPlay(role, table.cast[role]))


@compiled
def allow_role_claims(table: RoleTable, mask: Mask, first_action: int) -> None:
    for role in range(len(table.cast)):
        mask[first_action + role] = table.cast[role] > 0


@compiled
def claim_role(state: RoleState, log: Log, role: int, when: int) -> None:
    """Claim a role for the seat on turn, in place of its remark."""
    state.role_claims[state.turn], state.remarks[state.turn] = role, PASS
    claim(state, log, OWN_ROLE, role, state.roles[state.turn], when)
    yield_floor(state)
