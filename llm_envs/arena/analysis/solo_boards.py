"""The ranking of a game with one seat, by the game's first metric."""

import math
from itertools import combinations

import numpy as np

from llm_envs.arena.analysis.differences import Gap, corrected, level_with
from llm_envs.arena.analysis.measurements import is_lower_better
from llm_envs.arena.analysis.pools import DEAL, Pool
from llm_envs.arena.analysis.rankings import Ranking, Standing
from llm_envs.arena.analysis.statistics import Estimate, interval_of_mean
from llm_envs.core.scoring import Metric
from llm_envs.core.types import Array

_GAMES = f"""
    SELECT entrant, dealt, truncated, sums[1] AS total, sums[2] AS count FROM (
        SELECT run, section, number, {DEAL} AS dealt, players[1] AS player,
            coalesce(truncated, false) AS truncated, measures[1]."values"[$metric] AS sums
        FROM pooled_games
    ) JOIN entrants USING (run, section, player)
    WHERE sums[2] > 0 ORDER BY place, number"""


def solo_board(pool: Pool) -> Ranking | None:
    metric = pool.section.metrics[0]
    found = pool.connection.execute(_GAMES, {"metric": metric.name}).fetchnumpy()
    if not len(found["entrant"]):
        return None
    deals, deal = np.unique(found["dealt"], return_inverse=True)
    entrants, measures = np.unique(found["entrant"]).tolist(), pool.measures()
    labels = dict(zip(entrants, pool.labels(entrants), strict=True))
    games = {each: found["entrant"] == each for each in entrants}
    sums = {
        each: np.stack(
            [np.bincount(deal[own], found[name][own], len(deals)) for name in ("total", "count")]
        )
        for each, own in games.items()
    }
    sign = -1 if is_lower_better(*pool.stored[-1]) else 1
    merits = {each: sign * measures[each][metric.name].mean for each in entrants}
    order = sorted(entrants, key=lambda each: -merits[each])
    gaps = {
        (labels[first], labels[second]): overlapping_gap(sums[first], sums[second], metric)
        for first, second in combinations(order, 2)
    }
    level = level_with(corrected(gaps))
    standings = [
        Standing(
            labels[each],
            int(games[each].sum()),
            measures[each],
            pool.spending(each),
            truncated=int(found["truncated"][games[each]].sum()),
            rank=1 + sum(merit > merits[each] for merit in merits.values()),
            tied_with=level[labels[each]],
            deals=int(np.count_nonzero(sums[each][1])),
            seats=int(games[each].sum()),
        )
        for each in order
    ]
    return Ranking(
        section=pool.section,
        runs=pool.runs,
        games=len(deal),
        deals=len(deals),
        players=standings,
        advantages={},
        gaps=gaps,
        origins=pool.origins,
    )


def overlapping_gap(first: Array, second: Array, metric: Metric) -> Gap:
    """The difference of two means, each from its totals and its counts by deal.

    The luck of a deal that both have played cancels, and that of any other does not.
    """
    means = [float(totals.sum() / counts.sum()) for totals, counts in (first, second)]
    # Each deal's influence on each mean.
    one, other = (
        (totals - mean * counts) / counts.sum()
        for (totals, counts), mean in zip((first, second), means, strict=True)
    )
    if np.array_equal(played := first[1] > 0, second[1] > 0):
        gaps = means[0] - means[1] + played.sum() * (one - other)[played]
        widest = metric.high - metric.low
        paired = interval_of_mean(gaps, np.ones(len(gaps)), -widest, widest)
        return Gap(paired, is_same=bool(np.allclose(gaps, 0)))
    errors = float(np.linalg.norm(one) * np.linalg.norm(other))
    correlation = float(one @ other) / errors if errors else 0.0
    own, its = (
        interval_of_mean(totals, counts, metric.low, metric.high)
        for totals, counts in (first, second)
    )
    return Gap(lambda tail: _less(own(tail), its(tail), correlation))


def _less(first: Estimate, second: Estimate, correlation: float) -> Estimate:
    """The difference of two estimates, with its interval from theirs."""
    gap = first.mean - second.mean

    def end(own: float | None, other: float | None, side: int) -> float | None:
        if own is None or other is None:
            return None
        a, b = abs(own - first.mean), abs(other - second.mean)
        return gap + side * math.sqrt(max(a**2 + b**2 - 2 * correlation * a * b, 0))

    return Estimate(gap, end(first.low, second.high, -1), end(first.high, second.low, 1))
