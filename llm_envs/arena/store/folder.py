"""A run's files.

Rows are appended to JSON Lines files, which survive a kill and can be read meanwhile. A finished
run has them as Parquet.
"""

import glob
import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, TypeVar

import duckdb
from pydantic import ValidationError

from llm_envs.arena.plan.plan import FORMAT, Plan
from llm_envs.arena.store.schema import ROWS
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.settings import Settings

PLAN = "plan.json"
STATE = "state.json"
SUMMARY = "summary.json"
LOCK = "lock"
# A run that is alive writes its state every second, unless one game keeps it busy.
_SILENT_SECONDS = 60

Stored = TypeVar("Stored", bound=Settings)


class RunState(Settings):
    status: Literal["running", "stopped", "finished"] = "stopped"
    reason: str = ""
    games: int = 0
    planned_games: int = 0
    cost: float | None = None
    budget: float | None = None
    charged: float = 0.0
    """What counts against the budget, with the calls in flight at their worst case."""
    updated_at: float = 0.0
    longest_line: int = 2**24
    """DuckDB must be told before it reads."""


def connect() -> duckdb.DuckDBPyConnection:
    settings = {"autoinstall_known_extensions": False, "temp_directory": ""}
    connection = duckdb.connect(config=settings)  # type: ignore[arg-type]
    # In Jupyter without ipywidgets there is no bar, and DuckDB refuses even to turn it off.
    with suppress(duckdb.InvalidInputException):
        connection.execute("SET enable_progress_bar = false")
    return connection


def literal(text: object) -> str:
    """For the places in SQL that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def source(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, out: Path, plan: Plan) -> Self:
        folder = cls(out / plan.run)
        try:
            folder.path.mkdir(parents=True)
        except OSError as error:
            raise UsageError(f"Cannot write results to {out}: {error.strerror}.") from None
        folder.write_plan(plan)
        return folder

    @classmethod
    @contextmanager
    def new(cls, out: str | Path | None, plan: Plan) -> Iterator[Self]:
        """Without `out`, the folder lasts only for the block."""
        with tempfile.TemporaryDirectory() if out is None else nullcontext(out) as parent:
            yield cls.create(Path(parent).expanduser(), plan)

    @classmethod
    def all_in(cls, out: Path) -> list[Self]:
        """Oldest first. A copy of a run's folder does not count twice."""
        paths = [out / PLAN] if (out / PLAN).exists() else sorted(out.glob(f"*/{PLAN}"))
        folders = [cls(path.parent) for path in paths]
        folders.sort(key=lambda folder: (folder.plan.started_at, folder.state.games))
        return list({folder.plan.run: folder for folder in folders}.values())

    @classmethod
    def find(cls, out: Path, run: str) -> Self:
        if (out / run / PLAN).exists():
            return cls(out / run)
        if (Path(run) / PLAN).exists():
            return cls(Path(run))
        runs = {folder.plan.run: folder for folder in cls.all_in(out)}
        if run not in runs:
            raise UsageError(unknown(f"run in {out}:", run, list(runs)[-10:]))
        return runs[run]

    @cached_property
    def plan(self) -> Plan:
        return self._read(PLAN, Plan)

    @property
    def state(self) -> RunState:
        state = self._read(STATE, RunState) if (self.path / STATE).exists() else RunState()
        if state.status == "running" and time.time() - state.updated_at > _SILENT_SECONDS:
            return state.model_copy(update={"status": "stopped", "reason": "It was killed."})
        return state

    def log(self, table: str) -> Path:
        return self.path / f"{table}.jsonl"

    def archive(self, table: str) -> Path:
        return self.path / f"{table}.parquet"

    def select_log(self, table: str, strict: bool = False) -> str:
        """Unless `strict`, a line that is still being written is left out."""
        columns = ", ".join(
            f"{literal(name)}: {literal(kind)}" for name, kind in ROWS[table].items()
        )
        return (
            f"SELECT {literal(self.plan.run)} AS run, * FROM read_json({source(self.log(table))},"
            f" format='newline_delimited', columns={{{columns}}}, ignore_errors={not strict},"
            f" hive_partitioning=false, maximum_object_size={self.state.longest_line})"
            " WHERE number IS NOT NULL"
        )

    def compact(self) -> None:
        """Readers prefer the archive, so they are right at every moment of this."""
        for table in ROWS:
            if self.log(table).exists() and not self.archive(table).exists():
                partial = self.path / f"{table}.partial"
                # Small row groups keep the memory that this takes flat.
                options = (
                    "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 8192, USE_TMP_FILE false"
                )
                try:
                    with connect() as connection:
                        connection.execute("SET threads = 1")
                        rows = self.select_log(table, strict=True)
                        connection.execute(f"COPY ({rows}) TO {literal(partial)} ({options})")
                except duckdb.Error as error:
                    partial.unlink(missing_ok=True)
                    raise OSError(f"Cannot write {self.archive(table)}: {error}") from None
                _settle(partial, self.archive(table))
            self.log(table).unlink(missing_ok=True)

    def write_plan(self, plan: Plan) -> None:
        self.write(PLAN, plan.model_dump_json(indent=2))

    def write(self, name: str, text: str) -> None:
        """The file appears whole or not at all."""
        partial = self.path / f"{name}.partial"
        partial.write_text(text + "\n", encoding="utf-8")
        _settle(partial, self.path / name)

    def _read(self, name: str, kind: type[Stored]) -> Stored:
        path = self.path / name
        data = path.read_bytes()
        try:
            return kind.model_validate_json(data)
        except ValidationError as error:
            problems = error.errors()
        if any(problem["loc"] == ("format",) for problem in problems):
            raise UsageError(
                f"{self.path} has format {json.loads(data)['format']}, and this release reads up"
                f" to {FORMAT}. Upgrade llm-envs."
            )
        where = ".".join(map(str, problems[0]["loc"]))
        raise UsageError(
            f"{path} is damaged: {where} {problems[0]['msg']}. Move its folder away to go on."
        )


def _settle(partial: Path, path: Path) -> None:
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    partial.replace(path)
