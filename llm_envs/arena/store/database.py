"""DuckDB connections, and the SQL that reads a run's files."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from llm_envs.arena.store import checksums
from llm_envs.arena.store.schema import IS_WHOLE, ROWS


@contextmanager
def connect() -> Iterator[duckdb.DuckDBPyConnection]:
    """An in-memory database, in which Ctrl-C raises KeyboardInterrupt as it does elsewhere."""
    settings = {"autoinstall_known_extensions": False, "temp_directory": ""}
    with duckdb.connect(config=settings) as connection:  # type: ignore[arg-type]
        # In Jupyter without ipywidgets there is no bar, and DuckDB refuses even to turn it off.
        with suppress(duckdb.InvalidInputException):
            connection.execute("SET enable_progress_bar = false")
        try:
            yield connection
        except RuntimeError as error:
            if str(error) == "Query interrupted":
                connection.interrupt()
                raise KeyboardInterrupt from None
            raise


def as_dicts(result: duckdb.DuckDBPyConnection, most: int | None = None) -> list[dict[str, Any]]:
    """A query's remaining rows, or the next `most` of them."""
    names = [column[0] for column in result.description or ()]
    rows = result.fetchall() if most is None else result.fetchmany(most)
    return [dict(zip(names, row, strict=True)) for row in rows]


def count_rows(query: str) -> int:
    with connect() as connection:
        return int(connection.execute(f"SELECT count(*) FROM ({query})").fetchall()[0][0])


def literal(text: object) -> str:
    """A string constant, for the places in SQL that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def select_log(table: str, run: str, path: Path, longest_line: int) -> str:
    """The rows of a JSON Lines file, without lines that are damaged or still being written."""
    kinds = ROWS[table] | {checksums.COLUMN: "VARCHAR"}
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in kinds.items())
    is_whole = IS_WHOLE[table]
    if table == "games":
        with suppress(FileNotFoundError), path.open("rb") as file:
            if failed := ", ".join(map(literal, checksums.failed_checksums(file))):
                is_whole += f" AND coalesce({checksums.COLUMN} NOT IN ({failed}), true)"
    return (
        f"SELECT {literal(run)} AS run, * EXCLUDE {checksums.COLUMN}"
        f" FROM read_json({_source(path)},"
        f" format='newline_delimited', columns={{{columns}}}, ignore_errors=true,"
        f" hive_partitioning=false, maximum_object_size={longest_line}) WHERE {is_whole}"
    )


def select_archives(table: str, paths: Sequence[Path]) -> str:
    """The rows of Parquet files. A column that a file's release did not have is NULL."""
    columns = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in ROWS[table].items())
    empty = f"SELECT NULL::VARCHAR AS run, {columns} WHERE false"
    if not paths:
        return empty
    names = ", ".join(f'"{name}"' for name in ROWS[table])
    files = ", ".join(map(_source, paths))
    return (
        f"SELECT run, {names} FROM ({empty} UNION ALL BY NAME"
        f" FROM read_parquet([{files}], hive_partitioning=false, union_by_name=true))"
    )


def _source(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))
