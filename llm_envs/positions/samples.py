"""Decisions like a series' positions, for a forecast that should not wait for them to be graded."""

from itertools import chain, islice
from typing import TypeAlias

from llm_envs.core.moves import GameRecord
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.positions.blocks import Series
from llm_envs.positions.decisions import VariedPlay
from llm_envs.positions.position import Position

Weighted: TypeAlias = tuple[Position | GameRecord, float]
"""A game up to a decision, and how many positions it stands for."""

_FEW = 12
"""So few positions may be unlike any sample, and are soon made."""


def sample_decisions(scoring: Scoring, seed: int, wanted: int, size: int) -> list[Weighted]:
    """Decisions that stand for the first `wanted` positions.

    Those in the cache stand for themselves, and `size` ungraded ones from varied play for the rest.
    """
    series = Series(scoring, seed)
    known = list(series.first(wanted)) if wanted <= min(_FEW, size) else series.stored(wanted)
    sample: list[Weighted] = [(position, 1.0) for position in known]
    if len(known) >= min(wanted, size):
        return sample
    drawn = ungraded_decisions(scoring, seed, size)
    return sample + [(record, (wanted - len(known)) / len(drawn)) for record in drawn]


def ungraded_decisions(scoring: Scoring, seed: int, size: int) -> list[GameRecord]:
    play = VariedPlay(scoring)
    games = (play.decisions(derive(seed, "sample", game)) for game in range(100 * size))
    return [env.record() for env in islice(chain.from_iterable(games), size)]
