"""`play` and `replay` in a terminal: one game, told from one point of view."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.reports.logs import Logs
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.store.steps import TRUNCATED, Listener, PlayedMove
from llm_envs.arena.store.stopped import StoppedGame
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.events import SPECTATOR, SPEECH, agent_name
from llm_envs.core.settings import as_typed
from llm_envs.core.wording import quote

_COSTLIEST_SHOWN = 5


def retell(stored: StoredGame, seat: int | None = None, secrets: bool = False) -> None:
    """Print what the table saw, or `seat`, with its reasoning; with `secrets`, everything."""
    if seat is not None and not 0 <= seat < len(stored.players):
        raise UsageError(f"This game's seats are 0 to {len(stored.players) - 1}, not {seat}.")
    console = plain_console()
    reader, unit = SPECTATOR if seat is None else seat, stored.regret_unit if stored.grades else ""
    stored.replay(Commentary(console, stored.players, reader, secrets, regret_unit=unit))
    console.print()
    if isinstance(stored, StoppedGame):
        console.print(f"The game was stopped here. {stored.reason}", style="yellow")
    else:
        console.print(_results(stored, secrets))


def plain_console() -> Console:
    # Without markup, nothing that a model writes can pass for styling.
    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


class Commentary(Listener):
    """Prints a game as one reader sees it."""

    logs: Logs | None = None

    def __init__(
        self,
        console: Console,
        players: Sequence[str],
        reader: int,
        secrets: bool,
        live: bool = False,
        regret_unit: str = "",
    ) -> None:
        self._regret_unit = regret_unit
        self._withheld: list[str] = []
        self._console, self._players, self._reader = console, players, reader
        self._secrets, self._has_human = secrets, live and reader != SPECTATOR
        self._started = time.monotonic()
        self._thinking_time: dict[int, float] = {}

    def dealt(self, env: GameEnv) -> None:
        self._env, self._cursor, console = env, env.cursor(), self._console
        options = (
            f"{name}={as_typed(value)}" for name, value in env.game.options if value is not None
        )
        console.print(f"{env.game.name} {' '.join(options)}", style="bold")
        console.print(", ".join(f"{agent_name(n)}: {name}" for n, name in enumerate(self._players)))
        if self._has_human:
            console.print(f"\n{env.game.wording.rules}")
        console.print()
        if self.logs:
            self.logs.dealt(env)
        self._tell_events()

    def moved(self, step: PlayedMove) -> None:
        if self.logs:
            self.logs.moved(step)
        if decision := step.decision:
            who, own = agent_name(step.seat), step.seat == self._reader
            if decision.attempts:
                self._thinking_time[step.seat] = decision.seconds
            elif self._has_human:
                # A forced move needs no call, and its speed would give away the hand.
                time.sleep(self._thinking_time.get(step.seat, 0.0))
            if decision.fault:
                self._secret(f"{who} gave no usable reply, and played {step.name} by default.", own)
            elif (self._secrets or own) and (decision.reasoning or decision.notes):
                notes = (f" {name}: {quote(str(note))}" for name, note in decision.notes.items())
                self._secret(f"{who} thinks: {quote(decision.reasoning)}{''.join(notes)}", own)
        # The best move says what the seat held, so a grade is as secret as its reasoning.
        if step.grade and step.grade.regret and (self._secrets or step.seat == self._reader):
            self._secret(_loss(step, self._regret_unit), own=True)
        self._tell_events()

    def conclude(self, stored: StoredGame) -> None:
        """After a live game: what was hidden, the results and the totals."""
        console, seconds = self._console, time.monotonic() - self._started
        if self._withheld:
            console.print("\nWhat was hidden", style="bold")
            console.print("\n".join(self._withheld))
        if costly := _costliest_moves(stored):
            console.print("\nThe costliest moves", style="bold")
            console.print("\n".join(costly))
        console.print()
        console.print(_results(stored))
        console.print(f"\nSeed {stored.row['seed']}. {_totals(stored.calls, seconds)}")

    def _tell_events(self) -> None:
        for event in self._cursor.read():
            line = self._env.narrate(event)
            if event.reaches(self._reader):
                self._console.print(line, style="cyan" if event.kind == SPEECH else None)
            else:
                self._secret(line)
        if self._env.truncated:
            self._console.print(TRUNCATED, style="yellow")

    def _secret(self, line: str, own: bool = False) -> None:
        if self._secrets or own:
            self._console.print(f"[secret] {line}", style="magenta")
        else:
            self._withheld.append(line)


def _loss(step: PlayedMove, unit: str) -> str:
    assert step.grade is not None
    best = f"; the best move was {step.grade.best}" if step.grade.best else ""
    regret = f"a regret of {step.grade.regret:.2f} {unit}".rstrip()
    return f"{agent_name(step.seat)} played {step.name}, with {regret}{best}."


class _MoveList(Listener):
    def __init__(self) -> None:
        self.steps: list[PlayedMove] = []

    def moved(self, step: PlayedMove) -> None:
        self.steps.append(step)


def _costliest_moves(stored: StoredGame) -> list[str]:
    losses = {number: grade.regret for number, grade in stored.grades.items() if grade.regret}
    if not losses:
        return []
    stored.replay(moves := _MoveList())
    worst = sorted(losses, key=losses.__getitem__, reverse=True)[:_COSTLIEST_SHOWN]
    return [f"Move {n + 1}: {_loss(moves.steps[n], stored.regret_unit)}" for n in worst]


def _results(stored: StoredGame, with_calls: bool = True) -> Table:
    table = Table("seat", "player", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in (
        ("reward", "calls", "tokens", "fallbacks", "cost") if with_calls else ("reward",)
    ):
        table.add_column(heading, justify="right")
    for seat, (name, reward) in enumerate(zip(stored.players, stored.rewards, strict=True)):
        cells = ["-"] * 4
        if stored.plan.entrants[name].is_model:
            calls = [call for call in stored.calls if call["seat"] == seat]
            tokens = _sum(calls, "input_tokens") + _sum(calls, "output_tokens")
            fallbacks = sum(
                bool(each["fault"]) for each in stored.row["steps"] if each["seat"] == seat
            )
            cells = [f"{len(calls):,}", f"{tokens:,}", f"{fallbacks:,}", _cost(calls)]
        table.add_row(agent_name(seat), name, f"{reward:+g}", *(cells if with_calls else ()))
    return table


def _totals(calls: Sequence[Mapping[str, Any]], seconds: float) -> str:
    return (
        f"{len(calls):,} calls, {_sum(calls, 'input_tokens'):,} tokens in and"
        f" {_sum(calls, 'output_tokens'):,} out, {seconds:.1f} s, cost {_cost(calls)}."
    )


def _sum(calls: Sequence[Mapping[str, Any]], name: str) -> Any:
    return sum(call[name] or 0 for call in calls)


def _cost(calls: Sequence[Mapping[str, Any]]) -> str:
    return dollars(None if any(call["cost"] is None for call in calls) else _sum(calls, "cost"))
