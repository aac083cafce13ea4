"""An evaluation's stored measures, as arrays by player, deal and seat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.arena.plan.schedules import games_per_deal
from llm_envs.arena.store.folder import RunFolder, literal
from llm_envs.arena.store.reader import Store
from llm_envs.core.scoring import Metric
from llm_envs.core.types import Array

_METRICS_PER_QUERY = 4


@dataclass(frozen=True)
class Sums:
    """One player's totals and counts of one metric, by deal and seat."""

    metric: Metric
    totals: Array
    counts: Array

    def estimate(self) -> Estimate | None:
        metric = self.metric
        if metric.by_game:
            return estimate(self.totals.ravel(), self.counts.ravel(), metric.low, metric.high)
        return estimate(self.totals.sum(axis=1), self.counts.sum(axis=1), metric.low, metric.high)

    def by_deal(self) -> Array:
        """Each deal's share in the pooled mean, which is the mean of these."""
        totals, counts = self.totals.sum(axis=1), self.counts.sum(axis=1)
        shares: Array = (
            totals - totals.sum() / counts.sum() * (counts - counts.mean())
        ) / counts.mean()
        return shares


def complete_deals(folder: RunFolder, index: int) -> int:
    """Up to the first that lacks a game: after it, short games would count more than long ones."""
    section = folder.plan.sections[index]
    query = f"""
        SELECT count(*) AS deals FROM (
            SELECT deal, row_number() OVER (ORDER BY deal) - 1 AS place FROM stored_games
            WHERE section = {index} GROUP BY deal
            HAVING count(*) = {games_per_deal(folder.plan, section)}
        ) WHERE deal = place"""
    return int(Store(folder.path).columns(query)["deals"][0])


def read_sums(
    folder: RunFolder, index: int, metrics: Sequence[Metric], deals: int
) -> Iterator[dict[str, Sums]]:
    """For each metric, by player. The stored order of the games makes no difference."""
    section = folder.plan.sections[index]
    shape = deals, len(section.evaluated), section.seats
    for start in range(0, len(metrics), _METRICS_PER_QUERY):
        some = metrics[start : start + _METRICS_PER_QUERY]
        columns = ", ".join(
            f"coalesce(judged[{literal(metric.name)}][{part}], 0) AS m{number}_{part}"
            for number, metric in enumerate(some)
            for part in (1, 2)
        )
        query = f"""
            SELECT number, {columns} FROM (
                SELECT number, [m."values" FOR m IN measures IF m.seat = subject][1] AS judged
                FROM stored_games WHERE section = {index} AND deal < {deals})"""
        found = Store(folder.path).columns(query)
        order = np.argsort(found["number"])
        for number, metric in enumerate(some):
            totals, counts = (found[f"m{number}_{part}"][order].reshape(shape) for part in (1, 2))
            yield {
                name: Sums(metric, totals[:, place], counts[:, place])
                for place, name in enumerate(section.evaluated)
            }
