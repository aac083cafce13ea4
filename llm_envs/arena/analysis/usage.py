"""The calls, tokens and money that players used."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import duckdb

from llm_envs.arena.store.database import as_dicts

_CALLS = """
    SELECT run, section, player, count(*) AS calls,
        list(DISTINCT model) FILTER (model != '') AS served,
        count(*) FILTER (constrained) AS calls_with_schema,
        count(*) FILTER (ending = 'lost') AS lost_calls,
        coalesce(sum(reasoning_tokens), 0) AS reasoning_tokens,
        coalesce(sum(cached_tokens), 0) AS cached_tokens,
        count(*) - count(cost) AS unpriced_calls, coalesce(sum(input_tokens), 0) AS input_tokens,
        coalesce(sum(output_tokens), 0) AS output_tokens, sum(cost::DECIMAL(24, 12))::DOUBLE AS cost
    FROM stored_calls GROUP BY ALL"""
_DECISIONS = """
    WITH decisions AS (
        SELECT run, section, players[step.seat + 1] AS player, step.rejections
        FROM (SELECT run, section, players, unnest(steps) AS step FROM stored_games WHERE counted)
        WHERE step.decision IS NOT NULL
    )
    SELECT run, section, player, name, count(*) FROM (
        SELECT run, section, player, unnest(
            ['decisions', if(rejections[1].fault IS NULL, 'first_tries', NULL)]
            || [r.fault || '_replies' FOR r IN rejections]
        ) AS name FROM decisions
    ) WHERE name IS NOT NULL GROUP BY ALL"""


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"


@dataclass(frozen=True)
class Usage:
    """Counts of calls, tokens, decisions and rejected replies, and what the calls cost."""

    counts: Counter[str]
    known_cost: float = 0.0
    served: frozenset[str] = frozenset()
    """The models that answered, as the provider named them."""

    @property
    def cost(self) -> float | None:
        """In US dollars, or None if any call's is unknown."""
        return None if self.counts["unpriced_calls"] else self.known_cost

    def __str__(self) -> str:
        if self.cost is None and self.known_cost:
            return f"at least {dollars(self.known_cost)}"
        return dollars(self.cost)


def total(usages: Iterable[Usage]) -> Usage:
    counts: Counter[str] = Counter()
    cost, served = 0.0, frozenset[str]()
    for usage in usages:
        counts.update(usage.counts)
        cost += usage.known_cost
        served |= usage.served
    return Usage(counts, cost, served)


def read_usage(connection: duckdb.DuckDBPyConnection) -> dict[tuple[Any, ...], Usage]:
    """The usage of each run, section and player. Calls in unfinished games count too."""
    found = {}
    for row in as_dicts(connection.execute(_CALLS)):
        key, cost = (row.pop("run"), row.pop("section"), row.pop("player")), row.pop("cost")
        served = frozenset(row.pop("served") or ())
        found[key] = Usage(Counter(row), cost or 0.0, served)
    if found:
        for run, section, player, name, count in connection.execute(_DECISIONS).fetchall():
            if usage := found.get((run, section, player)):
                usage.counts[name] = count
    return found
