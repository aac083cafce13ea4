"""Planning a tournament: the players against each other."""

from collections.abc import Mapping
from typing import Any, Unpack, get_args

from llm_envs.arena.plan.listeners import read_listener
from llm_envs.arena.plan.plan import Pairing
from llm_envs.arena.plan.planning import Prepared, by_name, load_scoring, make_section, prepare
from llm_envs.arena.plan.players import PlayerLike, Players, check_prices, read_player, read_players
from llm_envs.arena.plan.settings import RunSettings, model_defaults
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.teams import TeamScoring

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
        "tournament", [(section, scoring)], everyone, seed, grade, defaults, pairing=format
    ), running
