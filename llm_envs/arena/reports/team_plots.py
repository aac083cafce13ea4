"""The figures of team against team: the matrix, deceiving and detecting, calibration, suspicion."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from llm_envs.arena.analysis.teams import TeamResults
from llm_envs.arena.reports.drawing import (
    NamedFigure,
    legend,
    means_of,
    player_style,
    reach_of,
    short,
    tidy,
)
from llm_envs.arena.store.reader import Store
from llm_envs.core.errors import UsageError
from llm_envs.core.teams import BRIER, CONCEALMENT, DECEPTION

_PANELS_IN_A_ROW = 4
_MOST_PANELS = 24
_MOST_LABELLED_PLAYERS = 12
_MINORITY, _MAJORITY = "C3", "C0"

_ONE_GAME = """
    WITH held AS (FROM suspicions WHERE game_id = ?)
    SELECT section, seat, side, role, holders,
        list(round ORDER BY round) AS rounds, list(probability ORDER BY round) AS chances
    FROM (
        SELECT section, seat, side, role, round, avg(probability) AS probability,
            if(source = 'listener', 'the listener', 'the majority') AS holders
        FROM held
        WHERE (source = 'listener') = (SELECT bool_or(source = 'listener') FROM held) GROUP BY ALL
    ) GROUP BY ALL ORDER BY seat"""


def team_figures(teams: TeamResults) -> Iterator[NamedFigure]:
    """Each figure for which there are data."""
    description = f"The win rate of {teams.minority} for each pair of players"
    yield NamedFigure("matrix", description, partial(matrix, teams))
    if _hiding_and_seeking(teams)[1]:
        description = "How well each player deceives and detects"
        yield NamedFigure("deception", description, partial(deceiving_and_detecting, teams))
    if teams.calibration:
        description = "Stated probabilities against how often they were right"
        yield NamedFigure("calibration", description, partial(calibration, teams))
    if teams.suspicion:
        description = "Suspicion of each side, vote by vote"
        yield NamedFigure("suspicion", description, partial(suspicion, teams))


def matrix(teams: TeamResults) -> Figure:
    """The minority's win rate for each pair."""
    rows, columns = (list(teams.ratings[side]) for side in (teams.minority, teams.majority))
    size = min(3.2 + 0.95 * len(columns), 14), min(1.9 + 0.6 * len(rows), 12)
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    rates = np.full((len(rows), len(columns)), np.nan)
    for cell in teams.matrix:
        row, column, rate = rows.index(cell.minority), columns.index(cell.majority), cell.win_rate
        rates[row, column] = rate.mean
        if len(columns) <= _MOST_LABELLED_PLAYERS:
            ink = "white" if abs(rate.mean - 0.5) > 0.32 else "black"
            ends = f"{100 * (rate.low or 0):.0f}\N{EN DASH}{rate.high:.0%}"
            axes.text(column, row, f"{rate.mean:.0%}", ha="center", va="bottom", color=ink)
            axes.text(column, row + 0.08, ends, ha="center", va="top", color=ink, fontsize=8)
    axes.set_facecolor("0.8")
    image = axes.imshow(rates, cmap="RdBu_r", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, format=lambda share, _: f"{share:.0%}")
    axes.set_xticks(
        range(len(columns)), map(short, columns), rotation=30, ha="right", parse_math=False
    )
    axes.set_yticks(range(len(rows)), map(short, rows), parse_math=False)
    axes.set_xlabel(f"as {teams.majority}", parse_math=False)
    axes.set_ylabel(f"as {teams.minority}", parse_math=False)
    figure.suptitle(f"Win rate as {teams.minority} (95% intervals)", parse_math=False)
    return figure


def deceiving_and_detecting(teams: TeamResults) -> Figure:
    """Deception, or without it concealment, against the Brier score. Up and right is better."""
    metric, names = _hiding_and_seeking(teams)
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    marks = []
    for index, name in enumerate(names):
        x, y = ([teams.adjusted[each][name]] for each in (BRIER.name, metric))
        style = player_style(index)
        style["elinewidth"] = 1
        marks.append(axes.errorbar(means_of(x), means_of(y), reach_of(y), reach_of(x), **style)[0])
    legend(figure, marks, list(map(short, names)), loc="outside right center")
    axes.invert_xaxis()
    axes.set_xlabel(f"detects: Brier score as {teams.majority} (better to the right)")
    axes.set_ylabel(f"deceives: {metric} as {teams.minority}")
    is_adjusted = not {metric, BRIER.name} & {*teams.incomparable}
    against = "the average opponent" if is_adjusted else "different opponents"
    axes.set_title(f"Against {against} (95% intervals)")
    tidy(axes)
    return figure


def calibration(teams: TeamResults) -> Figure:
    """How often a seat was in the minority, by the probability that each player gave to that."""
    titles = [f"listener {name}" if name == teams.listener else name for name in teams.calibration]
    figure, panels = _panels(titles)
    for axes, bins in zip(panels, teams.calibration.values(), strict=False):
        stated, observed = [each.stated for each in bins], [each.observed for each in bins]
        shares = np.array([each.beliefs for each in bins]) / sum(each.beliefs for each in bins)
        axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1)
        axes.errorbar(stated, means_of(observed), reach_of(observed), linewidth=1, elinewidth=0.7)
        axes.scatter(stated, means_of(observed), 8 + 150 * shares, zorder=3, clip_on=False)
        axes.set(xlim=(0, 1), xticks=(0, 0.5, 1))
    figure.supxlabel("stated probability (a dot's area shows how many)", fontsize=10)
    figure.supylabel(f"share that were {teams.minority}", fontsize=10, parse_math=False)
    figure.suptitle("Calibration (95% intervals, where games suffice)")
    return figure


def suspicion(teams: TeamResults) -> Figure:
    """For each player as the minority, the mean suspicion of both sides' seats at each vote."""
    figure, panels = _panels(list(teams.suspicion))
    for axes, curves in zip(panels, teams.suspicion.values(), strict=False):
        lines = []
        for curve, colour, marker in zip(curves, (_MINORITY, _MAJORITY), "o.", strict=True):
            votes, means, reach = np.arange(len(curve)) + 1, means_of(curve), reach_of(curve)
            lines += axes.plot(votes, means, color=colour, marker=marker, markersize=4)
            axes.fill_between(votes, means - reach[0], means + reach[1], color=colour, alpha=0.15)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    labels = [f"its seats ({teams.minority})", f"the others ({teams.majority})"]
    panels[0].legend(lines, labels, frameon=False, fontsize=8, loc="upper left")
    figure.supxlabel("vote, in the games that lasted so long", fontsize=10)
    figure.supylabel(
        f"suspicion held by {'the listener' if teams.listener else 'the majority'}", fontsize=10
    )
    figure.suptitle(
        f"Suspicion of each player as {teams.minority}\n(95% intervals, where games suffice)",
        parse_math=False,
    )
    return figure


def suspicion_in_game(game_id: str, out: str | Path = "results") -> Figure:
    """The suspicion of each seat of one stored game: the listener's, or else the majority's."""
    store = Store(out, game_id.rpartition(".")[0])
    if not (seats := store.rows(_ONE_GAME, [game_id])):
        raise UsageError(f"No suspicions are stored for the game {game_id}.")
    minority, _ = store.folders()[0].plan.sections[seats[0]["section"]].sides
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.subplots()
    for each in seats:
        style, width = ("o-", 2.2) if each["side"] == minority else (".--", 1)
        label = f"player_{each['seat']}, {each['role']}"
        axes.plot(np.add(each["rounds"], 1), each["chances"], style, label=label, linewidth=width)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="vote", ylabel=f"suspicion held by {seats[0]['holders']}", ylim=(-0.03, 1.03))
    axes.set_title(game_id, parse_math=False)
    figure.legend(loc="outside right center", frameon=False)
    tidy(axes)
    return figure


def _hiding_and_seeking(teams: TeamResults) -> tuple[str, list[str]]:
    """The metric that stands for deceiving, and the players that have it and a Brier score."""
    metric = DECEPTION.name if DECEPTION.name in teams.adjusted else CONCEALMENT.name
    seekers = teams.adjusted.get(BRIER.name, {})
    return metric, [name for name in teams.adjusted.get(metric, {}) if name in seekers]


def _panels(titles: Sequence[str]) -> tuple[Figure, list[Axes]]:
    """A small plot from 0 to 1 for each of the first titles."""
    titles = titles[:_MOST_PANELS]
    rows = math.ceil(len(titles) / _PANELS_IN_A_ROW)
    columns = math.ceil(len(titles) / rows)
    figure = Figure(figsize=(max(0.6 + 2.3 * columns, 5.5), 0.9 + 2.3 * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(short(title), fontsize=9, parse_math=False)
        axes.set_ylim(0, 1)
        tidy(axes)
    for spare in panels[len(titles) :]:
        spare.remove()
    return figure, panels[: len(titles)]
