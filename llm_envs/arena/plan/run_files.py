"""The TOML files that describe a tournament or a study."""

from collections.abc import Collection
from os.path import lexists
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ConfigDict, Field

from llm_envs.arena.plan.plan import MAX_GAMES
from llm_envs.arena.plan.players import read_player
from llm_envs.arena.plan.tasks import ALL, MAX_TASKS, StudyTask
from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_toml
from llm_envs.core.settings import Settings
from llm_envs.llm.access import check_untrusted

_Player: TypeAlias = str | dict[str, Any]
_PLAYERS = "A list of players, or a table of them by name."
_PATH_KEYS = ("out", "prices", "template")
_OTHER_PLAYERS = ("fill", "against", "listener")


class _RunFile(Settings):
    """The keys that both kinds of file have."""

    seed: int = Field(0, description="A whole number.")
    options: dict[str, Any] = Field({}, description="A table of the game's options.")
    grade: bool = True
    out: str | None = None
    budget: float | None = Field(None, description="US dollars, as a number.")
    concurrency: int | None = None
    workers: int | None = None
    cluster: str | None = None
    personality: str | None = None
    template: str | None = None
    prices: str | None = None
    requests_per_minute: float | None = None
    tokens_per_minute: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None


class TournamentFile(_RunFile):
    """A tournament's TOML file, whose keys are the arguments of `tournament`."""

    game: str = Field(description="The game's name.")
    players: list[_Player] | dict[str, _Player] = Field(description=_PLAYERS)
    format: str | None = None
    fill: str | None = None
    listener: _Player | None = None
    games: int = Field(100, description="A whole number.")


class StudyFile(_RunFile):
    """A study's TOML file, whose keys are the arguments of `study`."""

    model_config = ConfigDict(strict=True)

    tasks: list[str | dict[str, Any]] | str = Field(
        ALL, description="A list of games' names, or a [[tasks]] table for each task."
    )
    players: list[_Player] | dict[str, _Player] = Field([], description=_PLAYERS)
    title: str | None = Field(None, min_length=1, max_length=100, pattern=r"^\P{Cc}*$")
    games: int | None = Field(None, ge=1, le=MAX_GAMES, description="A whole number.")
    positions: int | bool | None = Field(None, description="A whole number, or true.")
    split: str | None = None


def read_tournament(path: str | Path) -> dict[str, Any]:
    """A TOML file as arguments for `tournament`. Its paths are relative to the file."""
    return _read(Path(path).expanduser(), TournamentFile)


def read_study(path: str | Path) -> dict[str, Any]:
    """A TOML file as arguments for `study`. Its paths are relative to the file."""
    path = Path(path).expanduser()
    settings = {"tasks": ALL, "title": path.stem} | _read(path, StudyFile)
    if not isinstance(tasks := settings["tasks"], list):
        return settings
    if len(tasks) > MAX_TASKS:
        raise UsageError(f"{path} has {len(tasks):,} tasks, and the limit is {MAX_TASKS}.")
    for number, task in enumerate(tasks, 1):
        if isinstance(task, dict):
            StudyTask.read(task, f"key in task {number} of {path}:")
            _locate_others(path, task)
    return settings


def without_sizes(settings: dict[str, Any], overridden: Collection[str]) -> dict[str, Any]:
    """A study's settings, less each task's own `games` or `positions` if that is `overridden`."""

    def without(task: Any) -> Any:
        for kind in ("games", "positions") if isinstance(task, dict) else ():
            if kind in task and kind in overridden:
                return {key: task[key] for key in task if key != kind} | {"kind": kind}
        return task

    tasks = settings["tasks"]
    return settings | {"tasks": tasks if isinstance(tasks, str) else list(map(without, tasks))}


def _read(path: Path, kind: type[_RunFile]) -> dict[str, Any]:
    settings = kind.read(read_toml(path), f"key in {path}:").model_dump(exclude_unset=True)
    _locate_paths(path, settings)
    _locate_others(path, settings)
    if isinstance(players := settings.get("players"), dict):
        settings["players"] = {name: _located(path, each) for name, each in players.items()}
    elif players:
        settings["players"] = [_located(path, each, keep_name=True) for each in players]
    return settings


def _locate_paths(file: Path, table: dict[str, Any]) -> None:
    for key in _PATH_KEYS:
        if isinstance(text := table.get(key), str) and "{" not in text:
            table[key] = str(file.parent / Path(text).expanduser())


def _locate_others(file: Path, table: dict[str, Any]) -> None:
    for key in table.keys() & _OTHER_PLAYERS:
        if not isinstance(table[key], str | dict):
            raise UsageError(f"Wrong key in {file}: {key!r} is a player's name or a table.")
        table[key] = _located(file, table[key], keep_name=True)


def _located(file: Path, player: _Player, keep_name: bool = False) -> _Player:
    """A file's player, with its paths as seen from the working folder and its server checked."""
    if isinstance(player, dict):
        _locate_paths(file, player)
    if isinstance(player, dict) or "{" in player:
        if config := read_player(player, {}).config:
            check_untrusted(config, str(file))
        return player
    name, _, source = player.rpartition("=")
    if "/" not in source or not lexists(checkpoint := file.parent / source.strip()):
        return player
    return f"{name or source}={checkpoint}" if keep_name else str(checkpoint)
