"""The sheets of an evaluation, of a comparison and of exploitability."""

from llm_envs.arena.analysis.comparisons import Comparison
from llm_envs.arena.analysis.exploitability import Exploitation
from llm_envs.arena.analysis.results import SCORE, Evaluation
from llm_envs.arena.reports.sheets import notes
from llm_envs.arena.reports.sheets.cells import (
    count,
    differences_table,
    flagged,
    measures_table,
    metric_cells,
    name_cell,
    running_columns,
)
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable, sheets
from llm_envs.core.scoring import REGRET, Metric
from llm_envs.core.teams import BRIER, CONCEALMENT, DECEPTION

_MOST_LEADING = 4
"""Measures in the first table, the score included."""


@sheets.register
def _(result: Evaluation) -> list[Sheet]:
    section, ranked = result.section, result.ranked
    everyone, grids = [*ranked, *result.yardsticks], []
    if everyone:
        leading, further = _by_importance(result)
        names = [name_cell(each, [result]) for each in ranked]
        names += [Cell(flagged(each), "(yardstick)") for each in result.yardsticks]
        columns = {metric.label: metric_cells(everyone, metric) for metric in leading}
        details = measures_table(further, everyone)
        columns |= running_columns(everyone, first_try=not details)
        order = [each.name for each in ranked]
        pairs = differences_table(result.differences, section.metrics[0], order)
        grids = [TextTable.of({"player": names, **columns}), *pairs, *details]
    said = [
        *notes.warning_notes(result),
        *notes.fallback_notes(ranked),
        *notes.behind_notes([result], ranked),
        f"{notes.INTERVALS} {_scale_note(result)}",
        *notes.deal_notes(result.deals * section.seats, result.deals),
        *notes.correction_notes(result.differences),
        *result.remarks,
        *notes.conduct_notes(everyone),
        *notes.usage_notes(ranked),
        *notes.listener_notes(section, result.listener, everyone),
    ]
    if result.spending.counts["calls"] > sum(each.usage.get("calls", 0) for each in ranked):
        others = "all other" if result.listener else "the opponent's"
        said.append(f"With {others} calls, the cost is {result.spending}.")
    against = f" against {section.against}" if section.against else ""
    title = f"{section.task}{against}: {_size(result)}"
    location = f"Plot: {result.plot}" if result.plot else notes.saved_in(result.folder)
    return [Sheet(result, title, section.changed_options, grids, said, location)]


@sheets.register
def _(result: Comparison) -> list[Sheet]:
    said = [*notes.warning_notes(result), notes.INTERVALS]
    said += notes.correction_notes(result.differences)
    title = f"{result.subject}: {count(len(result.differences), 'pair')} compared"
    return [Sheet(result, title, "", differences_table(result.differences, result.metric), said)]


@sheets.register
def _(result: Exploitation) -> list[Sheet]:
    players, metric = result.players, result.metric
    columns = {
        "player": [Cell(flagged(each)) for each in players],
        metric.label: metric_cells(players, metric),
    }
    details = measures_table([], players)
    grids = [TextTable.of(columns | running_columns(players, first_try=not details)), *details]
    said = [
        *notes.warning_notes(result),
        *notes.fallback_notes(players),
        f"{notes.INTERVALS} Exploitability is what a best response wins, in {metric.unit}.",
        *(f"{each.name}: {method}" for each, method in zip(players, result.methods, strict=True)),
        *notes.usage_notes(players),
    ]
    title = f"{result.game}: exploitability"
    return [Sheet(result, title, "", grids, said, notes.saved_in(result.folder))]


def _size(result: Evaluation) -> str:
    games = result.players[0].games if result.players else 0
    if result.section.positions:
        return f"{count(games, 'position')} each, the same prompts"
    if games == result.deals:
        return f"{count(games, 'game')} each, the same deals"
    return f"{count(games, 'game')} each, on the same {count(result.deals, 'deal')}"


def _by_importance(result: Evaluation) -> tuple[list[Metric], list[Metric]]:
    """The measures of the first table, and the others, with those of hidden teams first."""
    everyone = (*result.players, *result.yardsticks)
    measured = {
        metric.name: metric
        for metric in (SCORE, *result.section.metrics)
        if any(metric.name in each.metrics for each in everyone)
    }
    first = result.section.metrics[0]
    hiding = DECEPTION if DECEPTION.name in measured else CONCEALMENT
    wanted = [each.name for each in (SCORE, first, BRIER, hiding, REGRET)]
    names = [name for name in dict.fromkeys(wanted) if name in measured][:_MOST_LEADING]
    others = [name for name, one in measured.items() if not one.section and name not in names]
    # A model's row also has its fallbacks and its cost.
    room = _MOST_LEADING - 1 if any(each.usage for each in everyone) else _MOST_LEADING
    if len(names) + len(others) <= room:
        names += others
    leading = [measured[name] for name in names]
    further = [metric for metric in measured.values() if metric not in leading]
    return leading, in_order_of_interest(further)


def in_order_of_interest(metrics: list[Metric]) -> list[Metric]:
    """Detection and influence are what a game of hidden teams is played for."""
    return sorted(metrics, key=lambda each: each.section not in (BRIER.section, DECEPTION.section))


def _scale_note(result: Evaluation) -> str:
    section = result.section
    if section.positions and result.players:
        return (
            "Score: 0 is a random move, and 1 the best. A reply with no legal move counts as the"
            " worst."
        )
    if not result.zero:
        return f"No score: {result.no_score}."
    ends = f"0 is {result.zero}, 1 is {section.strongest}."
    note = f"No score: {result.no_score}." if result.no_score else f"Score: {ends}"
    if section.known_ends:
        zero, one = (format(end, section.metrics[0].style) for end in section.known_ends)
        return f"Score: 0 is {zero} and 1 is {one}, the long-run means of the game's yardsticks."
    if len(section.blind) > 1:
        blind = ", ".join(section.blind)
        note += f" Of the players that ignore the position ({blind}), {result.zero} did best."
    return note
