"""What users call: `evaluate`, `tournament`, `exploit` and `play`."""

import asyncio
import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, Unpack

from llm_envs.arena.analysis.exploitability import Exploitation, stored_exploitation
from llm_envs.arena.analysis.leaderboard import Tournament, tournament_result
from llm_envs.arena.analysis.results import Evaluation, Scorecard
from llm_envs.arena.analysis.summary import scorecard, summarise
from llm_envs.arena.plan.evaluations import plan_evaluation
from llm_envs.arena.plan.exploits import checked_samples, exploitable, plan_exploit
from llm_envs.arena.plan.planning import Prepared
from llm_envs.arena.plan.players import (
    ModelDefaults,
    Player,
    PlayerLike,
    Players,
    check_prices,
    read_players,
)
from llm_envs.arena.plan.positions import (
    plan_positions,
    refuse_game_settings,
    refuse_split,
)
from llm_envs.arena.plan.settings import RunSettings, model_defaults
from llm_envs.arena.plan.tasks import is_study
from llm_envs.arena.plan.tournaments import plan_tournament
from llm_envs.arena.reports.commentary import Commentary, plain_console
from llm_envs.arena.reports.logs import Logs
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.run.forecast import confirm_cost
from llm_envs.arena.run.progress import Bars
from llm_envs.arena.run.runner import Runner
from llm_envs.arena.run.session import Revision, Session, connect_models
from llm_envs.arena.run.single_game import SingleGame
from llm_envs.arena.run.supply import PositionSupply
from llm_envs.arena.run.terminal import HUMAN, Human, human_seat
from llm_envs.arena.run.workers import open_workers
from llm_envs.arena.store.folder import PRIVATE_FILE, SUMMARY, RunFolder
from llm_envs.arena.store.replay import StoredGame
from llm_envs.core.errors import UsageError
from llm_envs.core.events import SPECTATOR
from llm_envs.llm import loop
from llm_envs.positions.splits import Split

Outcome: TypeAlias = Evaluation | Scorecard | Tournament | Exploitation


def evaluate(
    game: str,
    players: Players,
    *,
    against: PlayerLike | None = None,
    listener: PlayerLike | None = None,
    games: int | None = None,
    positions: int | None = None,
    split: Split | None = None,
    precision: float | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    grade: bool = True,
    **running: Unpack[RunSettings],
) -> Evaluation:
    """Play `games` games for each player, and store the run under `out`.

    A player is what the command line takes, a Policy class or object, a model's settings, or a
    function from messages to text. A mapping gives the players names. With `precision`, play goes
    on until every interval of the first metric is within that much on either side. With
    `positions`, each player answers so many graded positions in place of playing games, by default
    of the `split` "test". In a social game, `listener` is a model that follows the talk, and so
    measures `deception`.
    """
    if is_study(game):
        raise UsageError(f"{game!r} is tasks for a scorecard: call study({game!r}, players).")
    defaults = model_defaults(running)
    if positions is None:
        refuse_split(split)
        prepared = plan_evaluation(
            game, players, against, games, precision, seed, options, grade, defaults, listener
        )
    else:
        refuse_game_settings(against, games, precision, grade, listener)
        prepared = plan_positions(game, players, positions, seed, options, defaults, split)
    outcome = run_plan(prepared, running)
    assert isinstance(outcome, Evaluation)
    return outcome


def tournament(
    game: str,
    players: Players,
    *,
    format: str | None = None,
    fill: PlayerLike | None = None,
    listener: PlayerLike | None = None,
    games: int = 100,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    grade: bool = True,
    **running: Unpack[RunSettings],
) -> Tournament:
    """Play `games` games in all, rounded up to whole rotations, and store the run under `out`.

    `format` is round_robin, mixed, knockout or teams; by default the first with two seats, and else
    the second. `fill` takes the seats that too few players leave; without it they are repeated.
    `listener` is as in `evaluate`.
    """
    planned = plan_tournament(
        game, players, format, fill, games, seed, options, grade, listener, **running
    )
    outcome = run_plan(*planned)
    assert isinstance(outcome, Tournament)
    return outcome


def exploit(
    game: str,
    players: Players,
    *,
    samples: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    **running: Unpack[RunSettings],
) -> Exploitation:
    """Find how much a best response wins from each player. Only models' answers are stored.

    `samples` is how many hands are played, or how often each information state is asked.
    """
    scoring, exploiter = exploitable(game, options or {})
    samples, defaults = checked_samples(samples), model_defaults(running)
    entered = read_players(players, defaults)
    check_prices(entered, defaults)
    # The scripted players go first, so that a mistake in one costs no call.
    found = {
        player.name: exploiter.of_policy(player.policy(scoring.game), samples, seed)
        for player in entered
        if not player.model
    }
    result: Outcome = Exploitation.of(scoring.game.name, exploiter)
    if models := [player for player in entered if player.model]:
        result = run_plan(plan_exploit(game, options or {}, models, samples, seed), running)
    assert isinstance(result, Exploitation)
    for name, exploitability in found.items():
        result = result.adding(name, exploitability, None)
    return result


def play(
    game: str,
    players: Sequence[PlayerLike] = (),
    *,
    options: Mapping[str, Any] | None = None,
    seed: int | None = None,
    secrets: bool = False,
    logs: str | Path | None = None,
    out: str | Path | None = "results",
    budget: float | None = None,
    grade: bool = True,
    **defaults: Unpack[ModelDefaults],
) -> StoredGame:
    """Show one game as the table sees it or, if a player is "human", as that seat does.

    `secrets` shows hidden events and the models' reasoning as they happen. `grade` grades the
    moves of models and people after the game.
    """
    human = human_seat(players)
    if human is not None and secrets:
        raise UsageError("--secrets cannot be used while a human plays.")
    console = plain_console()
    person = Player(HUMAN, HUMAN, lambda game: Human(game, console))
    seated = [person if each == HUMAN else each for each in players]
    match = SingleGame(
        game, seated, options=options, seed=seed, budget=budget, grade=grade, defaults=defaults
    )
    match.confirm_cost()
    reader = SPECTATOR if human is None else human
    commentary = Commentary(console, match.players, reader, secrets, live=True)
    commentary.logs = None if logs is None else Logs(Path(logs).expanduser(), match.players)
    if human is not None and asyncio._get_running_loop() is None:
        # On this thread, and without asyncio's own handler, Ctrl-C also ends a wait for input.
        with asyncio.Runner() as runner:
            stored = runner.get_loop().run_until_complete(match.play(commentary, out))
    else:
        stored = loop.run(match.play(commentary, out))
    commentary.conclude(stored)
    if out is not None:
        console.print(f"Stored as {stored.id}")
    return stored


class Continuation(NamedTuple):
    """A stored run that goes on."""

    folder: RunFolder
    finished: Collection[int]
    """The numbers of the games that need no playing."""
    is_trusted: bool
    """Whether the user has named all the code and servers in its plan."""
    replayed: Collection[int] = ()
    """The numbers of stored games that are to be played again."""


def run_plan(
    prepared: Prepared, running: RunSettings, stored: Continuation | None = None
) -> Outcome:
    """Play a plan and store it. If a budget stops a study, the error has its `scorecard`."""
    out, budget = running.get("out", "results"), running.get("budget")
    concurrency, processes = (
        running.get("concurrency", loop.DEFAULT_CONCURRENCY),
        running.get("workers", 1),
    )
    models = connect_models(prepared.players, budget, concurrency)
    plan = prepared.plan.model_copy(update={"budget": budget})
    prepared = replace(prepared, plan=plan)
    confirm_cost(prepared, stored.finished if stored else ())
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(processes, running.get("cluster")))
        folder = stored.folder if stored else stack.enter_context(RunFolder.new(out, plan))
        revision = Revision(plan, stored.is_trusted, stored.replayed) if stored else None
        stop = None
        try:
            with (
                Session(folder, prepared.players, models, budget, concurrency, revision) as session,
                closing(PositionSupply(prepared, folder, processes)) as supply,
                Bars(session.journal, budget, running.get("progress", True)) as bars,
            ):
                runner = Runner(prepared, session, workers, supply, bars, concurrency)
                loop.run(runner.run(stored.replayed if stored else ()))
        except BaseException as error:
            if out is None:
                error.__notes__ = []  # Its advice is to resume.
            has_result = plan.may_end_at_budget or plan.kind == "suite"
            if not (isinstance(error, BudgetReached) and has_result):
                raise
            stop = error
        outcome = read_outcome(folder)
        if stop and isinstance(outcome, Evaluation):
            outcome = replace(outcome, remarks=[*outcome.remarks, str(stop), *stop.__notes__])
        outcome = replace(outcome, folder=None) if out is None else _saved(outcome, folder)
    if stop and isinstance(outcome, Scorecard):
        if not plan.may_end_at_budget:
            stop.scorecard = outcome
            raise stop
        logging.getLogger(__name__).warning("%s", "\n".join([str(stop), *stop.__notes__]))
    return outcome


def read_outcome(folder: RunFolder) -> Outcome:
    kind = folder.plan.kind
    if kind == "play":
        raise UsageError(f"{folder.plan.run} is one game. See: llm-envs replay {folder.plan.run}.0")
    if folder.plan.exploit:
        return stored_exploitation(folder)
    if kind == "tournament":
        return tournament_result(folder)
    return scorecard(folder) if kind == "suite" else summarise(folder)


def load_run(run: str, out: str | Path = "results") -> Outcome:
    """The results of a stored run, as far as it has got."""
    return read_outcome(RunFolder.find(Path(out).expanduser(), run))


def _saved(outcome: Outcome, folder: RunFolder) -> Outcome:
    if isinstance(outcome, Evaluation) and outcome.players and outcome.section.distribution:
        from llm_envs.arena.reports.plots import histograms  # Matplotlib is slow to import.

        path = folder.path / f"{outcome.section.distribution.metric.name}.png"
        histograms(outcome).savefig(path, dpi=130)
        path.chmod(PRIVATE_FILE)
        outcome = replace(outcome, plot=path)
    folder.write(SUMMARY, outcome.to_json())
    return outcome
