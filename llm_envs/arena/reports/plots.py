"""Results as Matplotlib figures."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from functools import partial

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from llm_envs.arena.analysis.comparisons import Comparison
from llm_envs.arena.analysis.exploitability import Exploitation
from llm_envs.arena.analysis.rankings import Leaderboard, Ranking
from llm_envs.arena.analysis.results import SCORE, Evaluation, PlayerResult, Result, Scorecard
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.reports.drawing import NamedFigure, player_label, short
from llm_envs.arena.reports.study_plots import across_tasks, against_cost, priced
from llm_envs.arena.reports.team_plots import team_figures
from llm_envs.arena.reports.writing import CREATOR
from llm_envs.core.scoring import Metric

COST = "cost"
_MOST_BARS = 50
_DOTS_PER_INCH = 200
_MOST_DOTS = 16_000
_METADATA: dict[str, dict[str, str | None]] = {
    "pdf": {"Creator": CREATOR, "CreationDate": None},
    "png": {"Software": CREATOR},
    "svg": {"Creator": CREATOR, "Date": None},
}


def figures(result: Result) -> Iterator[NamedFigure]:
    """The figures that a result has data for, the main one first."""
    if isinstance(result, Evaluation) and result.players:
        first, everyone = result.section.metrics[0], (*result.ranked, *result.yardsticks)
        yield _of_players(everyone, first)
        if result.section.distribution:
            description = "Each player's games as a histogram"
            yield NamedFigure("distribution", description, partial(histograms, result))
        yield from _of_cost(result.ranked, first if result.no_score else SCORE)
    elif isinstance(result, Scorecard) and result.players:
        if not all(task.no_score for task in result.tasks):
            description = "Each player's score in each task"
            yield NamedFigure("tasks", description, partial(across_tasks, result))
        if not result.no_score:
            mean = Metric(SCORE.name, "mean score", SCORE.style)
            yield _of_players(result.ranked, mean)
            yield from _of_cost(result.ranked, mean)
    elif isinstance(result, Ranking) and result.players:
        description = f"The {result.metric.label} of each player"
        yield NamedFigure("players", description, partial(boards, [result]))
        yield from team_figures(result.teams) if result.teams else ()
        if all(each.group == 1 for each in result.players):
            yield from _of_cost(result.players, result.metric, per_game=True)
    elif isinstance(result, Leaderboard) and len(result.boards) == 1:
        yield from figures(result.boards[0])
    elif isinstance(result, Leaderboard) and result.boards:
        yield NamedFigure("players", "The players of each board", partial(boards, result.boards))
    elif isinstance(result, Exploitation) and result.players:
        yield _of_players(result.players, result.metric)
    elif isinstance(result, Comparison):
        points = [
            (f"{short(each.first)} - {short(each.second)}", each.estimate)
            for each in result.differences
        ]
        axis = f"difference in {result.metric.label}"
        yield NamedFigure("pairs", axis, partial(intervals, points, axis, result.metric.style, [0]))


def rendered(figure: Figure, format: str) -> bytes:
    """A figure's file, which is the same every time. A PDF has TrueType fonts, as journals ask."""
    file, dpi = io.BytesIO(), min(_DOTS_PER_INCH, _MOST_DOTS / max(figure.get_size_inches()))
    with (
        matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": CREATOR}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # In a name. It shows as a box.
        figure.savefig(file, format=format, dpi=dpi, metadata=_METADATA[format])
    return file.getvalue()


def _of_players(results: Sequence[PlayerResult], metric: Metric) -> NamedFigure:
    points = [(player_label(each), each.metrics[metric.name]) for each in results]
    draw = partial(intervals, points, metric.label, metric.style)
    return NamedFigure("players", f"The {metric.label} of each player", draw)


def _of_cost(
    results: Sequence[PlayerResult], metric: Metric, per_game: bool = False
) -> Iterator[NamedFigure]:
    results = [each for each in results if metric.name in each.metrics]
    if priced(results):
        draw = partial(against_cost, results, metric, per_game)
        yield NamedFigure(COST, f"Each model's {metric.label} against its cost", draw)


def intervals(
    points: Sequence[tuple[str, Estimate]], axis: str, style: str, marks: Sequence[float] = ()
) -> Figure:
    figure = Figure(figsize=(8, 0.9 + 0.32 * len(points)), layout="constrained")
    axes = figure.subplots()
    _draw_intervals(axes, points, axis, style)
    for mark in marks:
        axes.axvline(mark, color="0.4", linestyle="--", linewidth=1)
    return figure


def boards(rankings: Sequence[Ranking]) -> Figure:
    """A panel for each board."""
    rows = [len(each.players) + 0.4 for each in rankings]
    figure = Figure(figsize=(8, 1.1 * len(rows) + 0.32 * sum(rows)), layout="constrained")
    panels = figure.subplots(len(rows), squeeze=False, height_ratios=rows)[:, 0]
    for axes, board in zip(panels, rankings, strict=True):
        is_split, metric = any(each.group > 1 for each in board.players), board.metric
        points = [
            (
                f"group {each.group}: {player_label(each)}" if is_split else player_label(each),
                each.metrics[metric.name],
            )
            for each in board.players
        ]
        _draw_intervals(axes, points, metric.label, metric.style)
        title = f"{board.section.game} {board.section.changed_options}"
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
    return figure


def _draw_intervals(
    axes: Axes, points: Sequence[tuple[str, Estimate]], axis: str, style: str
) -> None:
    for row, (_, each) in enumerate(points):
        is_bounded = each.low is not None and each.high is not None
        if is_bounded:
            axes.plot(np.array([each.low, each.high]), [row, row], color="C0", linewidth=2)
        axes.plot(each.mean, row, "o", color="C0", fillstyle="full" if is_bounded else "none")
    axes.set_yticks(range(len(points)), [label for label, _ in points], parse_math=False)
    axes.set_ylim(len(points) - 0.4, -0.6)
    axes.set_xlabel(f"{axis} (95% intervals)", parse_math=False)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: format(value, "z" + style)))
    axes.grid(axis="x", color="0.9")
    axes.tick_params(left=False)
    axes.spines[["left", "right", "top"]].set_visible(False)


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
        label = f"{short(result.name)}: mean {mean:{metric.style}}{warning}"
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
    games = f"{max(each.games for each in results):,} games each, on the same deals"
    figure.suptitle(f"{evaluation.game}: {'up to ' if evaluation.behind else ''}{games}")
    return figure
