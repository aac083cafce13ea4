"""Querying stored runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb
from pydantic_core import to_json

from llm_envs.arena.store.folder import RunFolder, connect, source
from llm_envs.arena.store.schema import PUBLIC, ROWS, TABLES, VIEWS
from llm_envs.core.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

Result = TypeVar("Result")


class Store:
    """The runs in a folder, or one of them. Each query sees them as they are at that moment."""

    def __init__(self, out: str | Path = "results", run: str | None = None) -> None:
        self.out = Path(out).expanduser()
        self._only = RunFolder.find(self.out, run) if run else None

    def folders(self) -> list[RunFolder]:
        return [self._only] if self._only else RunFolder.all_in(self.out)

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

    def read(
        self, work: Callable[[duckdb.DuckDBPyConnection], Result], views: bool = True
    ) -> Result:
        """Without `views` there are only `stored_games` and `stored_calls`, which is quicker."""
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
            for table in ROWS:
                connection.execute(f"CREATE VIEW stored_{table} AS {_select_all(table, folders)}")
            if views:
                connection.execute(TABLES)
                _describe_runs(connection, folders)
                connection.execute(VIEWS)
            yield connection


def as_dicts(result: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    names = [column[0] for column in result.description or ()]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def _select_all(table: str, folders: list[RunFolder]) -> str:
    columns = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in ROWS[table].items())
    selects, archives = [f"SELECT NULL::VARCHAR AS run, {columns} WHERE false"], []
    for folder in folders:
        # In this order, since the archive appears before the log goes.
        has_log = folder.log(table).exists()
        if folder.archive(table).exists():
            archives.append(source(folder.archive(table)))
        elif has_log:
            selects.append(folder.select_log(table))
    if archives:
        selects.append(
            f"FROM read_parquet([{', '.join(archives)}], hive_partitioning=false,"
            " union_by_name=true)"
        )
    return " UNION ALL BY NAME ".join(selects)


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
