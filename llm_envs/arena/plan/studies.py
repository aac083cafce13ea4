"""Planning a study: the same players on several tasks, for one scorecard."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from llm_envs.arena.plan.evaluations import evaluation_scoring, game_section
from llm_envs.arena.plan.plan import Plan, Section
from llm_envs.arena.plan.planning import Prepared, by_name, digest, prepare
from llm_envs.arena.plan.players import ModelDefaults, Player, Players, check_prices, read_players
from llm_envs.arena.plan.positions import position_section, refuse_split
from llm_envs.arena.plan.tasks import (
    ALL,
    StudyTask,
    Tasks,
    nearest_task,
    position_count,
    read_tasks,
    standard_size,
)
from llm_envs.core.errors import UsageError
from llm_envs.core.scoring import Scoring
from llm_envs.positions.splits import checked_split, chosen_split

_SUITE_FIELDS = {
    "task",
    "game",
    "rules",
    "options",
    "games",
    "positions",
    "against",
    "blind",
    "strongest",
    "known_ends",
}
"""What the version of a study depends on."""
_LONGEST_TITLE = 60


class PlannedStudy(NamedTuple):
    prepared: Prepared
    unsized: list[int]
    """The sections that were given no size, and so have the suite's until a budget sets them."""


def plan_study(
    tasks: Tasks,
    players: Players,
    defaults: ModelDefaults,
    games: int | None = None,
    positions: int | None = None,
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
    grade: bool = True,
    title: str | None = None,
    split: str | None = None,
) -> PlannedStudy:
    """`games` and `positions` are the sizes of the tasks that have none of their own."""
    chosen = read_tasks(tasks, options or {})
    entered = read_players(players, defaults)
    usual_split = "test" if split is None else checked_split(split)
    sections, everyone, unsized = [], list[Player](), []
    for index, task in enumerate(chosen):
        scoring = evaluation_scoring(task.game, task.options)
        in_positions = _in_positions(task, scoring, games, positions, grade)
        size = (task.positions or positions) if in_positions else (task.games or games)
        if size is None:
            size = standard_size(scoring, in_positions)
            unsized.append(index)
        if in_positions:
            count = position_count(scoring, size)
            own = chosen_split(scoring, None, usual_split)
            section, seated = position_section(task.game, scoring, entered, count, seed, own)
        else:
            section, seated = game_section(
                task.game, scoring, entered, size, grade, defaults, task.against, task.listener
            )
            if task.against is None:
                section = section.model_copy(update={"known_ends": nearest_task(scoring).ends})
        sections.append((section.model_copy(update={"task": task.name}), scoring))
        everyone += seated
    if not any(section.positions for section, _ in sections):
        refuse_split(split)
    check_prices(everyone, defaults)
    title = title or _title(tasks, chosen)
    prepared = prepare("suite", sections, by_name(everyone), seed, grade, defaults, title=title)
    plan = with_sections(prepared.plan, prepared.plan.sections)
    return PlannedStudy(replace(prepared, plan=plan), unsized)


def with_sections(plan: Plan, sections: Sequence[Section]) -> Plan:
    """The plan with other sections and, if it is a study's, the version that they give it."""
    tasks = [section.model_dump(include=_SUITE_FIELDS) for section in sections]
    suite = digest(tasks, plan.seed) if plan.kind == "suite" else None
    return plan.model_copy(update={"sections": list(sections), "suite": suite})


def _in_positions(
    task: StudyTask, scoring: Scoring, games: int | None, positions: int | None, grade: bool
) -> bool:
    """A task's own keys decide, then a size that is given for one kind only, then its game."""
    if not grade and (task.wants_positions or positions is not None):
        raise UsageError("--no-grade is for whole games, so it cannot go with positions.")
    if task.wants_positions or task.wants_games:
        return task.wants_positions
    if (games is None) != (positions is None):
        return games is None
    return grade and not nearest_task(scoring).ends and scoring.grader is not None


def _title(tasks: Tasks, chosen: Sequence[StudyTask]) -> str:
    if tasks in (ALL, [ALL]):
        return ALL
    names = ",".join(task.name or task.game for task in chosen)
    return names if len(names) <= _LONGEST_TITLE else "study"
