"""What a game draws on, and what it is given to draw from."""

from typing import NamedTuple

from llm_envs.core.drawing.inks import MUTED, PAPER, RULE, TEXT, Ink
from llm_envs.core.drawing.lettering import printable, shortened, width_of, wrapped
from llm_envs.core.drawing.shapes import WIDTH, Anchor, Box, Line, Point, Shape, Text
from llm_envs.core.drawing.svg import to_svg
from llm_envs.core.drawing.targets import Outline, Target
from llm_envs.core.events import Event
from llm_envs.core.types import Array

_SMALLEST_TEXT = 9
_NOTEBOOK_WIDTH = 450


class Sight(NamedTuple):
    """All that a picture is made from, besides the game's options."""

    events: list[Event]
    """The events that the reader may see."""
    reader: int | None
    """A seat, the SPECTATOR, or None for one who sees everything."""
    hints: Array | None = None


class Picture:
    """Shapes in the order in which they are painted, on a sheet 360 units wide."""

    def __init__(self, height: float, label: str) -> None:
        self.height = height
        self.frame_height = height
        """The height that `pixels` fits it to. Set it if `height` varies under the same options."""
        self.label = label
        """The position in a sentence or two, for those who cannot see it."""
        self.shapes: list[Shape] = []
        self.targets: list[Target] = []

    def target(self, name: str, outline: Outline, *phrases: str) -> None:
        """Let a person pick an area, as the whole or a part of a move. Nothing is painted.

        It carries each legal move whose name has one of `phrases`, or without any, `name`.
        Areas of one name are one target, and a later one lies over an earlier.
        """
        self.targets.append(Target(name, outline, phrases or (name,)))

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: Ink | None,
        radius: float = 0,
        stroke: Ink | None = None,
        weight: float = 1,
    ) -> None:
        self.shapes.append(Box(x, y, width, height, radius, fill, stroke, weight))

    def disc(
        self,
        x: float,
        y: float,
        radius: float,
        fill: Ink | None,
        stroke: Ink | None = None,
        weight: float = 1,
    ) -> None:
        self.box(x - radius, y - radius, 2 * radius, 2 * radius, fill, radius, stroke, weight)

    def line(self, *points: Point, stroke: Ink, weight: float = 1, fill: Ink | None = None) -> None:
        """A line through the points. With `fill` it is closed, as a polygon."""
        if fill:
            points += points[:1]
        self.shapes.append(Line(points, stroke, weight, fill))

    def cross(self, x: float, y: float, reach: float, stroke: Ink, weight: float = 1.5) -> None:
        for slope in (reach, -reach):
            self.line((x - reach, y - slope), (x + reach, y + slope), stroke=stroke, weight=weight)

    def tick(self, x: float, y: float, reach: float, stroke: Ink, weight: float = 1.5) -> None:
        points = (x - reach, y), (x - reach / 3, y + reach * 0.7), (x + reach, y - reach * 0.7)
        self.line(*points, stroke=stroke, weight=weight)

    def text(
        self,
        x: float,
        y: float,
        words: object,
        size: float = 11,
        fill: Ink = TEXT,
        anchor: Anchor = "middle",
        bold: bool = False,
        room: float = WIDTH - 16,
    ) -> None:
        """A line of text, centred on `y`. To fit `room` it is made smaller, and then shorter."""
        if not (line := printable(str(words))):
            return
        size = min(size, max(_SMALLEST_TEXT, room / width_of(line, 1, bold)))
        line = shortened(line, size, room, bold)
        self.shapes.append(Text(x, y + 0.36 * size, line, size, fill, anchor, bold, False))

    def heading(self, title: str, aside: str) -> None:
        self.text(10, 16, title, 13, anchor="start", bold=True, room=210)
        room = WIDTH - 28 - min(210, width_of(title, 13, True))
        self.text(WIDTH - 10, 16, aside, 11, MUTED, "end", room=room)

    def pill(
        self,
        x: float,
        y: float,
        words: str,
        fill: Ink,
        ink: Ink,
        size: float,
        rim: Ink | None = None,
    ) -> None:
        """A short label on a background of its own."""
        if words:
            width, height = width_of(words, size, True) + size, size * 1.5
            self.box(x - width / 2, y - height / 2, width, height, fill, height / 2, rim)
            self.text(x, y, words, size, ink, bold=True)

    def counter(self, x: float, y: float, number: int, is_current: bool) -> None:
        """A numbered disc, as one step of a track."""
        self.disc(x, y, 10 if is_current else 8, TEXT if is_current else PAPER, RULE)
        self.text(x, y, number, 10, PAPER if is_current else MUTED, bold=is_current)

    def caption(self, y: float, words: str, fill: Ink = TEXT, bold: bool = False) -> None:
        """One or two lines across the picture, centred on `y`."""
        lines = wrapped(words, 11, WIDTH - 20, 2, bold)
        for row, line in enumerate(lines):
            self.text(WIDTH / 2, y + 14 * row - 7 * (len(lines) - 1), line, 11, fill, bold=bold)

    def svg(self) -> str:
        """The picture as SVG, which fills its container's width in the page's `color-scheme`."""
        return to_svg(self.shapes, self.height, self.label, PAPER)

    def pixels(self, dark: bool = False) -> Array:
        """The picture as an RGB array, 720 pixels wide."""
        from llm_envs.core.drawing.pixels import to_pixels

        return to_pixels(self.shapes, self.height, self.frame_height, PAPER, dark)

    def _repr_svg_(self) -> str:
        """The SVG for Jupyter, which shows it as an image with no page to give a size or scheme."""
        size = f'width="{_NOTEBOOK_WIDTH}" height="{self.height * _NOTEBOOK_WIDTH / WIDTH:.0f}"'
        return self.svg().replace("<svg", f'<svg {size} style="color-scheme:light dark"', 1)

    def __repr__(self) -> str:
        return f"<Picture: {self.label}>"


def page_of_text(text: str) -> Picture:
    """A picture of plain text, for a game that draws none. Of a long text it shows the end."""
    size, columns, rows = 9, 62, 29
    lines = [
        printable(line[start : start + columns])
        for line in text.split("\n")
        for start in range(0, len(line) or 1, columns)
    ]
    page = Picture(WIDTH, "The position as text")
    for row, line in enumerate(lines[-rows:]):
        page.shapes.append(Text(10, 16 + 12 * row, line, size, TEXT, "start", False, True))
    return page
