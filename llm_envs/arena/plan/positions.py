"""Planning an evaluation on graded positions: each player answers each of them once."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from llm_envs.arena.plan.evaluations import baseline_player, evaluation_scoring
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.planning import (
    Prepared,
    by_name,
    digest,
    make_section,
    prepare,
)
from llm_envs.arena.plan.players import ModelDefaults, Player, Players, check_prices, read_players
from llm_envs.arena.plan.tasks import position_count
from llm_envs.core.errors import UsageError
from llm_envs.core.scoring import REGRET, Metric, Scoring
from llm_envs.core.seeds import checked_seed
from llm_envs.positions.blocks import checked_count
from llm_envs.positions.position import Position, grader_of
from llm_envs.positions.splits import Split, chosen_split

SCORE, BEST_MOVE = "score", "best_move_rate"
_REPEATS = "the rest are repeats."


def score_name(group: str, member: str) -> str:
    """The metric for one kind or role, such as "score/kind/vote"."""
    return f"{SCORE}/{group}/{member}"


def plan_positions(
    game: str,
    players: Players,
    count: int,
    seed: int,
    options: Mapping[str, Any] | None,
    defaults: ModelDefaults,
    split: str | None = None,
) -> Prepared:
    scoring = evaluation_scoring(game, options or {})
    entered = read_players(players, defaults)
    check_prices(entered, defaults)
    count = position_count(scoring, count)
    section, everyone = position_section(
        game, scoring, entered, count, seed, chosen_split(scoring, split)
    )
    return prepare("eval", [(section, scoring)], by_name(everyone), seed, True, defaults)


def plan_given_positions(
    game: str,
    scoring: Scoring,
    entered: Sequence[Player],
    positions: Sequence[Position],
    seed: int,
    **fields: Any,
) -> Prepared:
    """A run that asks these positions, and not a seed's. One may come several times."""
    section, everyone = position_section(game, scoring, entered, len(positions), seed, "all")
    section = section.model_copy(update={"positions": positions_digest(positions)})
    prepared = prepare("eval", [(section, scoring)], by_name(everyone), seed, True, **fields)
    return replace(prepared, positions={0: positions})


def refuse_game_settings(
    against: object, games: int | None, precision: float | None, grade: bool, listener: object
) -> None:
    given = {
        "--against": against,
        "--games": games,
        "--precision": precision,
        "--listener": listener,
    }
    flags = [flag for flag, value in given.items() if value is not None]
    if flags or not grade:
        flag = flags[0] if flags else "--no-grade"
        raise UsageError(f"{flag} is for whole games, so it cannot go with --positions.")


def refuse_split(split: str | None) -> None:
    if split is not None:
        raise UsageError("--split is for graded positions, so it needs --positions.")


def position_section(
    game: str, scoring: Scoring, entered: Sequence[Player], count: int, seed: int, split: Split
) -> tuple[Section, list[Player]]:
    """A section whose every deal is a position with one seat, and everybody who is in it."""
    grader, strongest = grader_of(scoring), baseline_player(scoring.strongest, entered)
    everyone, names = list(by_name([*entered, strongest]).values()), [each.name for each in entered]
    section = make_section(
        game, scoring, everyone, checked_count(count), players=names, strongest=strongest.name
    )
    fields = {
        "positions": series_digest(scoring, checked_seed(seed), split),
        "split": split,
        "metrics": _main_metrics(-math.inf, grader.worst, grader.unit),
        "seats": 1,
        "most_deals": None,
        "distribution": None,
        "margin": None,
        "remarks": [],
    }
    return section.model_copy(update=fields), everyone


def described(section: Section, positions: Sequence[Position]) -> Section:
    """The section with what only its positions show: their kinds, roles and bounds."""
    unit = next(metric.unit for metric in section.metrics if metric.name == REGRET.name)
    others = [each for each in section.remarks if not each.endswith(_REPEATS)]
    fields = {"metrics": _metrics(positions, unit), "remarks": _remarks(positions) + others}
    return section.model_copy(update=fields)


def series_digest(scoring: Scoring, seed: int, split: Split) -> str:
    """The same for any number of a seed's positions."""
    game, options = scoring.game, scoring.game.options.model_dump(mode="json")
    side = () if split == "all" else (split,)
    return digest(game.name, game.version, options, grader_of(scoring).version, seed, *side)


def positions_digest(positions: Sequence[Position]) -> str:
    return digest([position.model_dump(mode="json") for position in positions])


def _main_metrics(lowest_score: float, largest_loss: float, unit: str) -> list[Metric]:
    return [
        Metric(SCORE, "score", ".2f", lowest_score, 1, lower_is_better=False),
        Metric(BEST_MOVE, "best move", ".1%", 0, 1, lower_is_better=False),
        replace(REGRET, high=largest_loss, unit=unit),
    ]


def _metrics(positions: Sequence[Position], unit: str) -> list[Metric]:
    largest_loss = max(position.worst_mark.regret for position in positions)
    metrics = _main_metrics(_lowest_score(positions), largest_loss, unit)
    for group in ("kind", "role"):
        counts = Counter(getattr(position, group) for position in positions)
        for member, count in counts.most_common() if len(counts) > 1 else ():
            low = _lowest_score([each for each in positions if getattr(each, group) == member])
            name, label = score_name(group, member), f"{member} ({count:,})"
            metrics.append(Metric(name, label, ".2f", low, 1, f"score by {group}"))
    return metrics


def _lowest_score(positions: Sequence[Position]) -> float:
    """That of a player who always makes the worst move."""
    chance = sum(position.chance for position in positions)
    return -chance / (len(positions) - chance) if chance < len(positions) else 0.0


def _remarks(positions: Sequence[Position]) -> list[str]:
    distinct = len({position.view_digest for position in positions})
    if distinct == len(positions):
        return []
    return [f"Only {distinct:,} of the {len(positions):,} positions differ: {_REPEATS}"]
