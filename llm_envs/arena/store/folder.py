"""A run's files.

Rows are appended to JSON Lines files, which survive a kill and can be read meanwhile. A finished
run has them as Parquet.
"""

import hashlib
import json
import os
import shlex
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

import duckdb
from filelock import FileLock
from pydantic import Field, ValidationError

from llm_envs.arena.plan.plan import FORMAT, Plan
from llm_envs.arena.store import memory
from llm_envs.arena.store.checksums import with_checksums
from llm_envs.arena.store.database import connect, count_rows, literal, select_archives, select_log
from llm_envs.arena.store.schema import ROWS
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.registry import game_names
from llm_envs.core.settings import Settings

PLAN = "plan.json"
STATE = "state.json"
SUMMARY = "summary.json"
LOCK = "lock"
# A run holds prompts and the games' secrets.
PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
# A run that is alive writes its state every second, unless one game keeps it busy.
_QUIET_SECONDS, _SILENT_SECONDS = 2, 60
_ROW_FILES = [f"{table}.{kind}" for table in ROWS for kind in ("jsonl", "parquet")]

Stored = TypeVar("Stored", bound=Settings)
_Count = Annotated[int, Field(ge=0, lt=2**63)]


class RunState(Settings):
    """How far a run has got, and what it has spent."""

    status: Literal["running", "stopped", "finished"] = "stopped"
    reason: str = ""
    games: _Count = 0
    planned_games: _Count = 0
    calls: _Count = 0
    cost: float | None = None
    budget: float | None = None
    charged: float = 0.0
    """What counts against the budget, with the calls in flight at their worst case."""
    lost_calls: _Count = 0
    """Those that were made, but have since gone missing from the run's files."""
    updated_at: float = 0.0
    longest_line: int = Field(default=2**24, le=2**31)
    """In bytes. DuckDB must be told before it reads."""


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, out: Path, plan: Plan) -> Self:
        folder = cls(out / plan.run)
        try:
            folder.path.mkdir(PRIVATE_FOLDER, parents=True)
        except OSError as error:
            raise UsageError(f"Cannot write results to {out}: {error.strerror}.") from None
        folder.write_plan(plan)
        folder.trust()
        return folder

    @classmethod
    @contextmanager
    def new(cls, out: str | Path | None, plan: Plan) -> Iterator[Self]:
        """Create the folder of a new run. Without `out`, it lasts only for the block."""
        with tempfile.TemporaryDirectory() if out is None else nullcontext(out) as parent:
            yield cls.create(Path(parent).expanduser(), plan)

    @classmethod
    def scan(cls, out: Path) -> tuple[list[Self], list[str]]:
        """The runs in `out`, oldest first, and a warning for each that cannot be opened.

        A copy of a run's folder does not count twice.
        """
        folders, warnings = [], []
        for path in [out] if os.path.lexists(out / PLAN) else sorted(out.glob("*/")):
            try:
                if not cls._holds_run(path):
                    continue
                folder = cls(path)
                for table in ROWS:
                    with suppress(FileNotFoundError):
                        folder.log(table).open("rb").close()
                folders.append((folder.plan.started_at, folder.state.games, folder))
            except UsageError as error:
                warnings.append(f"{error} The run is left out.")
            except OSError as error:
                where = error.filename or path
                warnings.append(f"Cannot read {where}: {error.strerror}. The run is left out.")
        folders.sort(key=lambda each: each[:2])
        return list({folder.plan.run: folder for *_, folder in folders}.values()), warnings

    @classmethod
    def all_in(cls, out: Path) -> list[Self]:
        return cls.scan(out)[0]

    @classmethod
    def find(cls, out: Path, run: str) -> Self:
        """By a run's name, or by the path of its folder."""
        for path in (out / run, Path(run)):
            if cls._holds_run(path):
                return cls(path)
        runs = {folder.plan.run: folder for folder in cls.all_in(out)}
        if run not in runs:
            raise UsageError(unknown(f"run in {out}:", run, list(runs)[-10:]))
        return runs[run]

    @staticmethod
    def _holds_run(path: Path) -> bool:
        """An export also has games.parquet, so without a plan it takes a state as well."""
        return (path / PLAN).exists() or (
            (path / STATE).exists() and any((path / name).exists() for name in _ROW_FILES)
        )

    @cached_property
    def plan(self) -> Plan:
        return self._read(PLAN, Plan)

    @property
    def stored_state(self) -> RunState | None:
        """What state.json says, or None if it is missing or damaged."""
        try:
            return self._read(STATE, RunState)
        except UsageError:
            return None

    @property
    def state(self) -> RunState:
        state = self.stored_state or self._state_from_rows()
        silence = time.time() - state.updated_at if state.status == "running" else 0
        is_gone = silence > _SILENT_SECONDS or (silence > _QUIET_SECONDS and self._is_unlocked())
        # It may have ended by itself just now.
        if is_gone and (state := self.stored_state or state).status == "running":
            return state.model_copy(update={"status": "stopped", "reason": "It was killed."})
        return state

    @property
    def resume_command(self) -> str:
        return shlex.join(["llm-envs", "resume", self.plan.run, "--out", str(self.path.parent)])

    @property
    def is_own(self) -> bool:
        """Whether this user, here, named the modules that the plan does."""
        return memory.recall(self.path) == _imports_note(self.plan)

    def plan_to_replay(self) -> Plan:
        """The plan. If it is from elsewhere, its games are found only among those already known."""
        if self.is_own:
            return self.plan
        sections = []
        for section in self.plan.sections:
            if ":" in section.found_as and section.game not in game_names():
                raise UsageError(
                    f"The run {self.plan.run} was begun elsewhere, and names code to import. If you"
                    f" trust that code, name it again: --own-game {section.found_as!r} (in Python,"
                    " register the game first)."
                )
            name = section.game if ":" in section.found_as else section.found_as
            sections.append(section.model_copy(update={"found_as": name}))
        return self.plan.model_copy(update={"sections": sections})

    def log(self, table: str) -> Path:
        return self.path / f"{table}.jsonl"

    def archive(self, table: str) -> Path:
        return self.path / f"{table}.parquet"

    def set_aside(self, path: Path) -> None:
        """Keep a damaged file under a name that no reader opens."""
        path.replace(path.with_name(f"{path.name}.{time.time_ns()}.damaged"))

    def select_log(self, table: str) -> str:
        """The log's rows that are whole, and name only what the plan has."""
        plan = self.plan
        rows = select_log(table, plan.run, self.log(table), self._line_limit(table))
        is_planned = f"section < {len(plan.sections)}"
        if table == "games":
            is_planned += f" AND list_has_all([{', '.join(map(literal, plan.entrants))}], players)"
        return f"SELECT * FROM ({rows}) WHERE {is_planned}"

    def count_lines(self, table: str) -> int:
        """The log's complete lines that are not blank."""
        with self.log(table).open("rb") as file:
            return sum(line.endswith(b"\n") and not line.isspace() for line in file)

    def is_unchanged(self, table: str) -> bool:
        """Whether the archive is to the byte what `compact` wrote."""
        try:
            return self._checksum_file(table).read_bytes().strip() == _sha256(self.archive(table))
        except OSError:
            return False

    def compact(self) -> None:
        """Turn the logs into archives. Readers prefer those, and so are right at every moment."""
        for table in ROWS:
            if not self.log(table).exists():
                continue
            if not self.archive(table).exists() and self._write_archive(table):
                self.set_aside(self.log(table))
            self.log(table).unlink(missing_ok=True)

    def unpack(self, table: str) -> None:
        """Turn an archive back into a log, so that the run can add to it."""
        self._write_log(table, select_archives(table, [self.archive(table)]))
        self.archive(table).unlink()
        self._checksum_file(table).unlink(missing_ok=True)

    def drop_games(self, numbers: Collection[int]) -> None:
        if numbers and self.log("games").exists():
            is_kept = f"number NOT IN ({', '.join(map(str, numbers))})"
            self._write_log("games", f"FROM ({self.select_log('games')}) WHERE {is_kept}")

    def write_plan(self, plan: Plan) -> None:
        self.write(PLAN, plan.model_dump_json(indent=2))
        vars(self)["plan"] = plan  # Where cached_property keeps it.

    def trust(self) -> None:
        """Remember that the user has named, or agreed to, the modules that the plan imports."""
        if self.plan.imports:
            memory.remember(self.path, _imports_note(self.plan))

    def write(self, name: str, text: str) -> None:
        """Write a file so that it appears whole or not at all."""
        partial = self.path / f"{name}.partial"
        partial.write_text(text + "\n", encoding="utf-8")
        _settle(partial, self.path / name)

    def _is_unlocked(self) -> bool:
        """Whether no process holds the run. The system frees the lock of one that is killed."""
        try:
            with FileLock(self.path / LOCK, blocking=False, mode=PRIVATE_FILE):
                return True
        except OSError:  # It is held, or cannot be tried from here.
            return False

    def _write_log(self, table: str, rows: str) -> None:
        partial, _ = self._copy(table, f"SELECT * EXCLUDE run FROM ({rows})", "FORMAT json")
        if table == "games":
            plain, partial = partial, self.path / f"{table}.jsonl.partial"
            with plain.open("rb") as lines, partial.open("wb") as file:
                file.writelines(with_checksums(lines))
            plain.unlink()
        _settle(partial, self.log(table))

    def _write_archive(self, table: str) -> int:
        """Returns how many of the log's lines were damaged or repeated, and so left out."""
        rows = self.select_log(table)
        # Small row groups keep the memory that this takes flat.
        options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 8192"
        partial, count = self._copy(table, rows, options)
        distinct = f"SELECT DISTINCT number FROM ({select_archives(table, [partial])})"
        if table == "games" and count_rows(distinct) < count:
            partial, count = self._copy(
                table, f"SELECT DISTINCT ON (number) * FROM ({rows})", options
            )
        if self.plan.format == FORMAT:  # An earlier release's games must still be checked.
            self.write(self._checksum_file(table).name, _sha256(partial).decode())
        _settle(partial, self.archive(table))
        return self.count_lines(table) - count

    def _copy(self, table: str, rows: str, options: str) -> tuple[Path, int]:
        """Write a query's rows to a temporary file. Returns it, and how many they were."""
        partial = self.path / f"{table}.partial"
        try:
            with connect() as connection:
                connection.execute("SET threads = 1")
                copy = f"COPY ({rows}) TO {literal(partial)} ({options}, USE_TMP_FILE false)"
                return partial, connection.execute(copy).fetchall()[0][0]
        except BaseException as error:
            partial.unlink(missing_ok=True)
            if isinstance(error, duckdb.Error):
                raise OSError(f"Cannot write the {table} of {self.path}: {error}") from None
            raise

    def _line_limit(self, table: str) -> int:
        """A length that no line of the log exceeds, even a damaged one that the state omits."""
        limit = max(self.state.longest_line, RunState().longest_line)
        with suppress(FileNotFoundError), self.log(table).open("rb") as file:
            # A longer line would fill one of these stretches, so the rest need not be read.
            stretch = limit // 2
            for start in range(0, file.seek(0, os.SEEK_END), stretch):
                file.seek(start)
                if len(file.readline(stretch)) == stretch:
                    file.seek(0)
                    return max(limit, max(map(len, file)))
        return limit

    def _checksum_file(self, table: str) -> Path:
        return self.path / f"{table}.sha256"

    def _state_from_rows(self) -> RunState:
        """As much of the state as the other files show."""
        games = 0
        logs = [log for log in map(self.log, ROWS) if log.exists()]
        if is_archived := self.archive("games").exists():
            with suppress(duckdb.Error):
                games = count_rows(select_archives("games", [self.archive("games")]))
        elif self.log("games") in logs:
            games = self.count_lines("games")
        return RunState(
            status="finished" if is_archived and not logs else "stopped",
            games=games,
            planned_games=games,
            budget=self.plan.budget,
        )

    def _read(self, name: str, kind: type[Stored]) -> Stored:
        path = self.path / name
        try:
            data = path.read_bytes()
            return kind.model_validate_json(data)
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError as error:
            problems = error.errors()
        for problem in problems:
            if (problem["loc"], problem["type"]) == (("format",), "less_than_equal"):
                raise UsageError(
                    f"{self.path} has format {problem['input']}, and this release reads up to"
                    f" {FORMAT}. Upgrade llm-envs."
                )
        where = "".join(f"{part!r}: " for part in problems[0]["loc"])
        raise UsageError(f"{path} is damaged: {where}{problems[0]['msg']}.")


def _imports_note(plan: Plan) -> str:
    return json.dumps([plan.run, plan.imports])


def _sha256(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _settle(partial: Path, path: Path) -> None:
    partial.chmod(PRIVATE_FILE)
    with partial.open("r+b") as file:
        os.fsync(file.fileno())
    partial.replace(path)
