"""The `llm-envs` command. Each command imports what it needs, so that `--help` is quick."""

import io
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from llm_envs.cli import exploit, games, play, positions, replay, results, runs, train, view
from llm_envs.cli.arguments import WithBarePositions
from llm_envs.core.errors import UsageError
from llm_envs.core.extensions import game_commands
from llm_envs.llm import ModelError
from llm_envs.llm.loop import sigterm_as_interrupt

app = typer.Typer(
    help="Games for LLMs and RL, with baselines that give a score its meaning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _plays(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command that runs games, which may need compiling and may be interrupted."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        from llm_envs.cli.compiling import announce_compiling

        announce_compiling()
        try:
            with sigterm_as_interrupt():
                command(**arguments)
        except KeyboardInterrupt as interrupt:
            print("\nStopped.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
            raise typer.Exit(1) from None

    return run


app.command("games")(games.games)
app.command("play")(_plays(play.play))
app.command("eval", cls=WithBarePositions)(_plays(runs.evaluate))
app.command("tournament")(_plays(runs.tournament))
app.command("resume")(_plays(runs.resume))
app.command("extend")(_plays(runs.extend))
app.command("exploit")(_plays(exploit.exploit))
app.command("positions")(_plays(positions.positions))
app.command("leaderboard")(results.leaderboard)
app.command("report")(results.report)
app.command("compare")(results.compare)
app.command("sql")(results.sql)
app.command("export")(results.export)
app.command("replay")(_plays(replay.replay))
app.command("view")(_plays(view.view))
app.command("train")(train.train)
for name, command in game_commands().items():
    app.command(name)(command)


def main() -> None:
    # For module:attribute players. Last, so that no file here can shadow a library.
    sys.path.append(str(Path.cwd()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A paid result must always print.
    try:
        app()
    except (UsageError, ModelError, OSError) as error:
        print(f"Error: {error}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
