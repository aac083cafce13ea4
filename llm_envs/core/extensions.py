"""What a built-in game adds to the command line, found by the names of the files in its folder.

`commands.py` gives `COMMANDS`, Typer functions by name. `history.py` gives `FORMAT`, a
`HistoryFormat`. Both are imported by every command, so they import the rest only when called.
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from llm_envs.core.registry import package_folder

if TYPE_CHECKING:
    from llm_envs.core.env import GameEnv


class HistoryFormat(NamedTuple):
    """A file format in which other programs record a game."""

    name: str
    suffixes: tuple[str, ...]
    default_path: str
    write: Callable[["GameEnv"], str]
    """A finished game as a file's text, for `export`."""
    replay: Callable[[Path, bool], Iterator[str]]
    """The lines that `replay` prints for a file, as JSON if the second argument is true."""


def game_commands() -> dict[str, Callable[..., None]]:
    return {name: run for module in _modules("commands") for name, run in module.COMMANDS.items()}


def history_formats() -> dict[str, HistoryFormat]:
    return {module.FORMAT.name: module.FORMAT for module in _modules("history")}


def _modules(name: str) -> Iterator[ModuleType]:
    for path in sorted(package_folder("games").glob(f"*/{name}.py")):
        yield import_module(f"llm_envs.games.{path.parent.name}.{name}")
