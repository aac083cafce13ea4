"""Shapes as an RGB array, through Pillow."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from llm_envs.core.drawing.inks import Ink
from llm_envs.core.drawing.lettering import is_wide
from llm_envs.core.drawing.shapes import WIDTH, Box, Line, Shape, Text
from llm_envs.core.types import Array

_PIXELS_PER_UNIT = 2
# Pillow does not smooth the edges of shapes, so they are drawn larger and then reduced.
_OVERSAMPLING = 2
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "Microsoft YaHei",
    "Hiragino Sans GB",
    "Arial Unicode MS",
)


def to_pixels(
    shapes: Sequence[Shape], height: float, frame_height: float, paper: Ink, dark: bool
) -> Array:
    """The shapes painted in a frame, and shrunk to fit it if they are higher."""
    unit = _PIXELS_PER_UNIT * _OVERSAMPLING
    image = Image.new("RGB", (WIDTH * unit, round(frame_height) * unit), paper[dark])
    scale = unit * min(1, frame_height / height)
    painter = _Painter(image, scale, (image.width - WIDTH * scale) / 2, dark)
    for shape in shapes:
        if isinstance(shape, Box):
            painter.box(shape)
        elif isinstance(shape, Line):
            painter.line(shape)
        else:
            painter.text(shape)
    return np.array(image.reduce(_OVERSAMPLING))


class _Painter:
    def __init__(self, image: Image.Image, scale: float, margin: float, dark: bool) -> None:
        self._draw = ImageDraw.Draw(image)
        self._scale, self._margin, self._dark = scale, margin, dark

    def box(self, box: Box) -> None:
        # SVG centres an outline on the edge, and Pillow keeps it inside.
        rim = box.weight / 2 if box.stroke else 0
        left, top = self._at(box.x - rim, box.y - rim)
        right, bottom = self._at(box.x + box.width + rim, box.y + box.height + rim)
        self._draw.rounded_rectangle(
            (left, top, max(left, right - 1), max(top, bottom - 1)),
            int((box.radius + rim) * self._scale) if box.radius else 0,
            self._colour(box.fill),
            self._colour(box.stroke),
            round(2 * rim * self._scale),
        )

    def line(self, line: Line) -> None:
        points = [self._at(*point) for point in line.points]
        colour, weight = self._colour(line.stroke), max(1, round(line.weight * self._scale))
        if line.fill:
            self._draw.polygon(points, self._colour(line.fill))
        self._draw.line(points, colour, weight)
        for point in points:
            self._draw.circle(point, (weight - 1) / 2, colour)

    def text(self, text: Text) -> None:
        file = _font_file(text.bold, text.mono, any(map(is_wide, text.words)))
        anchor = {"start": "ls", "middle": "ms", "end": "rs"}[text.anchor]
        glyphs, left, top = _glyphs(text.words, file, round(text.size * self._scale, 1), anchor)
        x, y = self._at(text.x, text.baseline)
        self._draw.bitmap((x + left, y + top), glyphs, self._colour(text.fill))

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round(self._margin + x * self._scale), round(y * self._scale)

    def _colour(self, ink: Ink | None) -> str | None:
        return ink[self._dark] if ink else None


@lru_cache(maxsize=512)
def _glyphs(words: str, file: str, size: float, anchor: str) -> tuple[Image.Image, int, int]:
    """The text as a mask, and its offset. Typesetting is slow, and frames repeat their text."""
    font = _font(file, size)
    left, top, right, bottom = map(int, font.getbbox(words, anchor=anchor))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), words, 255, font, anchor)
    return mask, left, top


_font = lru_cache(maxsize=64)(ImageFont.truetype)


@cache
def _font_file(bold: bool, mono: bool, chinese: bool) -> str:
    """The path of a font: Matplotlib's DejaVu, or for Chinese one of the system's."""
    if chinese:
        from matplotlib.font_manager import FontProperties, findfont

        return str(findfont(FontProperties(family=[*_CHINESE_FONTS, "DejaVu Sans"])))
    family = "DejaVuSansMono" if mono else "DejaVuSans"
    name = f"{family}-Bold.ttf" if bold else f"{family}.ttf"
    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", name))
