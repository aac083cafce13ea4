"""Each player's results game by game, as histograms on one axis."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from llm_envs.arena.results import PlayerResult
from llm_envs.core.scoring import Distribution

_MOST_BARS = 50


def save_plot(path: Path, title: str, shown: Distribution, results: Sequence[PlayerResult]) -> None:
    metric = shown.metric
    values = [result.by_deal[metric.name] for result in results]
    extent = np.concatenate([*values, list(shown.marks.values())])
    low = metric.low if math.isfinite(metric.low) else extent.min()
    high = metric.high if math.isfinite(metric.high) else extent.max()
    # Each bar holds equally many of the possible values, or the bars would look ragged.
    width = shown.step * max(1, math.ceil((high - low) / shown.step / _MOST_BARS))
    edges = np.arange(high + shown.step / 2, low - width, -width)[::-1]

    figure = Figure(figsize=(8, 1.3 + 1.05 * len(results)), layout="constrained")
    rows = figure.subplots(len(results), sharex=True, squeeze=False)[:, 0]
    for index, (axes, result) in enumerate(zip(rows, results, strict=True)):
        mean = result.metrics[metric.name].mean
        hatch = None if result.own_play else "///"
        axes.hist(values[index], edges.tolist(), color=f"C{index}", alpha=0.8, hatch=hatch)
        axes.plot(mean, 0, "k^", clip_on=False, zorder=3)
        warning = "" if result.own_play else "  (fallback moves: not the model's own score)"
        label = f"{result.name}: mean {mean:{metric.style}}{warning}"
        axes.set_title(label, loc="left", fontsize=10, parse_math=False)
        axes.set_yticks([])
        axes.spines[["left", "right", "top"]].set_visible(False)
        lines = [
            axes.axvline(value, color="0.25", linestyle=style, linewidth=1.2, label=name)
            for (name, value), style in zip(shown.marks.items(), ("--", ":", "-."), strict=False)
        ]
    rows[-1].xaxis.set_major_formatter(
        FuncFormatter(lambda value, _: format(value, metric.style.replace(".1", ".0")))
    )
    rows[-1].set_xlabel(f"{shown.axis} (\N{BLACK UP-POINTING TRIANGLE} mean)")
    if lines:
        figure.legend(handles=lines, loc="outside lower center", ncols=len(lines), frameon=False)
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=130)
