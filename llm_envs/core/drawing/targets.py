"""Targets: the parts of a picture that a person may pick to make a move."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from llm_envs.core.drawing.shapes import Point

Outline: TypeAlias = Sequence[Point]
"""The corners of a polygon."""

_UNIT_CIRCLE = [(math.cos(n * math.pi / 10), math.sin(n * math.pi / 10)) for n in range(20)]


class Target(NamedTuple):
    """An area of a picture, such as a cell, a card or a seat, and the moves that it stands for."""

    name: str
    outline: Outline
    phrases: tuple[str, ...]

    def carried(self, moves: Iterable[str]) -> list[str]:
        """Those of the moves whose names have one of the phrases, as whole words."""
        phrases = [f" {phrase} " for phrase in self.phrases]
        return [move for move in moves if any(phrase in f" {move} " for phrase in phrases)]


def rectangle(x: float, y: float, width: float, height: float) -> Outline:
    return (x, y), (x + width, y), (x + width, y + height), (x, y + height)


def circle(x: float, y: float, radius: float) -> Outline:
    return [(x + radius * across, y + radius * down) for across, down in _UNIT_CIRCLE]


def band(start: Point, end: Point, width: float) -> Outline:
    """The outline of a thick line, such as a road."""
    (x0, y0), (x1, y1), scale = start, end, width / 2 / math.dist(start, end)
    dx, dy = (y1 - y0) * scale, (x0 - x1) * scale
    return (x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)
