"""`eval`, `tournament` and `resume`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from llm_envs.cli import arguments as takes
from llm_envs.cli.arguments import PLAYER_HELP, given, read_assignments, with_flags
from llm_envs.cli.output import show
from llm_envs.core.errors import UsageError

if TYPE_CHECKING:
    from llm_envs.arena.plan.planning import Prepared
    from llm_envs.arena.plan.settings import RunSettings

_FORECAST_POSITIONS = 40


@with_flags(takes.LIMITS, takes.PERSONALITY, takes.MODEL_SETTINGS, takes.SCALE)
def evaluate(
    game: Annotated[str, Argument(help="One that `llm-envs games` lists, or all for the suite.")],
    players: Annotated[list[str], Option("--player", "-p", help=PLAYER_HELP)],
    against: Annotated[str | None, Option(help="Who takes the other seats.")] = None,
    listener: takes.ListenerModel = None,
    games: Annotated[int | None, Option(help="Games for each player.", show_default="100")] = None,
    positions: Annotated[
        int | None, Option(help="Ask so many graded positions, in place of whole games.")
    ] = None,
    precision: Annotated[
        float | None, Option(help="Play until the first metric is known to within this much.")
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same deals.")] = 0,
    assignments: takes.Assignments = None,
    grade: Annotated[bool, Option(help="Grade moves and remove luck, which takes longer.")] = True,
    out: takes.Out = Path("results"),
    as_json: takes.AsJson = False,
    dry_run: takes.DryRun = False,
    **running: Any,
) -> None:
    """Compare players on the same deals, against the same opponents."""
    from llm_envs.arena.api import position_source
    from llm_envs.arena.plan.evaluations import plan_evaluation, plan_suite
    from llm_envs.arena.plan.positions import plan_positions, refuse_game_settings
    from llm_envs.arena.plan.settings import model_defaults

    defaults = model_defaults(given(**running))
    settings: RunSettings = given(out=out, **running)
    options = read_assignments(assignments)
    if game != "all" and positions is not None:
        refuse_game_settings(against, games, precision, grade, listener)
        source = position_source(settings, _FORECAST_POSITIONS if dry_run else positions)
        prepared = plan_positions(game, players, positions, seed, options, defaults, source)
    elif game != "all":
        prepared = plan_evaluation(
            game, players, against, games, precision, seed, options, grade, defaults, listener
        )
    elif against or listener or assignments or precision is not None or positions is not None:
        raise UsageError(
            "The suite's tasks are fixed: it takes no --against, --listener, --set, --positions or"
            " --precision."
        )
    else:
        prepared = plan_suite(players, games, seed, grade, defaults)
    _start(prepared, settings, dry_run, as_json)


@with_flags(takes.LIMITS, takes.PERSONALITY, takes.MODEL_SETTINGS, takes.SCALE)
def tournament(
    game: Annotated[str, Argument(metavar="GAME|FILE.toml", help="Flags override the file.")],
    players: Annotated[list[str] | None, Option("--player", "-p", help=PLAYER_HELP)] = None,
    format: Annotated[str | None, Option(help="round_robin, mixed, knockout or teams.")] = None,
    fill: Annotated[str | None, Option(help="Who takes the seats that are left over.")] = None,
    listener: takes.ListenerModel = None,
    games: Annotated[int | None, Option(help="Games in all.", show_default="100")] = None,
    seed: Annotated[int | None, Option(help="Picks the deals.", show_default="0")] = None,
    assignments: takes.Assignments = None,
    grade: Annotated[
        bool | None, Option("--grade/--no-grade", help="Grade models' moves and remove luck.")
    ] = None,
    out: Annotated[Path | None, Option(help="Where runs are kept.", show_default="results")] = None,
    as_json: takes.AsJson = False,
    dry_run: takes.DryRun = False,
    **running: Any,
) -> None:
    """Play the players against each other, and rate them."""
    from llm_envs.arena.plan.tournaments import plan_tournament, read_tournament

    is_file = game.lower().endswith(".toml") or Path(game).is_file()
    settings: dict[str, Any] = read_tournament(game) if is_file else {"game": game, "players": []}
    settings["options"] = settings.get("options", {}) | read_assignments(assignments)
    settings |= given(
        players=players,
        format=format,
        fill=fill,
        listener=listener,
        games=games,
        seed=seed,
        grade=grade,
    )
    _start(*plan_tournament(**settings | given(out=out, **running)), dry_run, as_json)


@with_flags(takes.LIMITS, takes.SCALE)
def resume(
    run: Annotated[str | None, Argument(help="By default the latest unfinished one.")] = None,
    players: Annotated[
        list[str] | None,
        Option("--player", "-p", help="One of its players again, as you gave it; repeatable."),
    ] = None,
    game: Annotated[
        str | None, Option(help="Its game's module:Class again, for a run from elsewhere.")
    ] = None,
    out: takes.Out = Path("results"),
    as_json: takes.AsJson = False,
    **running: Any,
) -> None:
    """Finish a stopped run, without paying for any reply again."""
    from llm_envs import arena
    from llm_envs.arena.plan.players import read_players
    from llm_envs.arena.plan.settings import model_defaults

    defaults = model_defaults(given(**running))
    named = {player.name: player for player in read_players(players, defaults)} if players else {}
    show(arena.resume(run, players=named, game=game, out=out, **running), as_json)


def _start(prepared: "Prepared", running: "RunSettings", dry_run: bool, as_json: bool) -> None:
    from llm_envs.arena.api import run_plan
    from llm_envs.arena.run.forecast import forecast

    show(forecast(prepared) if dry_run else run_plan(prepared, running), as_json)
