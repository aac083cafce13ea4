"""Decisions like a series' positions, for a forecast that should not wait for them to be graded."""

import math
from itertools import chain, islice
from typing import TypeAlias

from llm_envs.core.moves import GameRecord
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.positions.blocks import Series
from llm_envs.positions.decisions import VariedPlay
from llm_envs.positions.position import Position
from llm_envs.positions.splits import Split

Weighted: TypeAlias = tuple[Position | GameRecord, float]
"""A game up to a decision, and how many positions it stands for."""

_FEW = 12
"""So few positions may be unlike any sample, and are soon made."""


def sample_decisions(
    scoring: Scoring, seed: int, split: Split, wanted: int, size: int
) -> list[Weighted]:
    """Decisions that stand for the first `wanted` positions.

    Those in the cache stand for themselves, and `size` ungraded ones from varied play for the rest.
    """
    series = Series(scoring, seed, split)
    known = list(series.first(wanted)) if wanted <= min(_FEW, size) else series.stored(wanted)
    sample: list[Weighted] = [(position, 1.0) for position in known]
    if len(known) >= min(wanted, size):
        return sample
    rest = wanted - len(known)
    return sample + [
        (each, rest * share) for each, share in ungraded_decisions(scoring, seed, size)
    ]


def ungraded_decisions(scoring: Scoring, seed: int, size: int) -> list[Weighted]:
    """Decisions whose weights add up to 1. A later one more often has a clearly best move."""
    play = VariedPlay(scoring)
    games = (play.decisions(derive(seed, "sample", game)) for game in range(100 * size))
    records = [env.record() for env in islice(chain.from_iterable(games), size)]
    weights = [math.sqrt(1 + len(record.moves)) for record in records]
    return [
        (record, weight / sum(weights)) for record, weight in zip(records, weights, strict=True)
    ]
