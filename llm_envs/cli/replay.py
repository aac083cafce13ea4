"""The command `replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llm_envs.cli.arguments import AsJson, Out
from llm_envs.cli.own_game import OwnGames, import_games
from llm_envs.core.errors import UsageError
from llm_envs.core.extensions import history_formats

_FORMATS = {suffix: each for each in history_formats().values() for suffix in each.suffixes}
_SUFFIXES = ", ".join(_FORMATS)


def replay(
    source: Annotated[
        str,
        Argument(metavar="GAME_ID|FILE", help=f"A stored game, or a game history: {_SUFFIXES}."),
    ],
    seat: Annotated[int | None, Option(help="Tell a stored game as this seat saw it.")] = None,
    secrets: Annotated[bool, Option("--secrets", help="Show all that was hidden.")] = False,
    out: Out = Path("results"),
    own_games: OwnGames = None,
    as_json: AsJson = False,
) -> None:
    """Retell a stored game, or play another program's game history through the engine."""
    file = Path(source)
    history = _FORMATS.get(file.suffix.lower())
    if history or file.is_file():
        # A file may have been saved under any name, such as with .txt.
        for line in (history or next(iter(_FORMATS.values()))).replay(file, as_json):
            print(line)
        return
    from llm_envs.arena.reports.commentary import retell
    from llm_envs.arena.store.stopped import load_game

    if as_json:
        raise UsageError("For a stored game as JSON, query the table events with llm-envs sql.")
    import_games(own_games)
    retell(load_game(source, out), seat, secrets)
