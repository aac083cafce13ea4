"""Results as Matplotlib figures."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from llm_envs.arena.analysis.leaderboard import Ranking
from llm_envs.arena.analysis.results import SCORE, Evaluation, PlayerResult, Result, Scorecard
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.reports.team_plots import team_figures

_MOST_BARS = 50


def figures(result: Result) -> Iterator[tuple[str, Figure]]:
    """A result's figures, each with a description for those who cannot see it."""
    if isinstance(result, Evaluation) and result.players:
        metric, everyone = result.section.metrics[0], (*result.players, *result.yardsticks)
        points = [(_label(each), each.metrics[metric.name]) for each in everyone]
        yield f"{metric.label} of each player", intervals(points, metric.label, metric.style)
        if result.section.distribution:
            yield "Each player's games as a histogram", histograms(result)
    elif isinstance(result, Ranking) and result.players:
        is_split = any(each.group > 1 for each in result.players)
        points = [
            (f"group {each.group}: {_label(each)}" if is_split else _label(each), each.rating)
            for each in result.players
        ]
        yield "The rating of each player", intervals(points, "rating", ".0f")
        if result.teams:
            yield from team_figures(result.teams)
    elif isinstance(result, Scorecard):
        for player in result.players:
            points = [
                (task.section.task + ("" if own.own_play else " (!)"), own.metrics[SCORE.name])
                for task in result.tasks
                if task.players and SCORE.name in (own := task[player.name]).metrics
            ]
            axis = f"score of {player.name}: 0 ignores the position, 1 is the strongest baseline"
            yield axis, intervals(points, axis, ".1f", (0, 1))


def intervals(
    points: Sequence[tuple[str, Estimate]], axis: str, style: str, marks: Sequence[float] = ()
) -> Figure:
    figure = Figure(figsize=(8, 0.9 + 0.32 * len(points)), layout="constrained")
    axes = figure.subplots()
    for row, (_, each) in enumerate(points):
        is_bounded = each.low is not None and each.high is not None
        if is_bounded:
            axes.plot(np.array([each.low, each.high]), [row, row], color="C0", linewidth=2)
        axes.plot(each.mean, row, "o", color="C0", fillstyle="full" if is_bounded else "none")
    for mark in marks:
        axes.axvline(mark, color="0.4", linestyle="--", linewidth=1)
    axes.set_yticks(range(len(points)), [label for label, _ in points], parse_math=False)
    axes.set_ylim(len(points) - 0.4, -0.6)
    axes.set_xlabel(f"{axis} (95% intervals)", parse_math=False)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: format(value, style)))
    axes.grid(axis="x", color="0.9")
    axes.tick_params(left=False)
    axes.spines[["left", "right", "top"]].set_visible(False)
    return figure


def _label(result: PlayerResult) -> str:
    return result.name if result.own_play else f"{result.name} (not its own play)"


def histograms(evaluation: Evaluation) -> Figure:
    """Each player's results deal by deal, on one axis."""
    shown, results = evaluation.section.distribution, (*evaluation.players, *evaluation.yardsticks)
    assert shown is not None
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
    figure.suptitle(f"{evaluation.game}: {results[0].games:,} games each, on the same deals")
    return figure
