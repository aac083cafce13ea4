"""The cells, columns and tables that several kinds of result share."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from llm_envs.arena.analysis.differences import Difference
from llm_envs.arena.analysis.results import SCORE, Evaluation, PlayerResult
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.reports.sheets.sheet import Cell, TextTable
from llm_envs.arena.store.steps import FALLBACK_RATE, FAULT_RATES
from llm_envs.core.scoring import REGRET, Metric

MOST_COMPARED_IN_FULL = 4


def estimate_cell(estimate: Estimate | None, style: str) -> Cell:
    """A mean over its interval."""
    if estimate is None:
        return Cell("-")
    style = style.replace(".", "z.", 1)
    mean = format(estimate.mean, style)
    if estimate.low == estimate.high is not None:
        return Cell(mean)
    low, high = (
        "?" if end is None else format(end, style) for end in (estimate.low, estimate.high)
    )
    dash = "\N{EN DASH}" if low[0].isdecimal() else " to "
    return Cell(mean, f"{low.rstrip('%')}{dash}{high}")


def metric_cells(results: Iterable[PlayerResult], metric: Metric) -> list[Cell]:
    return [metric_cell(each, metric) for each in results]


def metric_cell(result: PlayerResult, metric: Metric) -> Cell:
    """With words in place of an interval that would only show the metric's own range."""
    cell = estimate_cell(found := result.metrics.get(metric.name), metric.style)
    if found is None:
        return cell
    if metric.name == REGRET.name and found.mean == 0:
        return cell._replace(detail="none found")
    is_below, is_above = found.low is None or found.low < 0, found.high is None or found.high >= 1
    if metric.name.partition("/")[0] == SCORE.name and is_below and is_above:
        return cell._replace(detail="too few to tell")
    return cell


def flagged(result: PlayerResult, text: str | None = None) -> str:
    """The player's name, or `text`, marked if the play was not its own."""
    text = result.name if text is None else text
    return text if result.own_play else f"{text} (!)"


def name_cell(result: PlayerResult, tasks: Sequence[Evaluation]) -> Cell:
    is_behind = any(result.name in task.behind for task in tasks)
    return Cell(flagged(result), "(not finished)" if is_behind else "")


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def ranges(numbers: Iterable[int]) -> str:
    """Such as "1,3-5"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ",".join("-".join(map(str, run)) for run in runs) or "none"


def running_columns(
    results: Sequence[PlayerResult], first_try: bool, prefix: str = ""
) -> dict[str, list[Cell]]:
    """What must stand beside a model's result: its fallback moves, its cost, truncated games.

    Its share of usable first replies stands there if there is no table of further measures.
    """
    columns, has_models = {}, any(each.usage for each in results)
    if has_models and first_try:
        columns["first try"] = _first_tries(results)
    causes = _causes(results)
    rate = causes[0] if len(causes) == 1 else FALLBACK_RATE
    shares = (each.metrics[rate.name].mean for each in results)
    columns[prefix + rate.label] = [Cell(format(share, rate.style)) for share in shares]
    if has_models:
        columns["cost"] = [Cell(str(each.spending) if each.usage else "-") for each in results]
    if any(each.truncated for each in results):
        columns["truncated"] = [Cell(f"{each.truncated:,}") for each in results]
    return columns


def measures_table(metrics: Iterable[Metric], results: Sequence[PlayerResult]) -> list[TextTable]:
    """One table, or none, with a row for each further measure and a column for each player."""
    rows: list[tuple[str, str, list[Cell]]] = [
        (metric.section or "results", metric.label, metric_cells(results, metric))
        for metric in metrics
        if any(metric.name in each.metrics for each in results)
    ]
    if len(causes := _causes(results)) > 1:
        rows += [("replies", rate.label, metric_cells(results, rate)) for rate in causes]
    if rows and any(each.usage for each in results):
        rows.append(("replies", "first try", _first_tries(results)))
    shown = [at for at in range(len(results)) if any(row[2][at].text != "-" for row in rows)]
    groups = list(dict.fromkeys(group for group, _, _ in rows))
    lines = []
    for group in groups:
        for place, (_, label, cells) in enumerate(row for row in rows if row[0] == group):
            lines.append([Cell("" if place else group), Cell(label), *(cells[at] for at in shown)])
    columns = ["in detail", "measure", *(flagged(results[at]) for at in shown)]
    return [TextTable(columns, lines, 2, "Further measures")] if lines else []


def differences_table(
    differences: Sequence[Difference], metric: Metric, neighbours: Sequence[str] = ()
) -> list[TextTable]:
    """One table, or none. Among many `neighbours`, only those next to each other are shown."""
    if len(neighbours) > MOST_COMPARED_IN_FULL:
        by_pair = {frozenset(each[:2]): each for each in differences}
        differences = [by_pair[frozenset(pair)] for pair in pairwise(neighbours) if by_pair]
    rows = []
    for each in differences:
        gap = estimate_cell(each.estimate, "+" + metric.style)
        if each.estimate.is_same:
            gap = Cell(format(0, metric.style), "same on every deal")
        p_value = "<0.001" if (chance := each.estimate.p_value) < 0.001 else f"{chance:.3f}"
        verdict = Cell("yes" if each.told_apart else "no")
        rows.append([Cell(f"{each.first} - {each.second}"), gap, Cell(p_value), verdict])
    columns = ["paired difference", metric.label, "p", "told apart"]
    return [TextTable(columns, rows, caption="Paired differences")] if rows else []


def _first_tries(results: Sequence[PlayerResult]) -> list[Cell]:
    shares = (each.first_try_rate for each in results)
    return [Cell("-" if share is None else f"{share:.1%}") for share in shares]


def _causes(results: Sequence[PlayerResult]) -> list[Metric]:
    """The causes of fallback moves that have come up, and always `invalid`."""
    return [
        rate
        for fault, rate in FAULT_RATES.items()
        if fault == "invalid" or any(each.metrics[rate.name].mean for each in results)
    ]
