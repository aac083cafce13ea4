"""The poker baselines that need no table behind one compiled function, for simulations."""

from enum import IntEnum

from llm_envs.baselines.poker.odds import play_the_odds, sensible_draw
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, pick
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker.observe import TO_CALL
from llm_envs.games.poker.table import CALL, DISCARD, FOLD


class PlayingStyle(IntEnum):
    """Which baseline plays a seat."""

    UNKNOWN = -1
    RANDOM = 0
    CALL = 1
    EQUITY = 2
    CFR = 3
    FOLD = 4


@compiled
def decide(style: int, view: Array, mask: Mask, stream: Stream) -> int:
    """An action, or -1 if the seat has none. CFR is not played here."""
    if not (mask[CALL] or mask[-1]):
        return -1
    if style == PlayingStyle.RANDOM.value:
        return pick(stream, mask)
    if style == PlayingStyle.FOLD.value:
        if not mask[CALL]:
            return DISCARD
        return FOLD if view[TO_CALL] > 0 else CALL
    if not mask[CALL]:
        return sensible_draw(view)
    if style == PlayingStyle.CALL.value:
        return CALL
    return play_the_odds(view, mask, stream)
