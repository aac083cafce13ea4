"""Composers: forms in which a person fills in a move that is one of too many to list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple


class Amount(NamedTuple):
    """A whole number, set with a slider. It is written in digits."""

    label: str
    least: int
    most: int


class Bundle(NamedTuple):
    """Some of each of several things, written as in "2 wood 1 brick"."""

    label: str
    stock: Mapping[str, int]
    """The most that may be taken of each thing."""
    size: int | None = None
    """How many must be taken in all, or None for any number from one up."""


class Choice(NamedTuple):
    """One of a few words."""

    label: str
    options: Sequence[str]


class Composer(NamedTuple):
    """A move with blanks. Its words and its filled fields, joined, are read as any reply is."""

    title: str
    parts: Sequence[str | Amount | Bundle | Choice]
    separator: str = " "


def completed(typed: str, composers: Iterable[Composer]) -> str:
    """What a person typed, as a whole move if it is a bare number that fits just one blank."""
    if not typed.strip().replace(",", "").isdecimal():
        return typed
    fitting = [
        composer
        for composer in composers
        if [type(part) for part in composer.parts if not isinstance(part, str)] == [Amount]
    ]
    if len(fitting) != 1:
        return typed
    words = (part if isinstance(part, str) else typed.strip() for part in fitting[0].parts)
    return fitting[0].separator.join(words)
