"""The `llm-envs` command. Each command imports what it needs, so that `--help` is quick."""

import sys
from pathlib import Path

import typer

from llm_envs.cli import evaluation, games, play, puzzles, replay, train
from llm_envs.core.errors import UsageError
from llm_envs.llm import ModelError

app = typer.Typer(
    help="Games for LLMs and RL, with baselines that give a score its meaning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("games")(games.games)
app.command("play")(play.play)
app.command("eval")(evaluation.evaluate)
app.command("resume")(evaluation.resume)
app.command("replay")(replay.replay)
app.command("puzzles")(puzzles.puzzles)
app.command("train")(train.train)


def main() -> None:
    # For module:attribute players. Last, so that no file here can shadow a library.
    sys.path.append(str(Path.cwd()))
    try:
        app()
    except (UsageError, ModelError, OSError) as error:
        print(f"Error: {error}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
