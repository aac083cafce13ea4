"""A result as CSV, with its numbers unrounded."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

from llm_envs.arena.analysis.comparisons import Comparison
from llm_envs.arena.analysis.exploitability import Exploitation
from llm_envs.arena.analysis.rankings import RATING, Leaderboard, Ranking
from llm_envs.arena.analysis.results import (
    Evaluation,
    Origin,
    PlayerResult,
    Scorecard,
    StoredResult,
)
from llm_envs.arena.reports.exporting import FORMULA
from llm_envs.arena.reports.sheets.provenance import PlayerRecord, player_records

Row: TypeAlias = dict[str, Any]

_PROVENANCE = "run release seed rules settings served_models prompt_digest version"
_RANKING = (
    "game options group rank player rating rating_low rating_high elo games wins losses"
    " win_rate invalid_rate cost own_play tied_with first_try_rate fallback_rate truncated"
    f" seats deals metric mean low high {_PROVENANCE}"
)
_MEASURES = (
    "task player metric mean low high game options against yardstick games deals cost own_play"
    f" {_PROVENANCE}"
)
_DIFFERENCES = "first second metric mean low high p_value told_apart is_same"
HEADERS = [",".join(each.split()) for each in (_RANKING, _MEASURES, _DIFFERENCES)]
"""The first lines that `as_csv` writes."""


def escape_formula(cell: object) -> object:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell


def as_csv(result: StoredResult) -> str:
    """A row for each ranked player, for each compared pair, or for each task, player and metric."""
    if isinstance(result, Leaderboard | Ranking):
        boards = result.boards if isinstance(result, Leaderboard) else [result]
        columns, rows = _RANKING, [row for board in boards for row in _standings(board)]
    elif isinstance(result, Comparison):
        columns, rows = _DIFFERENCES, [each.as_dict(result.metric) for each in result.differences]
    else:
        columns, rows = _MEASURES, list(_measures(result))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns.split(), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: escape_formula(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue().rstrip("\n")


def _standings(board: Ranking) -> Iterator[Row]:
    own = "group rank elo games wins losses cost own_play first_try_rate truncated seats deals"
    for each in board.players:
        row = {"game": board.section.game, "options": board.section.changed_options}
        ranked = each.metrics[board.metric.name]
        rated = {"rating": ranked.mean, "rating_low": ranked.low, "rating_high": ranked.high}
        rates = each.metrics.keys() & {"win_rate", "invalid_rate", "fallback_rate"}
        yield {
            **row,
            **{name: getattr(each, name) for name in own.split()},
            **{name: each.metrics[name].mean for name in rates},
            **(rated if board.metric == RATING else {}),
            **asdict(ranked),
            **_provenance(each.name, board.origins),
            "player": each.name,
            "metric": board.metric.name,
            "tied_with": "; ".join(each.tied_with),
        }


def _measures(result: StoredResult) -> Iterator[Row]:
    if isinstance(result, Scorecard):
        for each in result.ranked:
            yield from _of_player(each, result.origins, {"task": "all tasks", "yardstick": False})
        for evaluation in result.tasks:
            yield from _measures(evaluation)
    elif isinstance(result, Exploitation):
        for each in result.players:
            yield from _of_player(each, result.origins, {"task": result.game, "game": result.game})
    elif isinstance(result, Evaluation):
        section = result.section
        task = {"task": section.task, "game": section.game, "options": section.changed_options}
        for each in (*result.ranked, *result.yardsticks):
            is_yardstick = each.name not in section.players
            deals = each.games // section.seats
            more = {"against": section.against, "deals": deals, "yardstick": is_yardstick}
            yield from _of_player(each, result.origins, task | more)


def _of_player(result: PlayerResult, origins: Sequence[Origin], task: Row) -> Iterator[Row]:
    row = {"player": result.name, "games": result.games, "cost": result.cost}
    row |= task | {"own_play": result.own_play} | _provenance(result.name, origins)
    for name, estimate in result.metrics.items():
        yield row | {"metric": name} | asdict(estimate)


def _provenance(label: str, origins: Sequence[Origin]) -> Row:
    """Of the player so labelled. Where its runs or tasks differ, a cell lists their values."""
    runs = list(dict.fromkeys(each.plan.run for each in origins))
    found: list[tuple[Any, ...]] = []
    for origin in origins:
        plan = origin.plan
        for record in player_records(origin):
            if _is_labelled(record, runs.index(plan.run), label):
                found.append((plan.run, plan.release, plan.seed, origin.section.rules, *record[1:]))
    return {
        name: "; ".join(dict.fromkeys(str(value) for value in values if value != ""))
        for name, values in zip(_PROVENANCE.split(), zip(*found, strict=True), strict=False)
    }


def _is_labelled(record: PlayerRecord, place: int, label: str) -> bool:
    """Namesakes have their version on a board, and their run's number in a joined table."""
    name = record.player
    return label in (name, f"{name} #{record.version}", f"{name} #{place + 1}")
