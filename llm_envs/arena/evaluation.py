"""`evaluate`: each player against the same opponents, on the same deals."""

import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from llm_envs.arena.folder import CALLS, GAMES, SUMMARY, RunFolder, new_run_id
from llm_envs.arena.journal import Journal
from llm_envs.arena.plan import Entrant, Plan
from llm_envs.arena.players import Player, PlayerLike, Players, read_player, read_players
from llm_envs.arena.results import Evaluation
from llm_envs.arena.runner import Runner
from llm_envs.arena.summary import summarise
from llm_envs.arena.tally import Tally
from llm_envs.core.errors import UsageError
from llm_envs.core.registry import load_game, scoring_class
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import checked_seed
from llm_envs.llm import Model, ModelError, loop


def evaluate(
    game: str,
    players: Players,
    *,
    against: PlayerLike | None = None,
    games: int = 100,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    grade: bool = True,
    out: str | Path | None = "results",
    concurrency: int = loop.DEFAULT_CONCURRENCY,
    progress: bool = True,
) -> Evaluation:
    """Play `games` games for each player, and save the run under `out` unless that is None.

    A player is what the command line takes, a Policy class or object, a model's settings, or a
    function from messages to text. A mapping gives the players names.
    """
    scoring_type = scoring_class(game)
    scoring = scoring_type(load_game(game, {**scoring_type.eval_options, **(options or {})}))
    entered = read_players(players, scoring.game)
    if against is not None and scoring.game.seats == 1:
        raise UsageError(f"There is nobody to play against: this {game} game has one seat.")
    opponent = (
        read_player(against or scoring.opponent, scoring.game) if scoring.game.seats > 1 else None
    )
    _check_concurrency(concurrency)
    plan = Plan.read(
        {
            "game": game,
            "options": scoring.game.options.model_dump(mode="json"),
            "players": [Entrant(name=player.name, source=player.source) for player in entered],
            "against": opponent and Entrant(name=opponent.name, source=opponent.source),
            "games": games,
            "seed": checked_seed(seed),
            "grade": grade,
        },
        "setting",
    )
    folder = None if out is None else RunFolder.create(Path(out).expanduser(), plan)
    return _carry_out(plan, scoring, entered, opponent, folder, concurrency, progress)


def resume(
    run: str | None = None,
    *,
    out: str | Path = "results",
    players: Mapping[str, PlayerLike] | None = None,
    concurrency: int = loop.DEFAULT_CONCURRENCY,
    progress: bool = True,
) -> Evaluation:
    """Finish a stopped run, by default the latest. No recorded reply is asked for again.

    `players` gives, by name, those that were objects in the program that began the run.
    """
    _check_concurrency(concurrency)
    folder = RunFolder.find(Path(out).expanduser(), run)
    plan = folder.plan()
    scoring = scoring_class(plan.game)(load_game(plan.game, plan.options))

    def find(entrant: Entrant) -> Player:
        source = (players or {}).get(entrant.name, entrant.source)
        if source is None:
            raise UsageError(
                f"{entrant.name} was a Python object, so resume from Python and pass it again:"
                f" resume(players={{{entrant.name!r}: ...}})."
            )
        return read_player(source, scoring.game, entrant.name)

    entered = list(map(find, plan.players))
    opponent = find(plan.against) if plan.against else None
    return _carry_out(plan, scoring, entered, opponent, folder, concurrency, progress)


def _check_concurrency(concurrency: int) -> None:
    if not 1 <= concurrency <= loop.MAX_CONCURRENCY:
        raise UsageError(f"concurrency is from 1 to {loop.MAX_CONCURRENCY}, not {concurrency}.")


def _carry_out(
    plan: Plan,
    scoring: Scoring,
    players: list[Player],
    against: Player | None,
    folder: RunFolder | None,
    concurrency: int,
    progress: bool,
) -> Evaluation:
    # The score needs both ends of its scale, whether or not the user listed them.
    ends = dict.fromkeys(("random", scoring.strongest))
    sources = [player.source for player in players]
    yardsticks = [read_player(name, scoring.game) for name in ends if name not in sources]
    with ExitStack() as stack:
        games_file = None
        if folder:
            games_file = stack.enter_context((folder.path / GAMES).open("w", encoding="utf-8"))
        journal = Journal(folder.path / CALLS if folder else None)
        runner = Runner(plan, scoring, against, journal, games_file, concurrency)
        bars = stack.enter_context(_progress_bars(progress))
        try:
            tallies = loop.run(_play_all(runner, players, yardsticks, bars))
        except (ModelError, OSError, KeyboardInterrupt) as error:
            if folder:
                where = f"{folder.path.name} --out {shlex.quote(str(folder.path.parent))}"
                error.add_note(f"No reply is lost. To continue: llm-envs resume {where}")
            raise

    run = folder.path.name if folder else new_run_id(plan.game)
    evaluation = summarise(run, plan, scoring, players, yardsticks, tallies)
    if folder is None:
        return evaluation
    evaluation = replace(evaluation, folder=folder.path)
    if shown := scoring.distribution:
        from llm_envs.arena.plot import save_plot  # Matplotlib is slow to import.

        path = folder.path / f"{shown.metric.name}.png"
        title = f"{plan.game}: {evaluation.players[0].games:,} games each, on the same deals"
        save_plot(path, title, shown, [*evaluation.players, *evaluation.yardsticks])
        evaluation = replace(evaluation, plot=path)
    folder.write(SUMMARY, evaluation.to_json())
    return evaluation


async def _play_all(
    runner: Runner, players: list[Player], yardsticks: list[Player], bars: Progress
) -> list[Tally]:
    everyone = [*players, *yardsticks]
    total = runner.deals * runner.scoring.game.seats
    tasks = [bars.add_task(player.name, total=total, start=False) for player in everyone]
    tallies = {}
    try:
        # Models go first, so that a wrong key or name shows at once.
        for index in sorted(range(len(everyone)), key=lambda index: not everyone[index].is_model):
            bars.start_task(tasks[index])
            grade = runner.plan.grade and index < len(players)
            advance = partial(bars.advance, tasks[index])
            tallies[index] = await runner.run(everyone[index], grade, advance)
    finally:
        for player in (*players, runner.against):
            if player and isinstance(player.brain, Model):
                await player.brain.close()
    return [tallies[index] for index in range(len(everyone))]


def _progress_bars(shown: bool) -> Progress:
    _, bar, _, time_left = Progress.get_default_columns()
    name = TextColumn("{task.description}", markup=False)
    return Progress(
        name,
        bar,
        MofNCompleteColumn(),
        time_left,
        console=Console(stderr=True),
        disable=not shown,
        redirect_stdout=False,
    )
