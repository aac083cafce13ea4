"""Discussion and claims, as moves.

In each round of a discussion every living seat makes one remark: it passes, accuses another or
vouches for another. Remarks are the first actions of every social game.
"""

from enum import IntEnum

from llm_envs.core.events import EVERYONE
from llm_envs.core.jit import Record, compiled
from llm_envs.core.log import emit
from llm_envs.core.types import Mask
from llm_envs.games.social.table import NONE, count_bits, living, next_among

MAX_ROUNDS = 10
PASS = 0
ACCUSE, VOUCH = 0, 1


class TalkKind(IntEnum):
    """A game's `Kind` begins with these."""

    REMARK = 0  # stance and target, or NONE for a pass
    CLAIM = 1  # topic, what is claimed, when
    LIE = 2  # topic, the truth, when; for the liar alone


def remark_actions(most_seats: int) -> int:
    return 1 + 2 * most_seats


@compiled
def remark_action(stance: int, target: int) -> int:
    return 1 + 2 * target + stance


@compiled
def open_discussion(state: Record, first: int) -> None:
    state.remarks_left = state.talk * count_bits(living(state))
    state.turn = first


@compiled
def allow_remarks(state: Record, mask: Mask) -> None:
    mask[PASS] = 1
    for target in range(len(state.alive)):
        allowed = state.alive[target] & (target != state.turn)
        mask[remark_action(ACCUSE, target)] = mask[remark_action(VOUCH, target)] = allowed


@compiled
def remark(state: Record, log: Record, action: int) -> bool:
    """Make the remark of the seat on turn. True if it ends the discussion."""
    speaker = state.turn
    target, stance = NONE, NONE
    if action != PASS:
        target, stance = divmod(action - 1, 2)
        state.stances[speaker, target] = stance
    state.remarks[speaker] = action
    emit(log, TalkKind.REMARK, EVERYONE, speaker, stance, target, 0)
    state.remarks_left -= 1
    state.turn = next_among(living(state), speaker)
    return bool(state.remarks_left == 0)


@compiled
def claim(state: Record, log: Record, topic: int, claimed: int, truth: int, when: int) -> None:
    """Announce the claim of the seat on turn. The game gives the numbers their meaning."""
    emit(log, TalkKind.CLAIM, EVERYONE, state.turn, topic, claimed, when)
    if claimed != truth:
        emit(log, TalkKind.LIE, 1 << state.turn, state.turn, topic, truth, when)
