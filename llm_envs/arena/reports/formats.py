"""A result as terminal text, Markdown or HTML."""

import io
import re
from collections.abc import Iterable, Sequence
from html import escape

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from llm_envs.arena.analysis.results import Result
from llm_envs.arena.reports.fitting import fit, wrap
from llm_envs.arena.reports.sheets import Cell, Sheet, TextTable, sheets
from llm_envs.arena.reports.spreadsheets import as_csv as as_csv

WIDTH = 100
"""Of printed results, unless the terminal is narrower."""
UNLIMITED_WIDTH = 500
_MARKDOWN = re.compile(
    r"""[\\`*\[\]<>|&~$]
    | (?<![^\W_])_ | _(?![^\W_])   # An underscore within a word starts no emphasis.
    | :(?=//) | (?<=www)\.         # These would make links.
    | ^\# | ^[+-](?=\ )             # These would start a heading or a list.
    """,
    re.VERBOSE,
)


def for_terminal(result: Result, width: int) -> Group:
    def lines(texts: Iterable[str], style: str = "") -> list[RenderableType]:
        wrapped = (line for text in texts for line in wrap(text, width))
        return [Text(line, style, no_wrap=True, overflow="ignore") for line in wrapped]

    parts: list[RenderableType] = []
    for sheet in sheets(result):
        if parts:
            parts.append(Text())
        parts += [*lines([sheet.title], "bold"), *lines([sheet.subtitle], "dim")]
        for table in (each for grid in sheet.grids for each in fit(grid, width)):
            parts += [Text(), terminal_table(*table)]
        parts += [Text(), *lines([*sheet.notes, sheet.location])]
    return Group(*parts)


def terminal_table(grid: TextTable, widths: Sequence[int] = ()) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for place, heading in enumerate(grid.columns):
        table.add_column(
            Text(heading),
            justify="left" if place < grid.words else "right",
            overflow="fold",
            max_width=widths[place] if widths else None,
        )
    for row in grid.rows:
        table.add_row(*(Text.assemble(text, (more and f"\n{more}", "dim")) for text, more in row))
    return table


def as_text(result: Result) -> str:
    text = io.StringIO()
    console = Console(file=text, width=UNLIMITED_WIDTH, force_jupyter=False)
    console.print(for_terminal(result, WIDTH), crop=False)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def as_markdown(result: Result) -> str:
    return "\n\n".join(map(sheet_markdown, sheets(result)))


def sheet_markdown(sheet: Sheet) -> str:
    def plain(text: str) -> str:
        escaped = _MARKDOWN.sub(r"\\\g<0>", text.strip())
        return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # Nor a numbered list.

    def cell(text: str, more: str) -> str:
        return plain(f"{text} ({more.strip('()')})" if more else text)

    blocks = [f"## {plain(sheet.title)}", plain(sheet.subtitle)]
    for grid in sheet.grids:
        lines = [
            list(map(plain, grid.columns)),
            ["---" if place < grid.words else "--:" for place in range(len(grid.columns))],
            *([cell(*each) for each in row] for row in grid.rows),
        ]
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(filter(None, [*blocks, *map(plain, sheet.notes)]))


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


Result.formats.update(text=as_text, html=as_html)
