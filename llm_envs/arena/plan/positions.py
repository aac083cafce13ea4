"""Planning an evaluation on graded positions: each player answers each of them once."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from llm_envs.arena.plan.evaluations import baseline_player
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.planning import (
    Prepared,
    by_name,
    digest,
    load_scoring,
    make_section,
    prepare,
)
from llm_envs.arena.plan.players import ModelDefaults, Player, Players, check_prices, read_players
from llm_envs.core.errors import UsageError
from llm_envs.core.registry import scoring_class
from llm_envs.core.scoring import REGRET, Metric, Scoring
from llm_envs.core.seeds import checked_seed
from llm_envs.positions.blocks import checked_count
from llm_envs.positions.position import Position, grader_of

PositionSource: TypeAlias = Callable[[Scoring, int, int], Iterable[Position]]
"""Gives a game's positions, for a count and a seed. One may come several times."""

SCORE, BEST_MOVE = "score", "best_move_rate"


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
    source: PositionSource,
) -> Prepared:
    """The positions are drawn last, since that takes longer than finding a mistake.

    A plan that is only to be forecast may have a `source` that gives fewer than `count`.
    """
    count, seed = checked_count(count), checked_seed(seed)
    scoring = load_scoring(game, {**scoring_class(game).eval_options, **(options or {})})
    entered = read_players(players, defaults)
    check_prices(entered, defaults)
    section, positions, everyone = position_section(game, scoring, entered, count, seed, source)
    prepared = prepare("eval", [(section, scoring)], everyone, seed, grade=True)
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


def position_section(
    game: str,
    scoring: Scoring,
    entered: Sequence[Player],
    count: int,
    seed: int,
    source: PositionSource,
) -> tuple[Section, list[Position], dict[str, Player]]:
    """A section whose every deal is a position, and has one seat: that of its player."""
    grader, strongest = grader_of(scoring), baseline_player(scoring.strongest, entered)
    everyone, names = by_name([*entered, strongest]), [player.name for player in entered]
    section = make_section(
        game, scoring, everyone.values(), count, players=names, strongest=strongest.name
    )
    positions = list(source(scoring, count, seed))
    fields = {
        "positions": positions_digest(positions),
        "metrics": _metrics(positions, grader.unit),
        "seats": 1,
        "most_deals": None,
        "distribution": None,
        "margin": None,
        "remarks": _remarks(positions),
    }
    return section.model_copy(update=fields), positions, everyone


def positions_digest(positions: Sequence[Position]) -> str:
    return digest([position.model_dump(mode="json") for position in positions])


def _metrics(positions: Sequence[Position], unit: str) -> list[Metric]:
    largest_loss = max(position.worst_mark.regret for position in positions)
    metrics = [
        Metric(SCORE, "score", ".2f", _lowest_score(positions), 1, lower_is_better=False),
        Metric(BEST_MOVE, "best move", ".1%", 0, 1, lower_is_better=False),
        replace(REGRET, high=largest_loss, unit=unit),
    ]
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
    return [f"Only {distinct:,} of the {len(positions):,} positions differ: the rest are repeats."]
