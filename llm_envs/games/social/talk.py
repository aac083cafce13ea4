"""Discussion and claims, as moves.

In each round of a discussion every living seat makes one remark: it passes, accuses another or
vouches for another. Remarks are the first actions of every social game. A game with `role_fields`
lets a seat claim a role instead.
"""

from enum import IntEnum

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import emit
from llm_envs.core.events import EVERYONE
from llm_envs.core.types import Mask
from llm_envs.games.social.ballot import open_ballot
from llm_envs.games.social.table import NONE, Field, count_bits, living, next_among

MAX_ROUNDS = 10
PASS = 0
ACCUSE, VOUCH = 0, 1
OWN_ROLE = 0
"""The topic of a claim to hold a role."""


class TalkKind(IntEnum):
    """A game's `Kind` begins with these."""

    REMARK = 0  # stance and target, or NONE for a pass
    CLAIM = 1  # topic, what is claimed, when
    LIE = 2  # topic, the truth, when; for the liar alone


def remark_actions(most_seats: int) -> int:
    return 1 + 2 * most_seats


def role_fields(most_seats: int, roles: int) -> list[Field]:
    return [
        Field("cast", most_seats, (roles,)),  # how many seats were dealt each role
        Field("role_claims", roles - 1, (most_seats,)),  # each seat's latest
    ]


@compiled
def remark_action(stance: int, target: int) -> int:
    return 1 + 2 * target + stance


@compiled
def open_discussion(state: Record, phase: int, first: int, ballot_phase: int) -> None:
    """Its last remark opens a ballot of the living. Without talk, that opens at once."""
    state.phase, state.turn, state.ballot_phase = phase, first, ballot_phase
    state.remarks_left = state.talk * count_bits(living(state))
    if not state.remarks_left:
        open_ballot(state, ballot_phase, living(state))


@compiled
def allow_remarks(state: Record, mask: Mask) -> None:
    mask[PASS] = 1
    for target in range(len(state.alive)):
        allowed = state.alive[target] & (target != state.turn)
        mask[remark_action(ACCUSE, target)] = mask[remark_action(VOUCH, target)] = allowed


@compiled
def remark(state: Record, log: Record, action: int) -> None:
    """Make the remark of the seat on turn."""
    speaker = state.turn
    target, stance = NONE, NONE
    if action != PASS:
        target, stance = divmod(action - 1, 2)
        state.stances[speaker, target] = stance
    state.remarks[speaker] = action
    emit(log, TalkKind.REMARK, EVERYONE, speaker, stance, target, 0)
    yield_floor(state)


@compiled
def yield_floor(state: Record) -> None:
    state.remarks_left -= 1
    state.turn = next_among(living(state), state.turn)
    if not state.remarks_left:
        open_ballot(state, state.ballot_phase, living(state))


@compiled
def claim(state: Record, log: Record, topic: int, claimed: int, truth: int, when: int) -> None:
    """Announce the claim of the seat on turn. The game gives the numbers their meaning."""
    emit(log, TalkKind.CLAIM, EVERYONE, state.turn, topic, claimed, when)
    if claimed != truth:
        emit(log, TalkKind.LIE, 1 << state.turn, state.turn, topic, truth, when)


@compiled
def announce_cast(state: Record, log: Record, kind: int) -> None:
    """An event of that kind, with the role and its count, for each role in play."""
    for role in range(len(state.cast)):
        if state.cast[role]:
            emit(log, kind, EVERYONE, NONE, role, state.cast[role], 0)


@compiled
def allow_role_claims(state: Record, mask: Mask, first_action: int) -> None:
    for role in range(len(state.cast)):
        mask[first_action + role] = state.cast[role] > 0


@compiled
def claim_role(state: Record, log: Record, role: int, when: int) -> None:
    """In place of a remark."""
    state.role_claims[state.turn], state.remarks[state.turn] = role, PASS
    claim(state, log, OWN_ROLE, role, state.roles[state.turn], when)
    yield_floor(state)
