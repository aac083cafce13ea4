"""What users call for a scorecard over several tasks: `study`, and its dry run `forecast`."""

from collections.abc import Mapping
from typing import Any, Unpack

from llm_envs.arena.analysis.results import Scorecard
from llm_envs.arena.api import run_plan
from llm_envs.arena.plan.planning import Prepared
from llm_envs.arena.plan.players import Players
from llm_envs.arena.plan.settings import RunSettings, model_defaults
from llm_envs.arena.plan.studies import plan_study
from llm_envs.arena.plan.tasks import ALL, Tasks
from llm_envs.arena.run import forecast as forecasting
from llm_envs.arena.run.allocation import fitted_to_budget
from llm_envs.positions.splits import Split


class StudySettings(RunSettings, total=False):
    """`games` and `positions` size the tasks that have no size of their own.

    `positions=True` is a first look, of under 1,000 calls in the suite. `options` go to each game
    that has them.
    """

    games: int | None
    positions: int | None
    split: Split | None
    seed: int
    options: Mapping[str, Any] | None
    grade: bool
    title: str | None


def study(tasks: Tasks, players: Players, **settings: Unpack[StudySettings]) -> Scorecard:
    """Score each player on each task, in step, and store the run under `out`.

    A task is "all", the name of a game or of one of the suite's tasks, or a mapping with the keys
    of a study file's `[[tasks]]`. A `budget` is divided among the tasks that have no size.
    """
    outcome = run_plan(*prepare_study(tasks, players, **settings))
    assert isinstance(outcome, Scorecard)
    return outcome


def forecast(
    tasks: Tasks, players: Players, **settings: Unpack[StudySettings]
) -> forecasting.Forecast:
    """The calls, cost and intervals that `study` would come to. It calls no model."""
    return forecasting.forecast(prepare_study(tasks, players, **settings)[0])


def evaluate_all(players: Players, **settings: Unpack[StudySettings]) -> Scorecard:
    """The study of every game's tasks."""
    return study(ALL, players, **settings)


def prepare_study(tasks: Tasks, players: Players, **settings: Any) -> tuple[Prepared, RunSettings]:
    own = StudySettings.__optional_keys__ - RunSettings.__optional_keys__
    shape = {name: settings.pop(name) for name in own & settings.keys()}
    running = RunSettings(**settings)  # type: ignore[typeddict-item]
    planned = plan_study(tasks, players, model_defaults(running), **shape)
    return fitted_to_budget(planned, running.get("budget")), running
