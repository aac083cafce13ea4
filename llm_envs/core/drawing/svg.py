"""Shapes as SVG with no style, script or id, so that any page may inline it."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from llm_envs.core.drawing.inks import Ink
from llm_envs.core.drawing.lettering import printable
from llm_envs.core.drawing.shapes import WIDTH, Box, Line, Shape, Text

# This selector keeps phones from showing a card's suit as an emoji.
_AS_TEXT = str.maketrans({suit: suit + "\ufe0e" for suit in "♠♥♦♣"})


def to_svg(shapes: Sequence[Shape], height: float, label: str, paper: Ink) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {_short(height)}" role="img"'
        f' aria-label="{escape(printable(label))}" font-family="system-ui,sans-serif"'
        ' text-anchor="middle" fill="none" stroke-linecap="round" stroke-linejoin="round">'
    ]
    sheet = Box(0, 0, WIDTH, height, 8, paper, None, 0)
    for style, alike in groupby((sheet, *shapes), _style):
        run = list(alike)
        if len(run) == 1:
            parts.append(_element(run[0], style))
        else:
            parts += [f"<g{style}>", *(_element(shape, "") for shape in run), "</g>"]
    return "".join(parts) + "</svg>"


def _style(shape: Shape) -> str:
    """The attributes that neighbouring shapes may share in a group."""
    style = f' fill="{_colour(shape.fill)}"' if shape.fill else ""
    if isinstance(shape, Text):
        style += f' font-size="{_short(shape.size)}"'
        if shape.anchor != "middle":
            style += f' text-anchor="{shape.anchor}"'
        if shape.bold:
            style += ' font-weight="600"'
        if shape.mono:
            style += ' font-family="monospace"'
    elif shape.stroke:
        style += f' stroke="{_colour(shape.stroke)}" stroke-width="{_short(shape.weight)}"'
    return style


def _element(shape: Shape, style: str) -> str:
    if isinstance(shape, Line):
        points = " ".join(f"{_short(x)} {_short(y)}" for x, y in shape.points)
        return f'<path d="M{points}"{style}/>'
    if isinstance(shape, Text):
        words = escape(shape.words, quote=False).translate(_AS_TEXT)
        return f'<text x="{_short(shape.x)}" y="{_short(shape.baseline)}"{style}>{words}</text>'
    x, y, width, height, radius = map(_short, shape[:5])
    corners = f' rx="{radius}"' if shape.radius else ""
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}"{corners}{style}/>'


def _colour(ink: Ink) -> str:
    return ink.light if ink.light == ink.dark else f"light-dark({ink.light},{ink.dark})"


def _short(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")
