"""Stored runs in other programs' formats."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import duckdb

from llm_envs.arena.reports.logs import Logs
from llm_envs.arena.reports.training_data import TrainingData
from llm_envs.arena.store.database import literal
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.store.schema import PUBLIC
from llm_envs.arena.store.stopped import load_game
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.extensions import history_formats

FORMATS = {
    "csv": "export",
    "parquet": "export",
    "duckdb": "export.duckdb",
    "chat": "chat.jsonl",
    "preferences": "preferences.jsonl",
    "logs": "logs",
    **{name: each.default_path for name, each in history_formats().items()},
}
"""The formats, with the path that each is written to by default."""
_TRAINING_FORMATS = ("chat", "preferences")
FORMULA = r"^(\s*[=+\-@]|[\t\r])"
"""How text begins that a spreadsheet would run."""


def export(
    format: str,
    to: str | Path | None = None,
    *,
    out: str | Path = "results",
    run: str | None = None,
    game_id: str | None = None,
    player: str | None = None,
    grade: bool = True,
) -> Path:
    """Write the runs in `out`, or only `run`, and return the path. Nothing is overwritten.

    `logs` and a game's history format take one game. `player` picks whose moves go in `chat`
    or `preferences`. Without `grade`, those two make do with the grades that were stored.
    """
    if format not in FORMATS:
        raise UsageError(unknown("format", format, FORMATS))
    if (player or not grade) and format not in _TRAINING_FORMATS:
        raise UsageError("Only the formats chat and preferences take a player or --no-grade.")
    path = Path(to or FORMATS[format]).expanduser()
    if format in ("logs", *history_formats()):
        if not game_id:
            raise UsageError(f"The format {format} is for one game: give its ID with --game.")
        load = load_game if format == "logs" else StoredGame.load  # A history needs an ending.
        _export_game(load(game_id, out), format, path)
        return path
    if game_id and format not in _TRAINING_FORMATS:
        raise UsageError(f"The format {format} is for whole runs: pick one with --run.")
    store = Store(out, run)
    if not store.folders():
        raise UsageError(f"There are no runs in {out}.")
    targets = (
        [path / f"{table}.{format}" for table in PUBLIC] if format in ("csv", "parquet") else [path]
    )
    _make_room(targets)
    data = TrainingData(store, player, game_id, grade)
    writers: dict[str, Callable[[duckdb.DuckDBPyConnection], None]] = {
        "csv": lambda db: _copy_tables(db, targets, csv_query),
        "parquet": lambda db: _copy_tables(db, targets, lambda _, query: query),
        "duckdb": lambda db: _copy_database(db, path),
        "chat": lambda db: _write_lines(data.chats(db), path),
        "preferences": lambda db: _write_lines(data.preferences(db), path),
    }
    try:
        store.read(writers[format])
    except BaseException:
        for target in targets:
            target.unlink(missing_ok=True)
        raise
    return path


def csv_query(connection: duckdb.DuckDBPyConnection, query: str) -> str:
    """The query with nested values as JSON, and a quote before text that looks like a formula."""
    relation = connection.sql(query)
    columns = []
    for place, (name, kind) in enumerate(zip(relation.columns, relation.types, strict=True), 1):
        value = f"#{place}"
        if kind.id in ("list", "struct", "map"):
            value = f"to_json({value})"
        elif kind.id == "varchar":
            value = f"if(regexp_matches({value}, {literal(FORMULA)}), '''' || {value}, {value})"
        columns.append(f"{value} AS {json.dumps(name.replace(chr(34), ''), ensure_ascii=False)}")
    return f"SELECT {', '.join(columns)} FROM ({query})"


def _make_room(targets: list[Path]) -> None:
    if taken := [target for target in targets if target.exists()]:
        raise UsageError(f"{taken[0]} exists already. Name another place with --to.")
    targets[0].parent.mkdir(parents=True, exist_ok=True)


def _export_game(stored: StoredGame, format: str, path: Path) -> None:
    if format == "logs":
        stored.replay(Logs(path, stored.players))
        return
    text = history_formats()[format].write(stored.replay())
    _make_room([path])
    path.write_text(text, encoding="utf-8")


def _copy_tables(
    connection: duckdb.DuckDBPyConnection,
    targets: list[Path],
    prepare: Callable[[duckdb.DuckDBPyConnection, str], str],
) -> None:
    for target in targets:
        connection.execute(
            f"COPY ({prepare(connection, f'FROM {target.stem}')}) TO {literal(target)}"
        )


def _copy_database(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    connection.execute(f"ATTACH {literal(path.absolute())} AS copied (TYPE duckdb)")
    for table in PUBLIC:
        connection.execute(f"CREATE OR REPLACE TABLE copied.{table} AS FROM memory.{table}")


def _write_lines(lines: Iterable[dict[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
