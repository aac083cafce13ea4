"""The poker baselines behind one compiled function, for play-outs."""

from enum import IntEnum
from typing import NamedTuple

from llm_envs.baselines.poker.cfr import table
from llm_envs.baselines.poker.cfr.table import Tables, load_tables
from llm_envs.baselines.poker.odds import bet_by_equity, play_the_odds, sensible_draw
from llm_envs.baselines.poker.rankings import Rankings, load_rankings
from llm_envs.baselines.poker.shark import LOOSE, SHARK, Temperament, play_the_ranges, tabled_equity
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, pick
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker.observe import TO_CALL
from llm_envs.games.poker.table import CALL, DISCARD, FOLD


class PlayingStyle(IntEnum):
    """Which baseline plays a seat."""

    RANDOM = 0
    CALL = 1
    EQUITY = 2
    CFR = 3
    FOLD = 4
    SHARK = 5
    # The rest are no baselines. They stand for players who cannot be simulated.
    LOOSE = 6
    """`shark`'s method with a loose and passive temperament."""
    QUICK_EQUITY = 7
    """`equity`'s method with a look-up in place of its trials."""


class Knowledge(NamedTuple):
    """What the players look up."""

    cfr: Tables
    rankings: Rankings
    shark: Temperament = SHARK
    loose: Temperament = LOOSE


def load_knowledge(game: str) -> Knowledge:
    return Knowledge(load_tables(game), load_rankings(game))


@compiled
def choose(style: int, view: Array, mask: Mask, stream: Stream, knowledge: Knowledge) -> int:
    """`cfr` plays by its table alone here, and never by its solver."""
    if style == PlayingStyle.CFR.value:
        if len(mask) > DISCARD:
            return table.choose_draw(view, mask, stream, knowledge.cfr)
        return table.choose(view, mask, stream, knowledge.cfr)
    if style == PlayingStyle.QUICK_EQUITY.value and mask[CALL]:
        equity = tabled_equity(view, len(mask) > DISCARD, knowledge.rankings)
        return bet_by_equity(equity, view, mask)
    if style >= PlayingStyle.SHARK.value:
        temperament = knowledge.shark if style == PlayingStyle.SHARK.value else knowledge.loose
        return play_the_ranges(temperament, view, mask, stream, knowledge.rankings)
    return decide(style, view, mask, stream)


@compiled
def decide(style: int, view: Array, mask: Mask, stream: Stream) -> int:
    """The action of a baseline that looks nothing up, or -1 if the seat has none."""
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
