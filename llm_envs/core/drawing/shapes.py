"""The three shapes that a renderer must know. The origin is the top left corner."""

from typing import Literal, NamedTuple, TypeAlias

from llm_envs.core.drawing.inks import Ink

WIDTH = 360
"""Of every picture. A unit is a pixel on a small phone, so text needs a size of 9 or more."""

Point: TypeAlias = tuple[float, float]
Anchor: TypeAlias = Literal["start", "middle", "end"]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    radius: float
    fill: Ink | None
    stroke: Ink | None
    weight: float


class Line(NamedTuple):
    points: tuple[Point, ...]
    stroke: Ink
    weight: float
    fill: Ink | None


class Text(NamedTuple):
    x: float
    baseline: float
    words: str
    size: float
    fill: Ink
    anchor: Anchor
    bold: bool
    mono: bool


Shape: TypeAlias = Box | Line | Text
