"""Train `cfr`'s table: `python -m llm_envs.baselines.poker.train_cfr [--game G] [--deals N]`."""

from enum import StrEnum
from math import ceil, log
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from rich.progress import track

from llm_envs.baselines.poker.cfr.table import load_tables, table_file
from llm_envs.baselines.poker.cfr.training.clustering import cluster_keys
from llm_envs.baselines.poker.cfr.training.trainer import ROUND, Trainer, pack


class GameName(StrEnum):
    holdem = "holdem"
    draw_poker = "draw_poker"


DEALS = {GameName.holdem: 164_400_000, GameName.draw_poker: 16_000_000}
"""What the shipped tables were trained on."""

# Each depth's share of the deals.
_SHARES = {100: 702, 200: 27, 400: 18, 50: 27, 28: 18, 17: 12, 11: 9, 7: 3, 4: 3, 2: 3}
_DRAW_SHARES = {100: 180, 200: 27, 400: 18, 50: 40, 28: 40, 17: 30, 11: 30, 7: 20, 4: 10, 2: 5}
_ROUNDS_PER_CHECKPOINT = 200


def main(
    game: Annotated[GameName, typer.Option()] = GameName.holdem,
    deals: Annotated[int | None, typer.Option(min=1, help="Over all depths.")] = None,
    out: Annotated[Path | None, typer.Option(help="By default the shipped table.")] = None,
    checkpoints: Annotated[
        Path | None, typer.Option(help="A folder from which a run resumes, or is extended.")
    ] = None,
    cluster: Annotated[
        bool, typer.Option(help="Make hold'em's buckets anew, in place of the shipped ones.")
    ] = False,
) -> None:
    out = out or table_file(game)
    if not out.parent.is_dir():
        raise typer.BadParameter(f"There is no folder {out.parent}.", param_hint="--out")
    buckets = None
    if game == GameName.holdem:
        buckets = cluster_keys() if cluster else load_tables(game).buckets
    if checkpoints:
        checkpoints.mkdir(parents=True, exist_ok=True)

    trainers: list[Trainer] = []
    shares = _SHARES if game == GameName.holdem else _DRAW_SHARES
    for depth, share in shares.items():
        trainer = Trainer(depth, buckets)
        if checkpoints:
            trainer.resume(checkpoints)
        # Draw's shorter stacks play far worse from a neighbour's start than from none.
        if trainers and not trainer.rounds and (game == GameName.holdem or depth > 100):
            trainer.warm_start(min(trainers, key=lambda done: abs(log(done.depth / depth))))
        rounds = ceil((deals or DEALS[game]) * share / sum(shares.values()) / ROUND)
        for done in track(range(trainer.rounds + 1, rounds + 1), f"{depth} big blinds"):
            trainer.train_round()
            if checkpoints and (done == rounds or done % _ROUNDS_PER_CHECKPOINT == 0):
                trainer.save(checkpoints)
        trainers.append(trainer)

    tables = pack(trainers)
    np.savez_compressed(out, **tables._asdict())
    done = ROUND * sum(trainer.rounds for trainer in trainers)
    print(f"Saved {len(tables.bets):,} rows from {done:,} deals to {out}.")


if __name__ == "__main__":
    typer.run(main)
