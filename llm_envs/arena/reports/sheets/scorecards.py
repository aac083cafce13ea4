"""The sheet of a study: the players by mean score, then each task's scores."""

from llm_envs.arena.analysis.differences import level_with
from llm_envs.arena.analysis.results import SCORE, Evaluation, Scorecard
from llm_envs.arena.reports.sheets import notes
from llm_envs.arena.reports.sheets.cells import (
    count,
    differences_table,
    flagged,
    metric_cell,
    metric_cells,
    name_cell,
    ranges,
    running_columns,
)
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable, sheets
from llm_envs.core.scoring import Metric

_MEAN = Metric(SCORE.name, "mean score", SCORE.style)


@sheets.register
def _(result: Scorecard) -> list[Sheet]:
    ranked, grids = result.ranked, []
    if ranked:
        grids = [_by_task(result)]
        players = _by_player(result)
        if not result.no_score:
            order = [each.name for each in ranked]
            grids = [players, *grids, *differences_table(result.differences, _MEAN, order)]
        else:
            grids.append(players)
    said = [*notes.warning_notes(result), *notes.fallback_notes(ranked, " in one task")]
    said += notes.behind_notes(result.tasks, ranked)
    if any(task.deals < task.section.deals for task in result.tasks) and not result.finished:
        said.append("The run is unfinished, so its intervals are wider than planned.")
    if len(runs := {each.plan.run for each in result.origins}) > 1:
        said.append(f"These are {len(runs)} runs, joined on the deals that all have completed.")
    if result.no_score:
        said.append("There is no mean score unless every task has a score.")
    said += [
        *(
            f"{task.section.task} has no score: {task.no_score}."
            for task in result.tasks
            if task.no_score
        ),
        f"{notes.INTERVALS} {_scale_note(result)}",
        *notes.correction_notes(result.differences),
        *notes.conduct_notes(ranked),
        *notes.usage_notes(ranked),
    ]
    title = "All games" if result.game == "all" else result.game
    title += f": {count(len(result.tasks), 'task')}"
    location = notes.saved_in(result.folder)
    return [Sheet(result, title, f"suite {result.suite}", grids, said, location)]


def _by_player(result: Scorecard) -> TextTable:
    ranked = result.ranked
    columns = {"player": [name_cell(each, result.tasks) for each in ranked]}
    if not result.no_score:
        means = {each.name: each.metrics[SCORE.name].mean for each in ranked}
        ranks = {name: 1 + sum(other > means[name] for other in means.values()) for name in means}
        columns = {"rank": [Cell(str(rank)) for rank in ranks.values()], **columns}
        columns[_MEAN.label] = metric_cells(ranked, _MEAN)
        if len(ranked) > 1:
            level = level_with(result.differences)
            columns["level with"] = [Cell(ranges(map(ranks.__getitem__, level[n]))) for n in ranks]
    words = 1 if result.no_score else 2
    return TextTable.of(columns | running_columns(ranked, True, "worst "), words)


def _by_task(result: Scorecard) -> TextTable:
    rows = []
    for task in result.tasks:
        row = [Cell(task.section.task, _size(task))]
        for name in (each.name for each in result.ranked):
            row.append(_score(task, name) if task.players else Cell("-"))
        rows.append(row)
    columns = ["score by task", *map(flagged, result.ranked)]
    return TextTable(columns, rows, caption="Score by task")


def _score(task: Evaluation, name: str) -> Cell:
    cell = metric_cell(task[name], SCORE)
    return cell._replace(text=flagged(task[name], cell.text))


def _size(task: Evaluation) -> str:
    if task.section.positions:
        return count(task.deals, "position")
    games = count(task.deals * task.section.seats, "game")
    return games if task.section.seats == 1 else f"{games}, {count(task.deals, 'deal')}"


def _scale_note(result: Scorecard) -> str:
    scales = {
        "In positions, a score of 0 is a random move and 1 the best."
        if task.section.positions
        else "In games, a score of 0 is the best player that ignores the position, and 1 the"
        " strongest baseline."
        for task in result.tasks
    }
    return " ".join(sorted(scales, reverse=True))
