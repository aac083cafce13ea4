"""A result as terminal text, Markdown, HTML or CSV."""

import csv
import io
import re
from collections.abc import Iterator
from html import escape

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from llm_envs.arena.analysis.leaderboard import Leaderboard
from llm_envs.arena.analysis.results import Result
from llm_envs.arena.reports.exporting import FORMULA
from llm_envs.arena.reports.sheets import Cell, Sheet, TextTable, sheets

UNLIMITED_WIDTH = 500


def for_terminal(result: Result, width: int) -> Group:
    parts: list[RenderableType] = []
    for sheet in sheets(result):
        if parts:
            parts.append(Text())
        parts.append(Text(sheet.title, "bold"))
        if sheet.subtitle:
            parts.append(Text(sheet.subtitle, "dim"))
        for grid in sheet.grids:
            parts += [
                each for part in _split(grid, width) for each in (Text(), terminal_table(part))
            ]
        parts.append(Text("\n" + "\n".join(sheet.notes)))
    return Group(*parts)


def _split(grid: TextTable, width: int) -> Iterator[TextTable]:
    """Split a table to fit, so that no number is broken. Each part has the columns of words."""
    needs = [
        2 + max(map(cell_len, (heading, *(text for row in grid.rows for text in row[place]))))
        for place, heading in enumerate(grid.columns)
    ]
    words = list(range(grid.words))
    parts = [words.copy()]
    for place in range(grid.words, len(needs)):
        if parts[-1] != words and sum(needs[each] for each in (*parts[-1], place)) - 2 > width:
            parts.append(words.copy())
        parts[-1].append(place)
    for part in parts:
        rows = [[row[place] for place in part] for row in grid.rows]
        yield TextTable([grid.columns[place] for place in part], rows, grid.words)


def terminal_table(grid: TextTable) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for place, heading in enumerate(grid.columns):
        table.add_column(
            Text(heading), justify="left" if place < grid.words else "right", overflow="fold"
        )
    for row in grid.rows:
        table.add_row(*(Text.assemble(text, (more and f"\n{more}", "dim")) for text, more in row))
    return table


def as_text(result: Result) -> str:
    text = io.StringIO()
    Console(file=text, width=UNLIMITED_WIDTH, force_jupyter=False).print(
        for_terminal(result, UNLIMITED_WIDTH)
    )
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_markdown(result: Result) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)

    blocks = []
    for sheet in sheets(result):
        blocks += [f"## {plain(sheet.title)}", plain(sheet.subtitle)]
        for grid in sheet.grids:
            lines = [
                list(map(plain, grid.columns)),
                ["---" if place < grid.words else "--:" for place in range(len(grid.columns))],
                *(
                    [plain(text + (more and f" ({more})")) for text, more in row]
                    for row in grid.rows
                ),
            ]
            blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
        blocks += map(plain, sheet.notes)
    return "\n\n".join(filter(None, blocks))


def as_html(result: Result) -> str:
    return "".join(map(sheet_html, sheets(result)))


def sheet_html(sheet: Sheet, figures: str = "") -> str:
    def line(tag: str, cells: list[Cell], words: int) -> str:
        return "".join(
            f'<{tag} style="text-align:{"left" if place < words else "right"}">{escape(text)}'
            + (more and f"<br><small>{escape(more)}</small>")
            + f"</{tag}>"
            for place, (text, more) in enumerate(cells)
        )

    tables = "".join(
        f'<div class="scrolls" tabindex="0"><table><thead><tr>'
        f"{line('th', list(map(Cell, grid.columns)), grid.words)}</tr></thead><tbody>"
        + "".join(f"<tr>{line('td', list(row), grid.words)}</tr>" for row in grid.rows)
        + "</tbody></table></div>"
        for grid in sheet.grids
    )
    notes = "<br>".join(map(escape, sheet.notes))
    subtitle = sheet.subtitle and f"<p><code>{escape(sheet.subtitle)}</code></p>"
    heading = f"<h2>{escape(sheet.title)}</h2>{subtitle}"
    return f"<section>{heading}{figures}{tables}<p><small>{notes}</small></p></section>"


def escape_formula(cell: object) -> object:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell


def as_csv(leaderboard: Leaderboard) -> str:
    columns = (
        "game options group rank player rating rating_low rating_high elo games wins losses"
        " win_rate invalid_rate cost own_play tied_with first_try_rate fallback_rate truncated"
    )
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns.split())
    for board in leaderboard.boards:
        for each in board.players:
            rates = each.metrics["win_rate"].mean, each.metrics["invalid_rate"].mean
            row = (
                *(
                    board.section.game,
                    board.section.changed_options,
                    each.group,
                    each.rank,
                    each.name,
                ),
                *(each.rating.mean, each.rating.low, each.rating.high, each.elo),
                *(each.games, each.wins, each.losses, *rates, each.cost, each.own_play),
                "; ".join(each.tied_with),
                *(each.first_try_rate, each.metrics["fallback_rate"].mean, each.truncated),
            )
            writer.writerow(map(escape_formula, row))
    return text.getvalue().rstrip("\n")


Result.formats.update(text=as_text, html=as_html)
