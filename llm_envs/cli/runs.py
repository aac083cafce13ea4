"""`eval`, `tournament`, `resume` and `extend`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from llm_envs.cli import arguments as takes
from llm_envs.cli.arguments import PLAYER_HELP, given, read_assignments, read_count, with_flags
from llm_envs.cli.output import show
from llm_envs.core.errors import UsageError

if TYPE_CHECKING:
    from llm_envs.arena.analysis.results import Result
    from llm_envs.arena.plan.planning import Prepared
    from llm_envs.arena.plan.settings import RunSettings

_NO_PLAYERS = "Missing option '--player' / '-p': name at least one player."
_OwnGame = Annotated[
    str | None, Option(help="Its game's module:Class again, for a run from elsewhere.")
]


@with_flags(takes.LIMITS, takes.PERSONALITY, takes.MODEL_SETTINGS, takes.SCALE)
def evaluate(
    game: Annotated[
        str,
        Argument(
            metavar="GAME[,GAME]|all|STUDY.toml",
            help="One that `llm-envs games` lists or, for a scorecard, several, all, or a file.",
        ),
    ],
    players: Annotated[list[str] | None, Option("--player", "-p", help=PLAYER_HELP)] = None,
    against: Annotated[str | None, Option(help="Who takes the other seats.")] = None,
    listener: takes.ListenerModel = None,
    games: Annotated[int | None, Option(help="Games for each player.", show_default="100")] = None,
    positions: Annotated[
        str | None,
        Option(
            metavar="[N]",
            help="Ask N graded positions, in place of whole games. Without N, enough for ±0.2.",
        ),
    ] = None,
    split: Annotated[
        str | None,
        Option(metavar=takes.SPLITS, help="The set of positions to ask.", show_default="test"),
    ] = None,
    precision: Annotated[
        float | None, Option(help="Play until the first metric is known to within this much.")
    ] = None,
    seed: Annotated[int | None, Option(help="Picks the deals.", show_default="0")] = None,
    assignments: takes.Assignments = None,
    grade: Annotated[
        bool | None,
        Option("--grade/--no-grade", help="Grade moves and remove luck, which takes longer."),
    ] = None,
    out: Annotated[Path | None, Option(help="Where runs are kept.", show_default="results")] = None,
    as_json: takes.AsJson = False,
    dry_run: takes.DryRun = False,
    **running: Any,
) -> None:
    """Compare players on the same deals, against the same opponents."""
    from llm_envs.arena.plan.evaluations import plan_evaluation
    from llm_envs.arena.plan.positions import plan_positions, refuse_game_settings, refuse_split
    from llm_envs.arena.plan.settings import model_defaults
    from llm_envs.arena.plan.tasks import is_study

    count, options = read_count(positions), read_assignments(assignments)
    settings: RunSettings = given(out=out, **running)
    is_file = game.lower().endswith(".toml")
    if is_file or is_study(game):
        if against or listener or precision is not None:
            raise UsageError(
                "--against, --listener and --precision are for one game. In a study file, a task"
                " may have `against` and `listener`."
            )
        flags = given(
            players=players, games=games, positions=count, split=split, seed=seed, grade=grade
        )
        _start(*_prepare_study(game, is_file, options, flags | settings), dry_run, as_json)
        return
    if not players:
        raise UsageError(_NO_PLAYERS)
    defaults, seed, grade = model_defaults(settings), seed or 0, grade is not False
    if count is None:
        refuse_split(split)
        prepared = plan_evaluation(
            game, players, against, games, precision, seed, options, grade, defaults, listener
        )
    else:
        refuse_game_settings(against, games, precision, grade, listener)
        prepared = plan_positions(game, players, count, seed, options, defaults, split)
    _start(prepared, settings, dry_run, as_json)


def _prepare_study(
    tasks: str, is_file: bool, options: dict[str, Any], flags: dict[str, Any]
) -> tuple["Prepared", "RunSettings"]:
    from llm_envs.arena.plan.run_files import read_study, without_sizes
    from llm_envs.arena.studying import prepare_study

    settings: dict[str, Any] = read_study(tasks) if is_file else {"tasks": tasks}
    settings = without_sizes(settings, flags.keys()) | flags
    settings["options"] = settings.get("options", {}) | options
    if not settings.get("players"):
        raise UsageError(_NO_PLAYERS)
    return prepare_study(**settings)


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
    from llm_envs.arena.plan.run_files import read_tournament
    from llm_envs.arena.plan.tournaments import plan_tournament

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
    game: _OwnGame = None,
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
    _show(lambda: arena.resume(run, players=named, game=game, out=out, **running), as_json)


@with_flags(takes.LIMITS, takes.PERSONALITY, takes.MODEL_SETTINGS, takes.SCALE)
def extend(
    run: Annotated[str, Argument(help="The run's name, or its folder.")],
    players: Annotated[list[str] | None, Option("--player", "-p", help=PLAYER_HELP)] = None,
    games: Annotated[int | None, Option(help="So many more games for each player.")] = None,
    positions: Annotated[int | None, Option(help="So many more graded positions.")] = None,
    game: _OwnGame = None,
    out: takes.Out = Path("results"),
    as_json: takes.AsJson = False,
    dry_run: takes.DryRun = False,
    **running: Any,
) -> None:
    """Add players or deals to a run, and pay only for what is new. A budget is the run's total."""
    from llm_envs.arena import continuing

    settings: RunSettings = given(out=out, **running)
    if dry_run:
        growth = continuing.prepare_extension(run, players or (), games, positions, game, settings)
        show(growth.forecast(), as_json)
    else:
        added = given(games=games, positions=positions, game=game)
        _show(lambda: continuing.extend(run, players or (), **added, **settings), as_json)


def _start(prepared: "Prepared", running: "RunSettings", dry_run: bool, as_json: bool) -> None:
    from llm_envs.arena.api import run_plan
    from llm_envs.arena.run.forecast import forecast

    _show(lambda: forecast(prepared) if dry_run else run_plan(prepared, running), as_json)


def _show(work: Callable[[], "Result"], as_json: bool) -> None:
    """Print the result, which a study also has where its budget stops it."""
    from llm_envs.arena.run.budget import BudgetReached

    try:
        show(work(), as_json)
    except BudgetReached as stop:
        if stop.scorecard:
            show(stop.scorecard, as_json)
        raise
