"""A result as plain data, ready to be drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple, Self

from llm_envs.arena.analysis.results import Result


class Cell(NamedTuple):
    """A value, with a line of smaller text under it."""

    text: str
    detail: str = ""


class TextTable(NamedTuple):
    """Headings, and rows of cells."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    words: int = 1
    """How many columns hold words. The rest hold numbers."""
    caption: str = ""
    """What it shows, for a format in which a table stands alone."""

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[Cell]], words: int = 1, caption: str = "") -> Self:
        """From each heading's cells."""
        return cls(list(columns), list(zip(*columns.values(), strict=True)), words, caption)


@dataclass(frozen=True)
class Sheet:
    """A heading, tables and notes. The first table holds the answer."""

    result: Result
    title: str
    subtitle: str
    grids: Sequence[TextTable]
    notes: Sequence[str]
    location: str = ""
    """Where it is stored on this machine, which a published report leaves out."""


@singledispatch
def sheets(result: Result) -> list[Sheet]:
    raise NotImplementedError(type(result))
