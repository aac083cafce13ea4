"""Fitting tables and notes into a width, in characters, without breaking a number."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from llm_envs.arena.reports.sheets import TextTable

_GAP = 2
_BREAKS = r"(?<=\.) (?=[A-Z])", r"(?<=[,;]) ", " "
_WHOLE_HEADING = 14
"""A heading up to this long is kept on one line."""
_NARROWEST_WORDS = 24
"""A column of names or other words is not folded to less than this."""


class FittedTable(NamedTuple):
    grid: TextTable
    widths: list[int]
    """Of each column. Text that is longer is to be folded."""


def fit(grid: TextTable, width: int, heading: int = _NARROWEST_WORDS) -> list[FittedTable]:
    """The table whole if it can be, with its headings and long names folded, or else in parts.

    Each part repeats the columns of words. A heading's word may be folded to `heading`.
    """
    content = [
        max((cell_len(text) for row in grid.rows for text in row[place]), default=0)
        for place in range(len(grid.columns))
    ]
    widths = [max(need, cell_len(name)) for need, name in zip(content, grid.columns, strict=True)]
    if _span(widths) > width:
        longest = map(_narrowest_heading, grid.columns)
        widths = [max(a, min(b, heading)) for a, b in zip(content, longest, strict=True)]
    words, numbers = widths[: grid.words], widths[grid.words :]
    folded = _folded(words, width - _span(numbers) - _GAP if numbers else width)
    if not numbers or _span([*folded, *numbers]) <= width:
        return [FittedTable(grid, [*folded, *numbers])]
    words = _folded(words, width // 2)
    return [
        FittedTable(_columns(grid, places), [*words, *(widths[place] for place in places)])
        for places in _parts(widths, grid.words, width - _span(words) - _GAP)
    ]


def wrap(text: str, width: int, breaks: Sequence[str] = _BREAKS) -> list[str]:
    """Lines that break between sentences, or else clauses, or else words. A path stays whole."""
    if cell_len(text) <= width or (not breaks and "/" in text):
        return [text] if text else []
    if not breaks:
        return chop_cells(text, width)
    lines: list[str] = []
    for piece in re.split(breaks[0], text):
        if lines and cell_len(joined := f"{lines[-1]} {piece}") <= width:
            lines[-1] = joined
        else:
            lines += wrap(piece, width, breaks[1:])
    return lines


def _narrowest_heading(heading: str) -> int:
    return max([min(cell_len(heading), _WHOLE_HEADING), *map(cell_len, heading.split())])


def _span(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _folded(widths: list[int], room: int) -> list[int]:
    """With the widest narrowed until all fit, as far as they may be."""
    limit = min(max(widths, default=0), room)
    while limit > _NARROWEST_WORDS and _span([min(each, limit) for each in widths]) > room:
        limit -= 1
    return [min(each, max(limit, _NARROWEST_WORDS)) for each in widths]


def _parts(widths: list[int], first: int, room: int) -> Iterator[range]:
    """The columns from `first` on, in the fewest parts that fit, of about equal length."""

    def split(most: int) -> Iterator[range]:
        start = first
        for place in range(first + 1, len(widths)):
            if place - start == most or _span(widths[start : place + 1]) > room:
                yield range(start, place)
                start = place
        yield range(start, len(widths))

    fewest = list(split(len(widths)))
    even = list(split(math.ceil((len(widths) - first) / len(fewest))))
    yield from even if len(even) == len(fewest) else fewest


def _columns(grid: TextTable, places: range) -> TextTable:
    kept = [*range(grid.words), *places]
    rows = [[row[place] for place in kept] for row in grid.rows]
    return grid._replace(columns=[grid.columns[place] for place in kept], rows=rows)
