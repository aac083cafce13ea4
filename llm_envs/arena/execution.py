"""Carrying out a plan, from its start or from where it stopped."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from llm_envs.arena.analysis.leaderboard import Tournament, tournament_result
from llm_envs.arena.analysis.results import Evaluation, Scorecard
from llm_envs.arena.analysis.summary import scorecard, summarise
from llm_envs.arena.plan.planning import Prepared
from llm_envs.arena.plan.players import ModelDefaults
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.run.progress import Bars
from llm_envs.arena.run.runner import Runner
from llm_envs.arena.run.session import Session, connect_models
from llm_envs.arena.run.workers import open_workers
from llm_envs.arena.store.folder import SUMMARY, RunFolder
from llm_envs.core.errors import UsageError, unknown
from llm_envs.llm import loop

Outcome: TypeAlias = Evaluation | Scorecard | Tournament


class Running(ModelDefaults, total=False):
    """How a run is carried out. `out=None` keeps nothing."""

    out: str | Path | None
    budget: float | None
    concurrency: int
    workers: int
    cluster: str | None
    progress: bool


def model_defaults(running: Running) -> ModelDefaults:
    if strange := running.keys() - Running.__optional_keys__:
        raise UsageError(unknown("setting", min(strange), sorted(Running.__optional_keys__)))
    shared = ModelDefaults.__optional_keys__
    return {name: value for name, value in running.items() if name in shared}  # type: ignore[return-value]


def carry_out(prepared: Prepared, running: Running, folder: RunFolder | None = None) -> Outcome:
    """`folder` is that of the run to continue."""
    out, budget = running.get("out", "results"), running.get("budget")
    concurrency = running.get("concurrency", loop.DEFAULT_CONCURRENCY)
    models = connect_models(prepared.players, budget, concurrency)
    with ExitStack() as stack:
        workers = stack.enter_context(
            open_workers(running.get("workers", 1), running.get("cluster"))
        )
        is_resumed = folder is not None
        folder = folder or stack.enter_context(RunFolder.new(out, prepared.plan))
        notes = []
        try:
            with (
                Session(folder, prepared.players, models, budget, concurrency) as session,
                Bars(session.journal, budget, running.get("progress", True)) as bars,
            ):
                if is_resumed:  # It may have new prices and limits.
                    folder.write_plan(prepared.plan)
                loop.run(Runner(prepared, session, workers, bars, concurrency).run())
        except BaseException as error:
            if out is None:
                error.__notes__ = []  # Its advice is to resume.
            # With a precision, the budget is one of the two ways to end.
            if not (isinstance(error, BudgetReached) and prepared.plan.precision):
                raise
            notes = [str(error), *error.__notes__]
        outcome = read_outcome(folder)
        if isinstance(outcome, Evaluation):
            outcome = replace(outcome, remarks=[*outcome.remarks, *notes])
        return replace(outcome, folder=None) if out is None else _saved(outcome, folder)


def read_outcome(folder: RunFolder) -> Outcome:
    kind = folder.plan.kind
    if kind == "play":
        raise UsageError(f"{folder.plan.run} is one game. See: llm-envs replay {folder.plan.run}.0")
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
        outcome = replace(outcome, plot=path)
    folder.write(SUMMARY, outcome.to_json())
    return outcome
