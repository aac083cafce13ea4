"""The figures of a study: players across its tasks, and score against cost."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from llm_envs.arena.analysis.results import SCORE, PlayerResult, Scorecard
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.reports.drawing import legend, player_label, player_style, short, tidy
from llm_envs.core.scoring import Metric

_SHOWN_SCORES = -1.0, 1.5
"""Intervals are cut off here, so that one wide one does not squeeze all the others."""
_LINEAR_COSTS = 10
"""The ratio of the highest cost to the lowest, beyond which the axis is logarithmic."""


def across_tasks(card: Scorecard) -> Figure:
    """A band for the mean and for each task, with each player's score and its interval."""
    players = card.ranked
    bands = {} if card.no_score else {"mean of all tasks": players}
    for task in card.tasks:
        label = short(task.section.task) + (" (no score)" if task.no_score else "")
        bands[label] = [] if task.no_score else [task[each.name] for each in players]
    longest = max(len(player_label(each)) for each in players)
    columns = min(len(players), max(80 // (longest + 8), 1))
    height = (
        0.7 + 0.2 * math.ceil(len(players) / columns) + len(bands) * (0.16 + 0.075 * len(players))
    )
    figure = Figure(figsize=(7, height), layout="constrained")
    axes, means = figure.subplots(), []
    for row, results in enumerate(bands.values()):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="0.95", linewidth=0, zorder=0)
        for index, each in enumerate(results):
            score, place = (
                each.metrics[SCORE.name],
                row + 0.84 * ((index + 0.5) / len(players) - 0.5),
            )
            style = player_style(index)
            axes.plot(_ends(score), [place, place], color=style["color"], linewidth=1.1)
            fill = "full" if each.own_play else "none"
            axes.plot(score.mean, place, markersize=4.2, fillstyle=fill, **style)
            means.append(score.mean)
    for end in (0, 1):
        axes.axvline(end, color="0.4", linestyle="--", linewidth=0.8, zorder=1)
    low, high = axes.get_xlim()
    axes.set_xlim(
        max(low, min(_SHOWN_SCORES[0], min(means) - 0.1)),
        min(high, max(_SHOWN_SCORES[1], max(means) + 0.1)),
    )
    axes.set_yticks(range(len(bands)), list(bands), parse_math=False, fontsize=9)
    if not card.no_score:
        axes.get_yticklabels()[0].set_fontweight("bold")
    axes.set_ylim(len(bands) - 0.5, -0.5)
    axes.set_xlabel("score (95% intervals)")
    axes.tick_params(left=False)
    axes.spines[["left", "right", "top"]].set_visible(False)
    marks = [Line2D([], [], linewidth=1.1, **player_style(index)) for index in range(len(players))]
    legend(
        figure, marks, list(map(player_label, players)), loc="outside upper center", ncols=columns
    )
    return figure


def priced(results: Sequence[PlayerResult]) -> list[PlayerResult]:
    """The models whose cost is known."""
    return [each for each in results if each.usage and each.cost is not None]


def against_cost(results: Sequence[PlayerResult], metric: Metric, per_game: bool = False) -> Figure:
    """Each model's result against the cost of the games on which it rests, or of one game."""
    models = priced(results)
    costs = [
        each.spending.known_cost * each.counted_share / (each.games if per_game else 1)
        for each in models
    ]
    figure = Figure(figsize=(7, max(3.8, 0.8 + 0.22 * min(len(models), 24))), layout="constrained")
    axes, marks = figure.subplots(), []
    for each, cost in zip(models, costs, strict=True):
        # A player has the same mark here as in the figure of the tasks.
        found, style = each.metrics[metric.name], player_style(results.index(each))
        axes.plot([cost, cost], _ends(found), color=style["color"], linewidth=1.1)
        fill = "full" if each.own_play else "none"
        marks += axes.plot(cost, found.mean, linestyle="", fillstyle=fill, clip_on=False, **style)
    _dollar_axis(axes, costs)
    axis = "cost of a game, in US dollars" if per_game else "cost, in US dollars"
    if unpriced := sum(bool(each.usage) for each in results) - len(models):
        axis += f" (not shown: {unpriced} whose cost is unknown)"
    axes.set_xlabel(axis)
    axes.set_ylabel(f"{metric.label} (95% intervals)", parse_math=False)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: format(y, "z" + metric.style)))
    tidy(axes)
    legend(figure, marks, list(map(player_label, models)), loc="outside right upper")
    return figure


def _dollar_axis(axes: Axes, costs: Sequence[float]) -> None:
    if min(costs) > 0 and max(costs) / min(costs) > _LINEAR_COSTS:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(
            LogLocator(subs=(1, 3) if max(costs) < 500 * min(costs) else (1,))
        )
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        reach = max(costs) or 1.0
        axes.set_xlim(-0.03 * reach, 1.08 * reach)
        axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: np.format_float_positional(x, 3, fractional=False, trim="-"))
    )


def _ends(estimate: Estimate) -> list[float]:
    """An interval's ends. One that is open is not drawn."""
    return [math.nan if end is None else end for end in (estimate.low, estimate.high)]
