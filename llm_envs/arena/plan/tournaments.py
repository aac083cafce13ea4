"""Planning a tournament: the players against each other."""

from collections.abc import Mapping
from os.path import lexists
from pathlib import Path
from typing import Any, Unpack, get_args

from pydantic import Field

from llm_envs.arena.plan.listeners import read_listener
from llm_envs.arena.plan.plan import Pairing
from llm_envs.arena.plan.planning import Prepared, by_name, load_scoring, make_section, prepare
from llm_envs.arena.plan.players import PlayerLike, Players, check_prices, read_player, read_players
from llm_envs.arena.plan.settings import RunSettings, model_defaults
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.files import read_toml
from llm_envs.core.settings import Settings
from llm_envs.core.teams import TeamScoring
from llm_envs.llm.access import check_untrusted

PAIRINGS = get_args(Pairing)


def plan_tournament(
    game: str,
    players: Players,
    format: str | None = None,
    fill: PlayerLike | None = None,
    games: int = 100,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    grade: bool = True,
    listener: PlayerLike | None = None,
    **running: Unpack[RunSettings],
) -> tuple[Prepared, RunSettings]:
    defaults = model_defaults(running)
    scoring = load_scoring(game, options or {})
    if (seats := scoring.game.seats) == 1:
        raise UsageError(f"This {game} game has one seat, so compare players with eval.")
    format = (format or ("round_robin" if seats == 2 and not fill else "mixed")).replace("-", "_")
    if format not in PAIRINGS:
        raise UsageError(unknown("format", format, PAIRINGS))
    if format == "teams" and not isinstance(scoring, TeamScoring):
        raise UsageError(f"The format teams needs a game of two hidden teams, which {game} is not.")
    if fill is not None and format != "mixed":
        raise UsageError(f"In the format {format} two players share the table, with none to fill.")
    entered = read_players(players, defaults)
    filler = [] if fill is None or len(entered) >= seats else [read_player(fill, defaults)]
    everyone = by_name([*entered, *filler])
    if len(everyone) < 2:
        raise UsageError("A tournament needs two different players, or one and another to fill.")
    hearer = None
    if listener is not None:
        hearer = read_listener(listener, scoring, everyone.values(), defaults)
        everyone[hearer.name] = hearer
    check_prices(everyone.values(), defaults)
    section = make_section(
        game,
        scoring,
        everyone.values(),
        games,
        grade=grade,
        players=[player.name for player in entered],
        against=filler[0].name if filler else None,
        listener=hearer and hearer.name,
    )
    return prepare(
        "tournament", [(section, scoring)], everyone, seed, grade, pairing=format
    ), running


class TournamentFile(Settings):
    """A tournament's TOML file, whose keys are the arguments of `tournament`."""

    game: str = Field(description="The game's name.")
    players: list[str | dict[str, Any]] | dict[str, str | dict[str, Any]] = Field(
        description="A list of players, or a table of them by name."
    )
    format: str | None = None
    fill: str | None = None
    listener: str | dict[str, Any] | None = None
    games: int = Field(100, description="A whole number.")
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


def read_tournament(path: str | Path) -> dict[str, Any]:
    """A TOML file as arguments for `tournament`. Its paths are relative to the file."""
    path = Path(path).expanduser()
    settings = TournamentFile.read(read_toml(path), f"key in {path}:").model_dump(
        exclude_unset=True
    )
    players = settings["players"]
    for table in (settings, *(players.values() if isinstance(players, dict) else players)):
        for key in ("out", "prices", "template"):
            if (
                isinstance(table, dict)
                and isinstance(text := table.get(key), str)
                and "{" not in text
            ):
                table[key] = str(path.parent / Path(text).expanduser())
    listed = players.values() if isinstance(players, dict) else players
    for each in (*listed, settings.get("fill") or "", settings.get("listener") or ""):
        has_settings = isinstance(each, dict) or "{" in each
        if has_settings and (config := read_player(each, {}).config):
            check_untrusted(config, str(path))
    if isinstance(players, dict):
        settings["players"] = {name: _beside(path, each) for name, each in players.items()}
    else:
        settings["players"] = [_beside(path, each, keep_name=True) for each in players]
    if "fill" in settings:
        settings["fill"] = _beside(path, settings["fill"], keep_name=True)
    return settings


def _beside(file: Path, player: Any, keep_name: bool = False) -> Any:
    """A checkpoint's path, as seen from the working folder. Any other player stays as it is."""
    name, _, source = player.rpartition("=") if isinstance(player, str) else ("", "", "")
    if "/" not in source or not lexists(checkpoint := file.parent / source.strip()):
        return player
    return f"{name or source}={checkpoint}" if keep_name else str(checkpoint)
