"""`eval` and `resume`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Argument, Exit, Option

from llm_envs.cli.arguments import AsJson, Assignments, Concurrency, GameName, Out, read_assignments
from llm_envs.llm.loop import DEFAULT_CONCURRENCY

if TYPE_CHECKING:
    from llm_envs.arena import Evaluation

_PLAYER = (
    "A baseline, PROVIDER:MODEL, module:attribute, or NAME={JSON settings of a model}; repeatable."
)


def evaluate(
    game: GameName,
    players: Annotated[list[str], Option("--player", "-p", help=_PLAYER)],
    against: Annotated[str | None, Option(help="Who takes the other seats.")] = None,
    games: Annotated[int, Option(help="Games for each player.")] = 100,
    seed: Annotated[int, Option(help="The same seed gives the same deals.")] = 0,
    assignments: Assignments = None,
    grade: Annotated[bool, Option(help="Grade each move, which takes longer.")] = True,
    out: Out = Path("results"),
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    as_json: AsJson = False,
) -> None:
    """Compare players on the same deals, against the same opponents."""
    from llm_envs import arena

    options = read_assignments(assignments)
    _show(
        lambda: arena.evaluate(
            game,
            players,
            against=against,
            games=games,
            seed=seed,
            options=options,
            grade=grade,
            out=out,
            concurrency=concurrency,
        ),
        as_json,
    )


def resume(
    run: Annotated[str | None, Argument(help="By default the latest unfinished one.")] = None,
    out: Out = Path("results"),
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    as_json: AsJson = False,
) -> None:
    """Finish a stopped run, without paying for any reply again."""
    from llm_envs import arena

    _show(lambda: arena.resume(run, out=out, concurrency=concurrency), as_json)


def _show(play: Callable[[], "Evaluation"], as_json: bool) -> None:
    from llm_envs.arena.table import report
    from llm_envs.cli.compiling import announce_compiling

    announce_compiling()
    try:
        evaluation = play()
    except KeyboardInterrupt as interrupt:
        print("Stopped.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        raise Exit(1) from None
    if as_json:
        print(evaluation.to_json())
    elif sys.stdout.isatty():
        print()
        Console().print(report(evaluation))
    else:
        print(evaluation)
