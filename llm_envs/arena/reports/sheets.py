"""Each kind of result as headings, tables and notes, which every format then draws alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple

from llm_envs.arena.analysis import rating
from llm_envs.arena.analysis.leaderboard import Leaderboard, Ranking, Standing, Tournament
from llm_envs.arena.analysis.results import SCORE, Evaluation, PlayerResult, Result, Scorecard
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.run.forecast import THINKING_REPLY_TOKENS, USUAL_REPLY_TOKENS, Forecast
from llm_envs.arena.store.steps import FALLBACK_RATE, FAULT_RATES, MOST_FALLBACKS
from llm_envs.core.scoring import Metric

_INTERVALS = "Ranges are 95% intervals."


class Cell(NamedTuple):
    text: str
    detail: str = ""


class TextTable(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    words: int = 1
    """How many columns hold words. The rest hold numbers."""


@dataclass(frozen=True)
class Sheet:
    result: Result
    title: str
    subtitle: str
    grids: Sequence[TextTable]
    notes: Sequence[str]


@singledispatch
def sheets(result: Result) -> list[Sheet]:
    raise NotImplementedError(type(result))


@sheets.register
def _(result: Evaluation) -> list[Sheet]:
    section, everyone = result.section, (*result.players, *result.yardsticks)
    against = f" against {section.against}" if section.against else ""
    games = _count(result.players[0].games if result.players else 0, "game")
    faults = [
        rate
        for fault, rate in FAULT_RATES.items()
        if fault == "invalid" or any(each.metrics[rate.name].mean for each in everyone)
    ]
    grids = _metric_grids([*section.metrics, *faults, SCORE], everyone, result.yardsticks)
    if result.differences:
        metric = section.metrics[0]
        rows = [
            [
                Cell(f"{first} - {second}"),
                _cell(gap, "+" + metric.style),
                Cell("yes" if gap.low is not None and gap.low > 0 else "no"),
            ]
            for first, second, gap in result.differences
        ]
        grids.append(TextTable(["paired difference", metric.label, "told apart"], rows))
    weak, strong = section.ends or ("", "")
    notes = [f"{_INTERVALS} Score: 0 is {weak}, 1 is {strong}."]
    if not all(each.has_scale for each in result.players):
        notes.append("These deals are too few to tell those two apart, so the score means little.")
    notes += [*result.remarks, *_usage_notes(result.players), *_fallback_notes(result.players)]
    if result.spending.counts["calls"] > sum(each.usage.get("calls", 0) for each in result.players):
        notes.append(f"With the opponent's calls, the cost is {result.spending}.")
    if result.plot or result.folder:
        notes.append(f"Plot: {result.plot}" if result.plot else f"Saved in {result.folder}")
    title = f"{section.task}{against}: {games} each, the same deals"
    return [Sheet(result, title, section.changed_options, grids, notes)]


@sheets.register
def _(result: Scorecard) -> list[Sheet]:
    names = [player.name for player in result.players]
    rows = []
    for task in (each for each in result.tasks if each.players):
        metric, (weak, strong) = task.section.metrics[0], task.section.ends or ("", "")
        row = [Cell(task.section.task, f"{task.players[0].games:,} games"), Cell(metric.label)]
        row += [Cell(format(task[weak].metrics[metric.name].mean, "z" + metric.style))]
        row += [Cell(format(task[strong].metrics[metric.name].mean, "z" + metric.style), strong)]
        for each in map(task.__getitem__, names):
            value = _cell(each.metrics[metric.name], metric.style)
            row.append(value._replace(text=value.text + " (!)" * (not each.own_play)))
            row.append(_cell(each.metrics[SCORE.name] if each.has_scale else None, SCORE.style))
        rows.append(row)
    means = [
        (Cell(""), _cell(each.metrics.get(SCORE.name), SCORE.style)) for each in result.players
    ]
    rows.append([Cell("mean"), *[Cell("")] * 3, *(cell for pair in means for cell in pair)])
    columns = ["task", "metric", "random", "strongest"]
    columns += [heading for each in result.players for heading in (_name(each), "score")]
    notes = [f"{_INTERVALS} Score: 0 is random, 1 is the strongest baseline."]
    if not all(task.players[0].has_scale for task in result.tasks if task.players):
        notes.append("A task has no score if its deals are too few to tell those two apart.")
    notes += ["The run is unfinished."] * (not result.finished)
    notes += [*_usage_notes(result.players), *_fallback_notes(result.players, " in one task")]
    notes += [f"Saved in {result.folder}"] * bool(result.folder)
    return [
        Sheet(result, "All games", f"suite {result.suite}", [TextTable(columns, rows, 2)], notes)
    ]


@sheets.register
def _(result: Ranking) -> list[Sheet]:
    section, players = result.section, result.players
    grids = [_ranking(result)]
    if roles := sorted({role for each in players for role in each.by_role}):
        rows = [[Cell(_name(p)), *(_cell(p.by_role.get(r), ".0f") for r in roles)] for p in players]
        grids.append(TextTable(["rating as", *roles], rows))
    extra = [metric for metric in section.metrics if metric.section]
    grids += _metric_grids(extra, [each for each in players if each.usage], [])
    if isinstance(result, Tournament) and result.bracket:
        grids.append(_bracket(result))
    scale = "400 points are odds of 10 to 1"
    if section.margin:
        scale = f"it is fitted to winnings, and a point is {section.margin.point}"
    notes = [
        f"{_INTERVALS} Rating: the mean is {rating.MEAN:.0f}; {scale}.",
        '"Level with" gives the ranks from which a rating cannot be told apart.',
    ]
    if len(result.advantages) == 2:
        side, edge = max(result.advantages.items(), key=lambda each: each[1].mean)
        both = _cell(Estimate(2 * edge.mean, 2 * (edge.low or 0), 2 * (edge.high or 0)), ".0f")
        notes.append(f"Allowed for: {side} has an advantage of {both.text} points ({both.detail}).")
    if any(each.group > 1 for each in players):
        notes.append("No chain of games connects the groups A, B, ...: compare within one only.")
    if any(" #" in each.name for each in players):
        notes.append("A name with # had several models, prompts or settings, rated apart.")
    notes += _fallback_notes(players)
    title = f"{section.game}: {_count(result.games, 'game')} from {_count(len(result.runs), 'run')}"
    if isinstance(result, Tournament):
        title = (
            f"{section.game}, {result.pairing.replace('_', ' ')}: {_count(result.games, 'game')}"
        )
        notes += [*_usage_notes(players), *["The run is unfinished."] * (not result.finished)]
        notes += [f"Champion: {result.champion}"] * bool(result.champion)
        notes += [f"Saved in {result.folder}"] * bool(result.folder)
    return [Sheet(result, title, section.changed_options, grids, notes)]


@sheets.register
def _(result: Leaderboard) -> list[Sheet]:
    empty = Sheet(
        result, "No rated games yet", "", [], ["Run a tournament to fill the leaderboard."]
    )
    return [sheet for board in result.boards for sheet in sheets(board)] or [empty]


@sheets.register
def _(result: Forecast) -> list[Sheet]:
    rows = [
        [
            Cell(bill.name),
            *(Cell(f"{count:,}") for count in (bill.calls, bill.input_tokens, bill.output_tokens)),
            *(Cell(dollars(cost)) for cost in (bill.cost, bill.cost_if_thinking)),
        ]
        for bill in result.players
    ]
    grid = TextTable(["model", "calls", "tokens in", "tokens out", "cost", "if it thinks"], rows)
    notes = [
        f"Estimated from sample games, at {USUAL_REPLY_TOKENS} tokens a reply, or"
        f" {THINKING_REPLY_TOKENS:,} if it thinks. Unusable replies add calls.",
        "No model was called, and nothing was stored.",
    ]
    games = "at most " * result.is_upper_limit + _count(result.games, "game")
    if not rows:
        return [Sheet(result, f"{result.game}: {games}", "", [], ["No player is a model."])]
    return [Sheet(result, f"{result.game}: {games}", "", [grid], notes)]


def _ranking(board: Ranking) -> TextTable:
    ranks = {each.name: each.rank for each in board.players}
    is_split, by_margin = any(each.group > 1 for each in board.players), bool(board.section.margin)

    def row(each: Standing) -> list[Cell]:
        group = chr(ord("A") + (each.group - 1) % 26) * (1 + (each.group - 1) // 26) * is_split
        outcome = each.metrics["win_rate"].mean
        return [
            Cell(f"{group}{each.rank}"),
            Cell(_name(each)),
            _cell(each.rating, ".0f"),
            Cell(_ranges(ranks[name] for name in each.tied_with)),
            Cell(f"{each.elo:.0f}"),
            *(Cell(f"{count:,}") for count in (each.games, each.wins, each.losses)),
            Cell(f"{outcome:.1%}"),
            *[Cell(f"{each.metrics['reward'].mean:+z.2f}")] * by_margin,
            Cell(f"{each.metrics['invalid_rate'].mean:.1%}"),
            Cell(str(each.spending) if each.usage else "-"),
        ]

    columns = [
        "rank",
        "player",
        "rating",
        "level with",
        "elo",
        "games",
        "wins",
        "losses",
        "win rate",
    ]
    columns += [*["reward"] * by_margin, "invalid", "cost"]
    return TextTable(columns, list(map(row, board.players)), 2)


def _bracket(result: Tournament) -> TextTable:
    rows = [
        [
            Cell(tie.round),
            Cell(f"{tie.first} v {tie.second}" if tie.second else f"{tie.first} (bye)"),
            Cell(tie.winner or "-", "level: the higher seed" * bool(tie.games and not tie.lead)),
            Cell(f"{tie.games:,}" if tie.games else "-"),
            Cell(f"{abs(tie.lead):.2f}" if tie.games else "-"),
        ]
        for tie in result.bracket
    ]
    return TextTable(["round", "tie", "winner", "games", "lead a game"], rows, 3)


def _metric_grids(
    metrics: Sequence[Metric], results: Sequence[PlayerResult], yardsticks: Sequence[PlayerResult]
) -> list[TextTable]:
    metrics = [metric for metric in metrics if any(metric.name in each.metrics for each in results)]
    marked = {each.name for each in yardsticks}
    grids = []
    for title in dict.fromkeys(metric.section for metric in metrics):
        shown = [metric for metric in metrics if metric.section == title]
        rows = [
            [
                Cell(_name(each), "(yardstick)" * (each.name in marked)),
                *(_cell(each.metrics.get(metric.name), metric.style) for metric in shown),
            ]
            for each in results
        ]
        grids.append(TextTable([title or "player", *(metric.label for metric in shown)], rows))
    return grids


def _cell(estimate: Estimate | None, style: str) -> Cell:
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


def _name(result: PlayerResult) -> str:
    return result.name + " (!)" * (not result.own_play)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ",".join("-".join(map(str, run)) for run in runs) or "none"


def _usage_notes(results: Sequence[PlayerResult]) -> list[str]:
    notes = []
    for result in results:
        if usage := result.usage:
            rejected = sum(count for name, count in usage.items() if name.endswith("_replies"))
            notes.append(
                f"{result.name}: {usage['calls']:,} calls ({usage['calls_with_schema']:,} with a"
                f" schema), {rejected:,} unusable, {usage['input_tokens']:,} tokens in and"
                f" {usage['output_tokens']:,} out, cost {result.spending}."
            )
    return notes


def _fallback_notes(results: Sequence[PlayerResult], where: str = "") -> list[str]:
    return [
        f"(!) {result.name}: {result.metrics[FALLBACK_RATE.name].mean:.0%} of its moves were"
        f" fallbacks{where}, over the limit of {MOST_FALLBACKS:.0%}."
        " This is not the model's own score."
        for result in results
        if not result.own_play
    ]
