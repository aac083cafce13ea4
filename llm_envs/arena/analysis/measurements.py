"""An evaluation's stored measures, as arrays by player, deal and seat."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from llm_envs.arena.analysis.statistics import Estimate, estimate, largest_stake
from llm_envs.arena.plan.schedules import games_per_deal
from llm_envs.arena.store.database import literal
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.core.scoring import Metric
from llm_envs.core.types import Array

ALL_DEALS = 2**31
_METRICS_PER_QUERY = 4
_VOLUNTEERED = "vpip"
"""The metric that counts the hands in which a player chose to put chips in."""
_JUDGED = '[m."values" FOR m IN measures IF m.seat = subject][1]'


@dataclass(frozen=True)
class Sums:
    """One player's totals and counts of one metric, by deal and seat."""

    metric: Metric
    totals: Array
    counts: Array
    simulated: bool = False
    """Whether they come from play-outs that knew every player."""
    staked: float = 1.0
    """The share of its stack that the player may put at risk: all, unless it never chose to."""

    def estimate(self) -> Estimate | None:
        metric, totals, counts = self.metric, self.totals, self.counts
        if not metric.by_game:
            totals, counts = totals.sum(axis=1), counts.sum(axis=1)
        bounds = metric.low, metric.high
        return estimate(totals.ravel(), counts.ravel(), *bounds, self.simulated, self.staked)

    def by_deal(self) -> Array:
        """Each deal's share in the pooled mean, which is the mean of these."""
        totals, counts = self.totals.sum(axis=1), self.counts.sum(axis=1)
        shares: Array = (
            totals - totals.sum() / counts.sum() * (counts - counts.mean())
        ) / counts.mean()
        return shares


class Scope(NamedTuple):
    """Some of a section's players, on the deals among the first `deals` that all have completed."""

    players: Sequence[str]
    deals: int
    without: Collection[int] = ()


def deals_to_count(folder: RunFolder, index: int) -> dict[str, int]:
    """For each player of a section, how many of the first deals its results may draw on.

    An unfinished run stops at the first that lacks a game, since short games finish first. A player
    that joined later may be behind, and does not hold the others back.
    """
    plan, section = folder.plan, folder.plan.sections[index]
    if folder.state.status == "finished":
        return dict.fromkeys(section.versions, ALL_DEALS)

    def completed(players: Sequence[str]) -> int:
        games, size = _games_of(folder, index, players)
        query = f"""
            SELECT count(*) AS deals FROM (
                SELECT deal, row_number() OVER (ORDER BY deal) - 1 AS place {games}
                GROUP BY deal HAVING count(DISTINCT number) = {size}
            ) WHERE deal = place"""
        return int(Store(folder.path).columns(query)["deals"][0])

    joined = {name for each in plan.extensions for name in each.players}
    joined -= {*section.blind, section.strongest}
    deals = completed([name for name in section.evaluated if name not in joined])
    return {
        name: min(completed([name]), deals) if name in joined else deals
        for name in section.versions
    }


def scope_at(folder: RunFolder, index: int, reached: Mapping[str, int], deals: int) -> Scope:
    """The first `deals`, and the players who have `reached` so many."""
    evaluated = folder.plan.sections[index].evaluated
    return Scope([name for name in evaluated if reached[name] >= deals], deals)


def read_sums(
    folder: RunFolder, index: int, metrics: Sequence[Metric], scope: Scope
) -> Iterator[dict[str, Sums]]:
    """Each metric's sums by player."""
    section = folder.plan.sections[index]
    first, shape = section.metrics[0], (-1, len(scope.players), section.seats)
    names = ", ".join(map(literal, scope.players))
    for start in range(0, len(metrics), _METRICS_PER_QUERY):
        some = metrics[start : start + _METRICS_PER_QUERY]
        columns = ", ".join(
            f"coalesce(judged[{literal(metric.name)}][{part}], 0) AS m{number}_{part}"
            for number, metric in enumerate(some)
            for part in (1, 2)
        )
        query = f"""
            SELECT deal, player, subject, reward, {columns},
                coalesce(judged['{_VOLUNTEERED}'][1], 1) AS volunteered FROM (
                SELECT deal, list_position([{names}], players[subject + 1]) AS player, subject,
                    rewards[subject + 1] AS reward, {_JUDGED} AS judged
                {_games_of_whole_deals(folder, index, scope)})"""
        found = Store(folder.path).columns(query)
        order = np.lexsort([found["subject"], found["player"], found["deal"]])
        rewards, volunteered = (found[n][order].reshape(shape) for n in ("reward", "volunteered"))
        for number, metric in enumerate(some):
            totals, counts = (found[f"m{number}_{part}"][order].reshape(shape) for part in (1, 2))
            simulated = section.simulated_tables if metric.name == first.name else ()
            is_winnings = metric.name in (first.name, first.raw.name) and rewards.size > 0
            sums = {}
            for place, name in enumerate(scope.players):
                staked = 1.0
                if section.margin and is_winnings and not volunteered[:, place].any():
                    staked = largest_stake(rewards[:, place], section.seats, section.margin.stake)
                own = totals[:, place], counts[:, place]
                sums[name] = Sums(metric, *own, name in simulated, staked)
            yield sums


class GameCount(NamedTuple):
    """One player's games in a section."""

    counted: int
    truncated: int
    stored: int
    """Those of deals that do not count included."""


def count_games(folder: RunFolder, index: int, scope: Scope) -> dict[str, GameCount]:
    """For each player, if any of the deals is whole."""
    query = f"""
        SELECT player, counted, truncated, stored FROM (
            SELECT players[subject + 1] AS player, count(*) AS counted,
                count(*) FILTER (truncated) AS truncated
            {_games_of_whole_deals(folder, index, scope)} GROUP BY ALL
        ) JOIN (
            SELECT players[subject + 1] AS player, count(*) AS stored
            FROM stored_games WHERE section = {index} GROUP BY ALL
        ) USING (player)"""
    rows = Store(folder.path).read(lambda db: db.execute(query).fetchall(), views=False)
    return {name: GameCount(*counts) for name, *counts in rows}


def whole_deals(folder: RunFolder, index: int, reached: Mapping[str, int]) -> dict[int, int]:
    """The deals on which a section's results rest: each one's number, and its seed."""
    furthest = scope_at(folder, index, reached, max(reached.values()))
    games = _games_of_whole_deals(folder, index, furthest)
    found = Store(folder.path).columns(f"SELECT DISTINCT deal, seed {games}")
    return dict(zip(found["deal"].tolist(), found["seed"].tolist(), strict=True))


def is_lower_better(folder: RunFolder, index: int) -> bool:
    """The direction of the first metric: as declared, or else the one that goes with reward."""
    metric = folder.plan.sections[index].metrics[0]
    if metric.lower_is_better is not None:
        return metric.lower_is_better
    query = f"""
        SELECT coalesce(covar_pop(({_JUDGED})[{literal(metric.name)}][1], rewards[subject + 1]), 0)
            AS covariance
        FROM stored_games WHERE section = {index} AND counted"""
    return bool(Store(folder.path).columns(query)["covariance"][0] < 0)


def _games_of(folder: RunFolder, index: int, players: Sequence[str]) -> tuple[str, int]:
    """SQL for the games that measure these players, and how many of them a deal has."""
    section, games = folder.plan.sections[index], f"FROM stored_games WHERE section = {index}"
    if len(players) == len(section.evaluated):
        return games, games_per_deal(folder.plan, section)
    names = ", ".join(map(literal, players))
    return f"{games} AND players[subject + 1] IN ({names})", len(players) * section.seats


def _games_of_whole_deals(folder: RunFolder, index: int, scope: Scope) -> str:
    games, size = _games_of(folder, index, scope.players)
    return f"""
        {games} AND deal IN (
            SELECT deal {games}
                AND deal < {scope.deals} AND deal NOT IN {[-1, *scope.without]} AND counted
            GROUP BY deal HAVING count(*) = {size} AND count(DISTINCT number) = {size})"""
