"""A study's tasks: which games, under which options, in positions or whole, and how many."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field, model_validator

from llm_envs.arena.plan.plan import MAX_GAMES
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.registry import built_in_games, game_class, game_names, scoring_class
from llm_envs.core.scoring import Scoring, Task
from llm_envs.core.settings import Settings
from llm_envs.positions.blocks import MAX_POSITIONS

ALL = "all"
MAX_TASKS = 100
DEFAULT_GAMES = 100
SKEW = 0.6
"""Over the root of the deals, the share by which an interval's longer side exceeds Student's."""
_HALF_WIDTH = 0.097
"""Of a task's score in the suite. With eleven tasks or more, the mean's is then under 0.03."""
_FIRST_LOOK = 1 / 4
"""The share of the suite's positions that `--positions` asks without a number."""
_T_QUANTILE = 1.97


class StudyTask(Settings):
    """One task, as a study file or a mapping gives it."""

    model_config = ConfigDict(strict=True)

    game: str = Field(description="The name of a game, or of a task of the suite.")
    name: str | None = Field(None, min_length=1, max_length=100)
    options: dict[str, Any] = Field({}, description="A table of the game's options.")
    kind: Literal["games", "positions"] | None = None
    games: int | None = Field(None, ge=1, le=MAX_GAMES, description="A whole number.")
    positions: int | None = Field(None, ge=1, le=MAX_POSITIONS, description="A whole number.")
    against: Any = None
    listener: Any = None

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if not (self.name or "").isprintable():
            raise ValueError("a task's name is printable text on one line")
        if self.wants_positions and self.wants_games:
            raise ValueError(
                "a task has positions or whole games, not both ('against' and 'listener' are for"
                " whole games)"
            )
        return self

    @property
    def wants_positions(self) -> bool:
        return bool(self.positions) or self.kind == "positions"

    @property
    def wants_games(self) -> bool:
        has_table = self.against is not None or self.listener is not None
        return bool(self.games) or self.kind == "games" or has_table


Tasks: TypeAlias = str | Sequence[str | Mapping[str, Any]]
"""Names of games or of the suite's tasks, with commas or in a list, which may also hold tables."""


def is_study(name: str) -> bool:
    """Whether `eval NAME` means tasks for a scorecard, and not one game."""
    if name == ALL or "," in name:
        return True
    return ":" not in name and name not in game_names() and name in suite_tasks()


def suite_tasks() -> dict[str, tuple[str, Task]]:
    """Each task of `eval all` by its name, with its game."""
    return {
        task.name: (game, task) for game in built_in_games() for task in scoring_class(game).tasks
    }


def read_tasks(tasks: Tasks, options: Mapping[str, Any]) -> list[StudyTask]:
    """The tasks, each with its name and a game's. `options` go to every game that has them."""
    listed = [name.strip() for name in tasks.split(",")] if isinstance(tasks, str) else tasks
    found: list[StudyTask] = []
    for number, each in enumerate(filter(lambda each: each != "", listed), 1):
        if not isinstance(each, str | Mapping):
            raise UsageError(f"Task {number} must be a name or a table, not {each!r}.")
        fields = {"game": each} if isinstance(each, str) else dict(each)
        found += _expanded(StudyTask.read(fields, f"key of task {number}:"))
        if len(found) > MAX_TASKS:
            break
    if not 1 <= len(found) <= MAX_TASKS:
        raise UsageError(f"A study has from 1 to {MAX_TASKS} tasks.")
    names = [task.name for task in found]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two tasks are called {twice!r}. Leave one out, or give it a `name`.")
    known = [game_class(task.game).options_type.model_fields for task in found]
    every_option = sorted({name for fields in known for name in fields})
    if strange := options.keys() - every_option:
        raise UsageError(unknown("option of these games:", min(strange), every_option))
    shared = ({name: options[name] for name in options if name in fields} for fields in known)
    return [
        task.model_copy(update={"options": given | task.options})
        for task, given in zip(found, shared, strict=True)
    ]


def _expanded(task: StudyTask) -> Iterator[StudyTask]:
    if ":" in task.game or task.game in game_names():
        yield task.model_copy(update={"name": task.name or game_class(task.game).name})
        return
    suite = suite_tasks()
    if task.game not in (ALL, *suite):
        raise UsageError(
            unknown("game or task", task.game, {**dict.fromkeys(game_names()), **suite})
        )
    for game, declared in suite.values() if task.game == ALL else [suite[task.game]]:
        options = {**declared.options, **task.options}
        yield task.model_copy(
            update={"game": game, "name": task.name or declared.name, "options": options}
        )


def declared_task(scoring: Scoring) -> Task | None:
    """The task that the game declares for exactly these options."""
    game = scoring.game
    for task in scoring.tasks:
        if game.options_type.read({**scoring.eval_options, **task.options}, "") == game.options:
            return task
    return None


def nearest_task(scoring: Scoring) -> Task:
    """The declared task, or else the one whose figures are the best guess."""
    first = scoring.tasks[0] if scoring.tasks else Task(scoring.game.name, DEFAULT_GAMES)
    return declared_task(scoring) or first._replace(game_spread=None, ends=None)


def standard_size(scoring: Scoring, in_positions: bool) -> int:
    """A task's positions or games in the suite."""
    task = nearest_task(scoring)
    if not in_positions:
        return task.games
    return math.ceil((_T_QUANTILE * task.position_spread / _HALF_WIDTH + SKEW) ** 2)


def position_count(scoring: Scoring, positions: int) -> int:
    """The number asked for. True stands for a first look, whose intervals are twice as wide."""
    return math.ceil(_FIRST_LOOK * standard_size(scoring, True)) if positions is True else positions
