"""`positions`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from llm_envs.cli import arguments as takes
from llm_envs.cli.arguments import read_assignments


def positions(
    game: takes.GameName,
    to: Annotated[Path, Option(metavar="FILE", help="A .jsonl or .parquet file to write.")],
    count: Annotated[int, Option(help="How many positions.")] = 1000,
    seed: Annotated[int, Option(help="The same seed gives the same positions.")] = 0,
    split: Annotated[
        str | None,
        Option(
            metavar=takes.SPLITS,
            help="`eval` asks test, which shares no position with train.",
            show_default="train",
        ),
    ] = None,
    assignments: takes.Assignments = None,
    workers: Annotated[int, Option(help="Local processes to make them in.")] = 1,
) -> None:
    """Write graded positions, each with its prompt and the value of every move."""
    from llm_envs.arena.run.progress import counted
    from llm_envs.arena.run.workers import check_workers
    from llm_envs.positions import save
    from llm_envs.positions.rows import make_rows

    check_workers(workers, None)
    rows = make_rows(game, count, seed, read_assignments(assignments), workers, split)
    print(save(counted(rows, count, f"{game} positions"), to))
