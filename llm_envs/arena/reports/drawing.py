"""What the figures share: players' labels and marks, and the look of the axes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from llm_envs.arena.analysis.results import PlayerResult
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.core.types import Array

_LABEL_START, _LABEL_END = 12, 19
_MARKERS = "osD^vP<X>h*"
_MOST_IN_LEGEND = 24


class NamedFigure(NamedTuple):
    """A figure that is yet to be drawn."""

    name: str
    description: str
    """For those who cannot see it."""
    draw: Callable[[], Figure]


def short(name: str) -> str:
    """A long name's start, and its end, which tells a provider's models apart."""
    if len(name) <= _LABEL_START + 1 + _LABEL_END:
        return name
    return f"{name[:_LABEL_START]}\N{HORIZONTAL ELLIPSIS}{name[-_LABEL_END:]}"


def player_label(result: PlayerResult) -> str:
    return short(result.name) if result.own_play else f"{short(result.name)} (not its own play)"


def player_style(index: int) -> dict[str, Any]:
    """A colour and a marker, so that players differ in a figure that is printed in grey too."""
    return {"color": f"C{index}", "marker": _MARKERS[index % len(_MARKERS)]}


def legend(figure: Figure, marks: Sequence[Artist], labels: Sequence[str], **where: Any) -> None:
    """A legend whose labels stay text: Matplotlib reads a $ as maths, and hides a leading _."""
    marks = marks[:_MOST_IN_LEGEND]
    drawn = figure.legend(marks, ["-"] * len(marks), frameon=False, fontsize=9, **where)
    for text, label in zip(drawn.get_texts(), labels, strict=False):
        text.set(text=label, parse_math=False)


def tidy(axes: Axes) -> None:
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    axes.spines[["right", "top"]].set_visible(False)


def means_of(estimates: Sequence[Estimate]) -> Array:
    return np.array([each.mean for each in estimates])


def reach_of(estimates: Sequence[Estimate]) -> Array:
    """How far each interval reaches below and above its mean. One that says nothing is NaN."""
    ends = np.array([[each.low for each in estimates], [each.high for each in estimates]], float)
    ends[:, ends[1] - ends[0] >= 1] = np.nan
    reach: Array = np.abs(ends - means_of(estimates))
    return reach
