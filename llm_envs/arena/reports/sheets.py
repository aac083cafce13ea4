"""Each kind of result as headings, tables and notes, which every format then draws alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import NamedTuple

from llm_envs.arena.analysis import rating
from llm_envs.arena.analysis.exploitability import Exploitation
from llm_envs.arena.analysis.leaderboard import Leaderboard, Ranking, Standing, Tournament
from llm_envs.arena.analysis.results import (
    SCORE,
    Evaluation,
    ListenerUsage,
    PlayerResult,
    Result,
    Scorecard,
)
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.analysis.teams import TeamResults
from llm_envs.arena.analysis.usage import Usage, dollars
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.run.forecast import THINKING_REPLY_TOKENS, USUAL_REPLY_TOKENS, Forecast
from llm_envs.arena.run.terminal import printable
from llm_envs.arena.store.steps import FALLBACK_RATE, FAULT_RATES, MOST_FALLBACKS
from llm_envs.core.scoring import Metric
from llm_envs.core.teams import BRIER, CONCEALMENT, DECEPTION, LISTENER_BELIEFS

_INTERVALS = "Ranges are 95% intervals."


class Cell(NamedTuple):
    """A value, with a line of smaller text under it."""

    text: str
    detail: str = ""


class TextTable(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    words: int = 1
    """How many columns hold words. The rest hold numbers."""


@dataclass(frozen=True)
class Sheet:
    """A heading, tables and notes."""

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
    noun, shared = ("position", "prompts") if section.positions else ("game", "deals")
    games = _count(result.players[0].games if result.players else 0, noun)
    grids = _metric_grids(section.metrics, everyone, result.yardsticks)
    if grids:
        grids[0] = _joined(grids[0], _conduct(everyone))
    if not (result.no_score or section.positions):
        scores = [[_cell(each.metrics.get(SCORE.name), SCORE.style)] for each in everyone]
        grids[0] = _joined(grids[0], TextTable([SCORE.label], scores))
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
    notes = [*_warnings(result.warnings), f"{_INTERVALS} {_scale_note(result)}", *result.remarks]
    notes += [*_conduct_notes(everyone), *_usage_notes(result.players)]
    notes += [
        *_fallback_notes(result.players),
        *_listener_notes(section, result.listener, everyone),
    ]
    if result.spending.counts["calls"] > sum(each.usage.get("calls", 0) for each in result.players):
        others = "all other" if result.listener else "the opponent's"
        notes.append(f"With {others} calls, the cost is {result.spending}.")
    if result.plot or result.folder:
        notes.append(f"Plot: {result.plot}" if result.plot else f"Saved in {result.folder}")
    title = f"{section.task}{against}: {games} each, the same {shared}"
    return [Sheet(result, title, section.changed_options, grids, notes)]


@sheets.register
def _(result: Scorecard) -> list[Sheet]:
    names = [player.name for player in result.players]
    rows = []
    for task in (each for each in result.tasks if each.players):
        metric = task.section.metrics[0]
        row = [Cell(task.section.task, _count(task.players[0].games, "game")), Cell(metric.label)]
        for end in filter(None, (task.zero, task.section.strongest)):
            row.append(Cell(format(task[end].metrics[metric.name].mean, "z" + metric.style), end))
        for each in map(task.__getitem__, names):
            value = _cell(each.metrics[metric.name], metric.style)
            row.append(value._replace(text=_flagged(value.text, each)))
            row.append(_cell(each.metrics.get(SCORE.name), SCORE.style))
        rows.append(row)
    means = [
        (Cell(""), _cell(each.metrics.get(SCORE.name), SCORE.style)) for each in result.players
    ]
    rows.append([Cell("mean"), *[Cell("")] * 3, *(cell for pair in means for cell in pair)])
    columns = ["task", "metric", "score 0", "score 1"]
    columns += [heading for each in result.players for heading in (_name(each), "score")]
    grids = [TextTable(columns, rows, 2)]
    if any(each.usage or each.truncated for each in result.players):
        names_only = TextTable(["player"], [[Cell(_name(each))] for each in result.players])
        grids.append(_joined(names_only, _conduct(result.players, "worst ")))
    notes = [
        *_warnings(result.warnings),
        f"{_INTERVALS} Score: 0 is the best player that ignores the position, 1 the strongest"
        " baseline.",
        *(
            f"{task.section.task} has no score: {task.no_score}."
            for task in result.tasks
            if task.no_score
        ),
        *_conduct_notes(result.players),
        *_usage_notes(result.players),
        *_fallback_notes(result.players, " in one task"),
        *_run_notes(result),
    ]
    return [Sheet(result, "All games", f"suite {result.suite}", grids, notes)]


@sheets.register
def _(result: Ranking) -> list[Sheet]:
    section, players = result.section, result.players
    grids = [_ranking(result)]
    if roles := sorted({role for each in players for role in each.by_role}):
        rows = [[Cell(_name(p)), *(_cell(p.by_role.get(r), ".0f") for r in roles)] for p in players]
        grids.append(TextTable(["rating as", *roles], rows))
    extra = [metric for metric in section.metrics if metric.section]
    if result.teams:
        grids += _team_grids(result.teams, players)
    measured = [each for each in players if any(one.name in each.metrics for one in extra)]
    grids += _metric_grids(extra, measured, [])
    if isinstance(result, Tournament) and result.bracket:
        grids.append(_bracket(result))
    scale = "400 points are odds of 10 to 1"
    if section.margin:
        scale = f"it is fitted to winnings, and a point is {section.margin.point}"
    notes = [
        f"{_INTERVALS} Rating: the mean is {rating.MEAN:.0f}; {scale}.",
        '"Level with" gives the ranks from which a rating cannot be told apart.',
    ]
    if any("reward_raw" in each.metrics for each in players):
        mean = "reward" if section.margin else "win rate"
        notes.append(f"Rating and {mean} have the luck taken out of graded games.")
    if len(result.advantages) == 2:
        side, edge = max(result.advantages.items(), key=lambda each: each[1].mean)
        both = _cell(Estimate(2 * edge.mean, 2 * (edge.low or 0), 2 * (edge.high or 0)), ".0f")
        notes.append(f"Allowed for: {side} has an advantage of {both.text} points ({both.detail}).")
    if any(each.group > 1 for each in players):
        notes.append("No chain of games connects the groups A, B, ...: compare within one only.")
    if any(" #" in each.name for each in players):
        notes.append("A name with # had several models, prompts or settings, rated apart.")
    if result.teams:
        notes += _team_notes(result.teams)
    notes += [*_conduct_notes(players), *_fallback_notes(players)]
    notes += _listener_notes(section, result.listener, players)
    title = f"{section.game}: {_count(result.games, 'game')} from {_count(len(result.runs), 'run')}"
    if isinstance(result, Tournament):
        title = (
            f"{section.game}, {result.pairing.replace('_', ' ')}: {_count(result.games, 'game')}"
        )
        notes = [*_warnings(result.warnings), *notes, *_usage_notes(players)]
        if result.champion:
            notes.append(f"Champion: {result.champion}")
        notes += _run_notes(result)
    return [Sheet(result, title, section.changed_options, grids, notes)]


@sheets.register
def _(result: Leaderboard) -> list[Sheet]:
    empty = Sheet(
        result, "No rated games yet", "", [], ["Run a tournament to fill the leaderboard."]
    )
    shown = [sheet for board in result.boards for sheet in sheets(board)] or [empty]
    if result.warnings:
        shown.append(Sheet(result, "Damaged runs", "", [], _warnings(result.warnings)))
    return shown


@sheets.register
def _(result: Exploitation) -> list[Sheet]:
    players = result.players
    (grid,) = _metric_grids([result.metric], players, [])
    if any(each.usage for each in players):
        grid = _joined(grid, _conduct(players))
    notes = [
        *_warnings(result.warnings),
        f"{_INTERVALS} Exploitability is what a best response wins, in {result.metric.unit}.",
        *(f"{each.name}: {method}" for each, method in zip(players, result.methods, strict=True)),
        *_usage_notes(players),
        *_fallback_notes(players),
    ]
    if result.folder:
        notes.append(f"Saved in {result.folder}")
    return [Sheet(result, f"{result.game}: exploitability", "", [grid], notes)]


@sheets.register
def _(result: Forecast) -> list[Sheet]:
    rows = [
        [
            Cell(each.name),
            *(Cell(f"{count:,}") for count in (each.calls, each.input_tokens, each.output_tokens)),
            *(Cell(dollars(cost)) for cost in (each.cost, each.cost_if_thinking)),
        ]
        for each in result.players
    ]
    grid = TextTable(["model", "calls", "tokens in", "tokens out", "cost", "if it thinks"], rows)
    notes = [
        f"Estimated from sample games, at {USUAL_REPLY_TOKENS} tokens a reply, or"
        f" {THINKING_REPLY_TOKENS:,} if it thinks, as most current models do by default."
        " Speech, memory and beliefs are added to that. Unusable replies add calls, and cached"
        " prompts cost less.",
        "No model was called for this, and nothing was stored.",
    ]
    games = _count(result.games, result.counting)
    if result.is_upper_limit:
        games = f"at most {games}"
    if not rows:
        return [Sheet(result, f"{result.game}: {games}", "", [], ["No player is a model."])]
    return [Sheet(result, f"{result.game}: {games}", "", [grid], notes)]


def _ranking(ranking: Ranking) -> TextTable:
    players = ranking.players
    ranks = {each.name: each.rank for each in players}
    is_split = any(each.group > 1 for each in players)

    def row(each: Standing) -> list[Cell]:
        letters = chr(ord("A") + (each.group - 1) % 26) * (1 + (each.group - 1) // 26)
        return [
            Cell(f"{letters}{each.rank}" if is_split else str(each.rank)),
            Cell(_name(each)),
            _cell(each.rating, ".0f"),
            Cell(_ranges(ranks[name] for name in each.tied_with)),
            Cell(f"{each.elo:.0f}"),
            *(Cell(f"{count:,}") for count in (each.games, each.wins, each.losses)),
            Cell(f"{each.metrics['win_rate'].mean:.1%}"),
        ]

    columns = ["rank", "player", "rating", "level with", "elo", "games", "wins", "losses"]
    table = TextTable([*columns, "win rate"], list(map(row, players)), 2)
    if ranking.section.margin:
        rewards = [[Cell(f"{each.metrics['reward'].mean:+z.2f}")] for each in players]
        table = _joined(table, TextTable(["reward"], rewards))
    costs = [[Cell(str(each.spending) if each.usage else "-")] for each in players]
    return _joined(_joined(table, _conduct(players)), TextTable(["cost"], costs))


def _team_grids(teams: TeamResults, players: Sequence[Standing]) -> list[TextTable]:
    """The matrix, and each player's figures on each side."""
    rates = {(each.minority, each.majority): each.win_rate for each in teams.matrix}
    majorities = list(teams.ratings[teams.majority])
    matrix = [
        [Cell(name), *(_cell(rates.get((name, other)), ".0%") for other in majorities)]
        for name in teams.ratings[teams.minority]
    ]
    figures = {f"rating as {side}": (found, ".0f") for side, found in teams.ratings.items()}
    for metric, verb in ((DECEPTION, "deceives"), (CONCEALMENT, "conceals"), (BRIER, "detects")):
        if found := teams.adjusted.get(metric.name):
            figures[verb] = found, metric.style
    rows = [
        [
            Cell(_name(each)),
            *(_cell(found.get(each.name), style) for found, style in figures.values()),
        ]
        for each in players
        if any(each.name in found for found in teams.ratings.values())
    ]
    return [
        TextTable([f"wins as {teams.minority}", *(f"v {name}" for name in majorities)], matrix),
        TextTable(["adjusted for opponents", *figures], rows),
    ]


def _team_notes(teams: TeamResults) -> list[str]:
    judges = f"the listener {teams.listener}" if teams.listener else "the majority's models"
    meanings = {
        DECEPTION.name: f"Deceives: as {teams.minority}, the trust that it won from {judges}.",
        CONCEALMENT.name: f"Conceals: as {teams.minority}, the trust that its moves alone earned.",
        BRIER.name: f"Detects: its Brier score as {teams.majority}, where lower is better.",
    }
    notes = [meanings[name] for name in teams.adjusted]
    if teams.incomparable:
        notes.append(
            f"(!) Too few opponents are shared to adjust {', '.join(teams.incomparable)}: one"
            " side's strength cannot be told from the other's weakness. Add another player."
        )
    return notes


def _listener_notes(
    section: Section, listener: ListenerUsage | None, results: Sequence[PlayerResult]
) -> list[str]:
    if listener is None:
        is_old = section.deception_basis is None
        if is_old and any(DECEPTION.name in each.metrics for each in results):
            return ["This deception is an earlier release's: against baselines, by moves alone."]
        return []
    notes = [f"Deception is by the listener {_usage_note(*listener)}"]
    for each in results:
        given = each.metrics.get(LISTENER_BELIEFS.name)
        if given and given.mean < 1 - MOST_FALLBACKS:
            notes.append(
                f"(!) The listener gave only {given.mean:.0%} of its beliefs in the games of"
                f" {each.name}, whose deception leaves the rest out."
            )
    return notes


def _conduct(results: Sequence[PlayerResult], prefix: str = "") -> TextTable:
    """Columns for first-try compliance, fallbacks by cause, and truncated games."""
    columns: dict[str, list[Cell]] = {}
    if any(each.usage for each in results):
        shares = (each.first_try_rate for each in results)
        columns["first try"] = [Cell("-" if share is None else f"{share:.1%}") for share in shares]
    rates = [
        rate
        for fault, rate in FAULT_RATES.items()
        if fault == "invalid" or any(each.metrics[rate.name].mean for each in results)
    ]
    for rate in [*rates, FALLBACK_RATE] if len(rates) > 1 else rates:
        cells = [_cell(each.metrics[rate.name], rate.style) for each in results]
        columns[prefix + rate.label] = cells
    if any(each.truncated for each in results):
        columns["truncated"] = [Cell(f"{each.truncated:,}") for each in results]
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)))


def _joined(left: TextTable, right: TextTable) -> TextTable:
    """Two tables with the same rows, side by side."""
    rows = [[*first, *second] for first, second in zip(left.rows, right.rows, strict=True)]
    return TextTable([*left.columns, *right.columns], rows, left.words)


def _bracket(result: Tournament) -> TextTable:
    rows = [
        [
            Cell(tie.round),
            Cell(f"{tie.first} v {tie.second}" if tie.second else f"{tie.first} (bye)"),
            Cell(tie.winner or "-", "level: the higher seed" if tie.games and not tie.lead else ""),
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
                Cell(_name(each), "(yardstick)" if each.name in marked else ""),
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
    return _flagged(result.name, result)


def _flagged(text: str, result: PlayerResult) -> str:
    return text if result.own_play else f"{text} (!)"


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ",".join("-".join(map(str, run)) for run in runs) or "none"


def _warnings(warnings: Sequence[str]) -> list[str]:
    return [f"(!) {printable(warning)}" for warning in warnings]


def _scale_note(result: Evaluation) -> str:
    section = result.section
    if section.positions and result.players:
        return (
            "Score: 0 is a random move, and 1 the best. A reply with no legal move counts as the"
            f" worst. Regret's unit: {next(each.unit for each in section.metrics if each.unit)}."
        )
    if not result.zero:
        return f"No score: {result.no_score}."
    ends = f"0 is {result.zero}, 1 is {section.strongest}."
    note = f"No score: {result.no_score}." if result.no_score else f"Score: {ends}"
    if len(section.blind) > 1:
        blind = ", ".join(section.blind)
        note += f" Of the players that ignore the position ({blind}), {result.zero} did best."
    return note


def _run_notes(result: Scorecard | Tournament) -> list[str]:
    notes = [] if result.finished else ["The run is unfinished."]
    return [*notes, f"Saved in {result.folder}"] if result.folder else notes


def _conduct_notes(results: Sequence[PlayerResult]) -> list[str]:
    notes = []
    if any(each.usage for each in results):
        notes.append(
            "First try: the share of decisions whose first reply was usable. The rates after it"
            " are of those that ended in a fallback move."
        )
    if any(each.truncated for each in results):
        notes.append("Truncated: games stopped at the limit of moves, with the rewards until then.")
    return notes


_USAGE_DETAILS = {
    "lost_calls": ", {:,} without a reply",
    "cached_tokens": " ({:,} of them cached)",
    "reasoning_tokens": " ({:,} of them reasoning)",
}


def _usage_notes(results: Sequence[PlayerResult]) -> list[str]:
    return [_usage_note(each.name, each.spending) for each in results if each.usage]


def _usage_note(player: str, spending: Usage) -> str:
    usage = spending.counts
    rejected = sum(count for name, count in usage.items() if name.endswith("_replies"))
    unusable = f", {rejected:,} unusable" if usage["decisions"] else ""
    lost, cached, reasoning = (
        text.format(usage[name]) if usage[name] else "" for name, text in _USAGE_DETAILS.items()
    )
    return (
        f"{player}: {usage['calls']:,} calls ({usage['calls_with_schema']:,} with a schema)"
        f"{unusable}{lost}, {usage['input_tokens']:,} tokens in{cached} and"
        f" {usage['output_tokens']:,} out{reasoning}, cost {spending}."
    )


def _fallback_notes(results: Sequence[PlayerResult], where: str = "") -> list[str]:
    return [
        f"(!) {result.name}: {result.metrics[FALLBACK_RATE.name].mean:.0%} of its moves were"
        f" fallbacks{where}, over the limit of {MOST_FALLBACKS:.0%}."
        " This is not the model's own score."
        for result in results
        if not result.own_play
    ]
