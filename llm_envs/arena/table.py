"""An evaluation as a table."""

import io

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from llm_envs.arena.results import MOST_FALLBACKS, Evaluation, PlayerResult
from llm_envs.arena.statistics import Estimate
from llm_envs.arena.tally import FALLBACK_RATE
from llm_envs.core.scoring import Metric
from llm_envs.core.settings import as_typed

UNLIMITED_WIDTH = 500


def report(evaluation: Evaluation) -> Group:
    options = " ".join(f"{name}={as_typed(value)}" for name, value in evaluation.options.items())
    against = f" against {evaluation.against}" if evaluation.against else ""
    games = evaluation.players[0].games
    heading = f"{evaluation.game}{against}: {games:,} game{'s' * (games > 1)} each, the same deals"

    parts: list[Text | Table] = [Text(heading, "bold"), Text(options, "dim")]
    for section in dict.fromkeys(metric.section for metric in evaluation.columns):
        metrics = [metric for metric in evaluation.columns if metric.section == section]
        parts += [Text(), _table(evaluation, section or "player", metrics)]

    notes = [
        f"Under each mean is its 95% interval. Score: 0 is random, 1 is {evaluation.strongest}.",
        *evaluation.remarks,
        *(note for result in evaluation.players for note in _notes(result)),
    ]
    if evaluation.plot:
        notes.append(f"Plot: {evaluation.plot}")
    elif evaluation.folder:
        notes.append(f"Saved in {evaluation.folder}")
    return Group(*parts, Text("\n" + "\n".join(notes)))


def as_text(evaluation: Evaluation) -> str:
    text = io.StringIO()
    Console(file=text, width=UNLIMITED_WIDTH, force_jupyter=False).print(report(evaluation))
    return text.getvalue().rstrip()


def _table(evaluation: Evaluation, title: str, metrics: list[Metric]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    table.add_column(title, overflow="fold")
    for metric in metrics:
        table.add_column(metric.label, justify="right", overflow="fold")
    for results, suffix in ((evaluation.players, ""), (evaluation.yardsticks, "\n(yardstick)")):
        for result in results:
            name = Text.assemble(result.name, "" if result.own_play else " (!)", (suffix, "dim"))
            table.add_row(name, *(_cell(result.metrics.get(m.name), m) for m in metrics))
    return table


def _cell(estimate: Estimate | None, metric: Metric) -> Text:
    if estimate is None:
        return Text("-")
    mean = format(estimate.mean, f"z{metric.style}")
    if estimate.low == estimate.high is not None:
        return Text(mean)
    low, high = (
        "?" if end is None else format(end, f"z{metric.style}")
        for end in (estimate.low, estimate.high)
    )
    dash = " to " if low.startswith("-") else "\N{EN DASH}"
    return Text.assemble(mean, (f"\n{low.rstrip('%')}{dash}{high}", "dim"))


def _notes(result: PlayerResult) -> list[str]:
    notes = []
    if usage := result.usage:
        rejected = sum(count for name, count in usage.items() if name.endswith("_replies"))
        tokens = usage["input_tokens"] + usage["output_tokens"]
        notes.append(
            f"{result.name}: {usage['calls']:,} calls ({usage['calls_with_schema']:,} with a"
            f" schema), {rejected:,} unusable" + (f", {tokens:,} tokens." if tokens else ".")
        )
    if not result.own_play:
        notes.append(
            f"(!) {result.name}: {result.metrics[FALLBACK_RATE.name].mean:.0%} of its moves were"
            f" fallbacks, over the limit of {MOST_FALLBACKS:.0%}."
            " This is not the model's own score."
        )
    return notes
