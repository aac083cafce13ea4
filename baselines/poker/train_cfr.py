"""Train `cfr`: `python -m llm_envs.baselines.poker.train_cfr [--deals N] [--out F]`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from rich.progress import track

from llm_envs.baselines.poker.abstraction import HANDS, MOVES, SHAPE, SITUATIONS
from llm_envs.baselines.poker.mccfr import iterate
from llm_envs.baselines.poker.policies import STRATEGY_FILE
from llm_envs.baselines.poker.simulation import TABLE
from llm_envs.core.types import Array
from llm_envs.games.holdem.game import Holdem
from llm_envs.games.poker.options import Options

DEALS = 6_000_000
# With blinds of 5 and 10: half the deals at 100 big blinds, the rest from 4 to 400.
STACKS = [1000] * 40 + np.geomspace(40, 4000, 40).astype(int).tolist()

_DEALS_PER_CALL = 20_000
# A situation met less often than this borrows the strategy of the nearest common one.
_FEWEST_VISITS = 400
# How much a step along each axis of a situation counts in that distance.
_DISTANCES = (1000, 1, 2, 2, 1, 0.5)


def solve(deals: int, stacks: Sequence[int], push_or_fold: bool = False) -> Array:
    """The average strategy, as visits to each move by situation and hand."""
    regrets, average = np.zeros((2, SITUATIONS, HANDS, MOVES))
    blank, stream = Holdem(Options()).blank.view(TABLE), np.zeros(1, np.uint64)
    for first in track(range(0, deals, _DEALS_PER_CALL), "Training"):
        count = min(_DEALS_PER_CALL, deals - first)
        iterate(blank, np.array(stacks), push_or_fold, regrets, average, first, count, stream)
    visits: Array = average / (deals / 2)
    return visits


def compact(visits: Array) -> tuple[Array, Array]:
    """Each situation's row, and the rows' chances in hundredths."""
    common = np.flatnonzero(visits.sum(axis=(1, 2)) >= _FEWEST_VISITS)
    chances = visits[common] / np.maximum(visits[common].sum(axis=2, keepdims=True), 1e-9)
    # What is left of the early, untrained play.
    chances[chances < 0.04] = 0
    axes = np.indices(SHAPE).reshape(len(SHAPE), -1).T
    facing_a_bet = axes[:, 3:4] > 0
    points = np.hstack([axes * _DISTANCES, facing_a_bet * 100])
    rows = [np.abs(points[common] - point).sum(axis=1).argmin() for point in points]
    return np.array(rows, np.int16), np.round(chances * 100).astype(np.uint8)


def main(deals: int = DEALS, out: Path = STRATEGY_FILE) -> None:
    rows, strategy = compact(solve(deals, STACKS))
    np.savez_compressed(out, rows=rows, strategy=strategy)
    print(f"Saved {len(strategy)} situations to {out}.")


if __name__ == "__main__":
    typer.run(main)
