"""`play`."""

import sys
from typing import Annotated

from typer import Exit, Option

from llm_envs.cli.arguments import Assignments, GameName, read_assignments

_PLAYER = (
    "The next seat: human, or any player that eval takes; repeatable."
    " The game's default opponent fills the rest."
)


def play(
    game: GameName,
    players: Annotated[list[str] | None, Option("--player", "-p", help=_PLAYER)] = None,
    assignments: Assignments = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same deal.")] = None,
    secrets: Annotated[
        bool, Option("--secrets", help="Show hidden events and reasoning as they happen.")
    ] = False,
) -> None:
    """Watch one game, or take a seat in it."""
    from llm_envs.arena import exhibition
    from llm_envs.cli.compiling import announce_compiling

    announce_compiling()
    options = read_assignments(assignments)
    try:
        exhibition.play(game, players or (), options=options, seed=seed, secrets=secrets)
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        raise Exit(1) from None
