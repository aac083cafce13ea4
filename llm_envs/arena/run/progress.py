"""Games, spend and time left, on stderr."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from types import TracebackType
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    Task,
    TaskID,
    track,
)
from rich.text import Text

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.run.journal import Journal

_SECONDS_BETWEEN_LINES = 30

T = TypeVar("T")


class _ComputedText(ProgressColumn):
    """A column whose text is worked out at each redraw."""

    def __init__(self, describe: Callable[[Task], str]) -> None:
        super().__init__()
        self._describe = describe

    def render(self, task: Task) -> Text:
        return Text(self._describe(task))


class Bars:
    """A run's progress bars. Games with a model, which are far slower, have their own."""

    def __init__(self, journal: Journal, budget: float | None, shown: bool) -> None:
        self._journal, self._budget = journal, budget
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bars = Progress(
            _ComputedText(lambda task: task.description),
            BarColumn(16),
            MofNCompleteColumn(),
            _ComputedText(self._status),
            console=console,
            disable=not shown,
            redirect_stdout=False,
            refresh_per_second=2,
        )
        self._tasks: dict[tuple[str, bool], TaskID] = {}
        self._latest_paid: TaskID | None = None
        # A log file cannot be redrawn, so it gets a line now and then.
        self._prints_lines = shown and not (console.is_terminal or console.is_jupyter)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *raised: type[BaseException] | BaseException | TracebackType | None) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def add(self, name: str, paid: bool, games: int, done: int, noun: str) -> Callable[[int], None]:
        """Add games to a bar, `done` of them from before. Returns a function to count the rest."""
        if (name, paid) not in self._tasks:
            label = f"{name}, {'models' if paid else 'baselines'}"
            self._tasks[name, paid] = self._bars.add_task(
                label, total=0, paid=paid, earlier=0, noun=noun
            )
        bar = self._tasks[name, paid]
        self._latest_paid = bar if paid else self._latest_paid
        task = self._bars.tasks[bar]
        earlier = task.fields["earlier"] + done
        self._bars.update(bar, total=(task.total or 0) + games, advance=done, earlier=earlier)

        def advance(count: int) -> None:
            self._bars.advance(bar, count)
            if self._prints_lines and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                games = f"{task.completed:.0f}/{task.total:.0f}"
                self._bars.console.print(f"{task.description}: {games} {self._status(task)}")

        return advance

    def _status(self, task: Task) -> str:
        parts = [f"{task.fields['noun']}s"]
        if task.fields["paid"] and task.id == self._latest_paid:
            spent = self._journal.cost
            limit = "" if self._budget is None else f" of {dollars(self._budget)}"
            parts.append(f"{self._journal.calls:,} calls")
            floor = "at least " if self._journal.unpriced_calls else ""
            parts.append("cost unknown" if spent is None else f"{floor}{dollars(spent)}{limit}")
        played = task.completed - task.fields["earlier"]
        # The first games of baselines may include the time to compile.
        if task.remaining and played >= (1 if task.fields["paid"] else 50):
            left = task.remaining * (task.elapsed or 0) / played
            parts.append(f"{timedelta(seconds=round(left))} left")
        return ", ".join(parts)


def counted(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """`items`, with a bar on stderr while they are being made."""
    console = Console(stderr=True)
    is_live = console.is_terminal or console.is_jupyter
    yield from track(items, label, total, console=console, transient=True, disable=not is_live)
