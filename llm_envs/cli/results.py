"""The commands `leaderboard`, `report`, `compare`, `sql` and `export`."""

import csv
import json
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Argument, Option

from llm_envs.cli.arguments import AsJson, OnlyRun, Out
from llm_envs.cli.output import show
from llm_envs.cli.own_game import OwnGames, import_games
from llm_envs.core.errors import UsageError
from llm_envs.core.extensions import history_formats

if TYPE_CHECKING:
    import duckdb

    from llm_envs.arena.analysis.results import StoredResult

_ONE_GAME = ", ".join(["logs", *history_formats()])
_MOST_ROWS = 200
_LONGEST_CELL = 200

Runs = Annotated[
    list[str] | None,
    Argument(help="A run, or several to join into one table. By default the leaderboard."),
]
OnlyGame = Annotated[str | None, Option(help="Only this game's leaderboard.")]


class BoardFormat(StrEnum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    json = "json"


class RowFormat(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def leaderboard(
    game: Annotated[str | None, Argument(help="By default every game with results.")] = None,
    format: Annotated[BoardFormat, Option()] = BoardFormat.table,
    run: OnlyRun = None,
    out: Out = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Rank the players of the stored games."""
    from llm_envs import arena
    from llm_envs.arena.reports.formats import as_csv, as_markdown

    boards = arena.leaderboard(out, game, run)
    if as_json or format in (BoardFormat.table, BoardFormat.json):
        show(boards, as_json or format == BoardFormat.json)
    elif format == BoardFormat.markdown:
        print(as_markdown(boards))
    else:
        print(as_csv(boards))
        _warn(boards.warnings)


def report(
    runs: Runs = None,
    to: Annotated[
        Path, Option(help="Tables as .html, .md, .csv or .tex; a figure as .pdf, .png or .svg.")
    ] = Path("report.html"),
    figure: Annotated[
        str | None, Option(help="Which figure, such as tasks, players or cost.")
    ] = None,
    game: OnlyGame = None,
    out: Out = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Write a run, several runs or the leaderboard as a file, in the format of its suffix."""
    from llm_envs import arena
    from llm_envs.arena.reports.publishing import checked_suffix, is_figure

    checked_suffix(to, figure)
    result = _stored_result(runs, game, out)
    _warn(result.warnings)
    path = arena.report(result, to, figure)
    print(result.to_json() if as_json else path)
    if is_figure(to) and not figure and (others := arena.figure_names(result)[1:]):
        print(f"With --figure there is also: {', '.join(others)}.", file=sys.stderr)


def compare(
    runs: Runs = None,
    players: Annotated[
        list[str] | None,
        Option("--player", "-p", help="A player's name in the result; by default all."),
    ] = None,
    game: OnlyGame = None,
    to: Annotated[Path | None, Option(help="A file to write as well, as in `report`.")] = None,
    out: Out = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Test every two players against each other, allowing for the number of pairs."""
    from llm_envs import arena

    comparison = arena.compare(_stored_result(runs, game, out), players or ())
    if to:
        arena.report(comparison, to)
    show(comparison, as_json)


def sql(
    query: Annotated[
        str, Argument(help='DuckDB SQL, such as "FROM player_stats" or "SHOW TABLES".')
    ],
    format: Annotated[RowFormat, Option()] = RowFormat.table,
    run: OnlyRun = None,
    out: Out = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Query the stored runs, finished or not."""
    from llm_envs.arena.store.reader import Store

    writers = {
        RowFormat.table: _print_table,
        RowFormat.csv: _print_csv,
        RowFormat.json: _print_json,
    }
    write = writers[RowFormat.json if as_json else format]

    def answer(connection: "duckdb.DuckDBPyConnection") -> None:
        if not connection.extract_statements(query):
            raise UsageError('The query is empty. Try "FROM player_stats".')
        write(connection.execute(query))

    Store(out, run).read(answer)


def export(
    format: Annotated[str, Argument(help=f"csv, parquet, duckdb, chat, preferences, {_ONE_GAME}.")],
    to: Annotated[Path | None, Option(help="The file or folder to write.")] = None,
    run: OnlyRun = None,
    game: Annotated[
        str | None, Option(metavar="GAME_ID", help=f"For chat, preferences, {_ONE_GAME}.")
    ] = None,
    player: Annotated[str | None, Option(help="For chat and preferences: whose moves.")] = None,
    grade: Annotated[
        bool, Option(help="For chat and preferences: grade the moves that the run did not.")
    ] = True,
    own_games: OwnGames = None,
    out: Out = Path("results"),
) -> None:
    """Write the stored runs for other programs."""
    from llm_envs import arena

    import_games(own_games)
    print(arena.export(format, to, out=out, run=run, game_id=game, player=player, grade=grade))


def _stored_result(runs: list[str] | None, game: str | None, out: Path) -> "StoredResult":
    from llm_envs import arena

    if runs and game:
        raise UsageError("--game picks a board of the leaderboard, so it cannot go with a run.")
    if runs:
        return arena.join(runs, out) if len(runs) > 1 else arena.load_run(runs[0], out)
    boards = arena.leaderboard(out, game)
    if boards.boards:
        return boards
    # Graded positions have no leaderboard.
    plans = [each.plan for each in arena.Store(out).folders() if each.plan.kind != "play"]
    if not plans:
        raise UsageError("\n".join([f"There are no runs in {out}.", *boards.warnings]))
    return arena.load_run(plans[-1].run, out)


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _columns(found: "duckdb.DuckDBPyConnection") -> list[str]:
    return [column[0] for column in found.description or ()]


def _print_table(found: "duckdb.DuckDBPyConnection") -> None:
    from llm_envs.arena.reports.formats import UNLIMITED_WIDTH, terminal_table
    from llm_envs.arena.reports.sheets import Cell, TextTable
    from llm_envs.arena.run.terminal import printable

    def cell(value: object) -> Cell:
        text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
        return Cell(printable(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "..."))

    columns, rows = _columns(found), found.fetchmany(_MOST_ROWS + 1)
    grid = TextTable(columns, [list(map(cell, row)) for row in rows[:_MOST_ROWS]], len(columns))
    console = Console(width=None if sys.stdout.isatty() else 10 * UNLIMITED_WIDTH)
    console.print(terminal_table(grid))
    if len(rows) > _MOST_ROWS:
        print(f"The first {_MOST_ROWS} rows. --format csv or json prints all.", file=sys.stderr)


def _print_csv(found: "duckdb.DuckDBPyConnection") -> None:
    from llm_envs.arena.reports.spreadsheets import escape_formula
    from llm_envs.arena.run.terminal import printable

    def cell(value: object) -> object:
        value = json.dumps(value, default=str) if isinstance(value, list | dict) else value
        return escape_formula(
            printable(value) if isinstance(value, str) and sys.stdout.isatty() else value
        )

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_columns(found))
    while rows := found.fetchmany(10_000):
        writer.writerows(map(cell, row) for row in rows)


def _print_json(found: "duckdb.DuckDBPyConnection") -> None:
    from pydantic_core import to_json

    columns, separator = _columns(found), "["
    while rows := found.fetchmany(10_000):
        named = [dict(zip(columns, row, strict=True)) for row in rows]
        text = to_json(named, ensure_ascii=True, inf_nan_mode="null", fallback=str).decode()
        print(separator, text[1:-1], sep="", end="")
        separator = ","
    print("[]" if separator == "[" else "]")
