"""The sheet of a dry run."""

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.reports.sheets.cells import count
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable, sheets
from llm_envs.arena.run.allocation import MOST_TIMES_STANDARD
from llm_envs.arena.run.forecast import (
    THINKING_REPLY_TOKENS,
    USUAL_REPLY_TOKENS,
    CostEstimate,
    Forecast,
)
from llm_envs.arena.run.widths import WIDEST

_MIDDLING = "a player of middling skill"


@sheets.register
def _(result: Forecast) -> list[Sheet]:
    is_study = len(result.tasks) > 1
    size = count(len(result.tasks), "task") if is_study else count(result.games, result.counting)
    title = f"{result.game}: {'at most ' if result.is_upper_limit else ''}{size}"
    grids = [_by_model(result)] if result.players else []
    notes = _interval_notes(result)
    if is_study:
        grids.append(_by_task(result))
    if result.budget is not None:
        notes.append(
            f"The sizes divide the budget of {dollars(result.budget)} where it narrows the mean"
            f" most, up to {MOST_TIMES_STANDARD} times a task's usual size. If the models think,"
            " it stops the tasks early and in step, with wider intervals."
        )
    if result.players:
        notes += [
            f"Estimated from samples, at {USUAL_REPLY_TOKENS} tokens a reply, or"
            f" {THINKING_REPLY_TOKENS:,} if it thinks, as most current models do by default."
            " Speech, memory and beliefs are added to that. Unusable replies add calls, and cached"
            " prompts cost less.",
            "No model was called for this, and nothing was stored.",
        ]
    else:
        notes.append("No player is a model.")
    return [Sheet(result, title, "", grids, notes)]


def _by_model(result: Forecast) -> TextTable:
    rows = [
        [
            Cell(each.name),
            *(Cell(f"{count:,}") for count in (each.calls, each.input_tokens, each.output_tokens)),
            *(Cell(dollars(cost)) for cost in (each.cost, each.cost_if_thinking)),
        ]
        for each in ([*result.players, result.total] if len(result.players) > 1 else result.players)
    ]
    return TextTable(["model", "calls", "tokens in", "tokens out", "cost", "if it thinks"], rows)


def _by_task(result: Forecast) -> TextTable:
    names, rows = [each.name for each in result.players], []
    for task in result.tasks:
        used = {each.name: each for each in task.players}
        size = count(task.size, task.kind.removesuffix("s"))
        needed = f"needs {task.least_size:,}" if task.least_size else ""
        known = [Cell(task.task), Cell(size), Cell(_interval(task.half_width), needed)]
        rows.append([*known, *(_calls_and_cost(used.get(name)) for name in names)])
    cells = map(Cell, ("mean", "", _interval(result.half_width)))
    rows.append([*cells, *(Cell("") for _ in names)])
    return TextTable(["task", "size", "score to", *names], rows)


def _calls_and_cost(used: CostEstimate | None) -> Cell:
    if used is None:
        return Cell("-")
    return Cell(count(used.calls, "call"), "" if used.cost is None else dollars(used.cost))


def _interval(half_width: float | None) -> str:
    if half_width is None:
        return "?"
    return "too few" if half_width > WIDEST else f"±{half_width:.{2 if half_width >= 0.1 else 3}f}"


def _interval_notes(result: Forecast) -> list[str]:
    if len(result.tasks) == 1 and result.half_width and not result.is_upper_limit:
        if (task := result.tasks[0]).least_size:
            return [
                f"These are too few {task.kind} for a useful score. To know it to within"
                f" ±{WIDEST} takes {task.least_size:,} for each player."
            ]
        return [f"Expect each score to within {_interval(result.half_width)}, for {_MIDDLING}."]
    if not any(task.half_width for task in result.tasks) or len(result.tasks) == 1:
        return []
    notes = [f"Score to: the expected 95% interval of each model's score, for {_MIDDLING}."]
    if result.half_width is None:
        notes.append("?: not known, as the task has one deal, or no known spread.")
    if any(task.least_size for task in result.tasks):
        notes.append(f"Too few: a useful score, to within ±{WIDEST}, needs the size that is shown.")
    return notes
