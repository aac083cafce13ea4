"""Querying stored runs."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb
from pydantic_core import to_json

from llm_envs.arena.store import health
from llm_envs.arena.store.database import as_dicts, connect, select_archives
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.schema import PUBLIC, TABLES, VIEWS
from llm_envs.core.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class Store:
    """The runs in a folder, or one of them. Each query sees them as they are at that moment."""

    def __init__(self, out: str | Path = "results", run: str | None = None) -> None:
        self.out = Path(out).expanduser()
        self._only = RunFolder.find(self.out, run) if run else None
        self._has_warned = False

    def folders(self) -> list[RunFolder]:
        return [self._only] if self._only else RunFolder.all_in(self.out)

    def warnings(self) -> list[str]:
        """A sentence for each run that is left out, and for each way in which one is damaged."""
        folders, unreadable = ([self._only], []) if self._only else RunFolder.scan(self.out)
        return [*unreadable, *(each for folder in folders for each in health.warnings(folder))]

    def sql(self, query: str, parameters: Sequence[Any] = ()) -> "pd.DataFrame":
        return self.read(lambda connection: connection.execute(query, parameters).df())

    def rows(self, query: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        return self.read(lambda connection: as_dicts(connection.execute(query, parameters)))

    def columns(self, query: str) -> dict[str, Any]:
        """NumPy arrays, from a query of `stored_games` or `stored_calls` alone."""
        return self.read(lambda connection: connection.execute(query).fetchnumpy(), views=False)

    def player_stats(self) -> "pd.DataFrame":
        return self.sql("FROM player_stats")

    def model_metrics(self) -> "pd.DataFrame":
        return self.sql("FROM model_metrics")

    def recent_games(self) -> "pd.DataFrame":
        return self.sql("FROM recent_games")

    def read(self, work: Callable[[duckdb.DuckDBPyConnection], T], views: bool = True) -> T:
        """Call `work` with a connection to the tables. The first call logs any warnings.

        Without `views` there are only `stored_games` and `stored_calls`, and no warnings.
        """
        if views and not self._has_warned:
            self._has_warned = True
            for warning in self.warnings():
                logging.getLogger(__name__).warning("Warning: %s", warning)
        try:
            try:
                with self._connection(views) as connection:
                    return work(connection)
            except duckdb.IOException:
                # A run finished meanwhile, and its rows have moved to another file.
                with self._connection(views) as connection:
                    return work(connection)
        except duckdb.Error as error:
            hint = f"\nThe tables are {', '.join(PUBLIC)}." if "Table with" in str(error) else ""
            raise UsageError(f"{error}{hint}") from None

    @contextmanager
    def _connection(self, views: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        folders = self.folders()
        with connect() as connection:
            games, counted = _select_all("games", folders), _is_counted(connection, folders)
            connection.execute(
                f"CREATE VIEW stored_games AS SELECT *, {counted} AS counted FROM ({games}) AS g"
            )
            connection.execute(f"CREATE VIEW stored_calls AS {_select_all('calls', folders)}")
            if views:
                connection.execute(TABLES)
                _describe_runs(connection, folders)
                connection.execute(VIEWS)
            yield connection


def _select_all(table: str, folders: list[RunFolder]) -> str:
    logs, archives = [], []
    for folder in folders:
        # In this order, since the archive appears before the log goes.
        has_log = folder.log(table).exists()
        if folder.archive(table).exists():
            if health.findings(folder, table).is_readable:
                archives.append(folder.archive(table))
        elif has_log:
            logs.append(folder.select_log(table))
    return " UNION ALL BY NAME ".join([select_archives(table, archives), *logs])


def _is_counted(connection: duckdb.DuckDBPyConnection, folders: list[RunFolder]) -> str:
    """SQL that is false for each game of a deal in which one does not replay."""
    void = [
        (folder.plan.run, *deal)
        for folder in folders
        for deal in health.findings(folder, "games").void_deals
    ]
    if not void:
        return "true"
    connection.execute("CREATE TABLE void_deals (run VARCHAR, section INTEGER, deal INTEGER)")
    with connection.appender("void_deals") as appender:
        appender.append_rows(void)
    return """NOT EXISTS (
        FROM void_deals AS v WHERE v.run = g.run AND v.section = g.section AND v.deal = g.deal)"""


def _describe_runs(connection: duckdb.DuckDBPyConnection, folders: list[RunFolder]) -> None:
    rows: dict[str, list[tuple[Any, ...]]] = {"runs": [], "sections": [], "players": []}
    for folder in folders:
        plan, state = folder.plan, folder.state
        rows["runs"].append(
            (
                plan.run,
                plan.kind,
                plan.game,
                state.status,
                datetime.fromtimestamp(plan.started_at, UTC).replace(tzinfo=None),
                state.games,
                state.planned_games,
                state.cost,
                state.budget,
                plan.seed,
                plan.sections[0].players,
                plan.model_dump_json(),
            )
        )
        for index, section in enumerate(plan.sections):
            key, options = (plan.run, index), to_json(section.options).decode()
            rows["sections"].append((*key, section.task, section.game, section.rules, options))
            for name, version in section.versions.items():
                entrant = plan.entrants[name]
                settings = entrant.source if isinstance(entrant.source, dict) else {}
                model = settings.get("provider"), settings.get("model"), entrant.personality
                versions = section.prompts.get(name), version
                described = *model, to_json(entrant.source).decode(), *versions, entrant.address
                rows["players"].append((*key, name, entrant.is_model, *described))
    for table, found in rows.items():
        with connection.appender(table) as appender:
            appender.append_rows(found)
