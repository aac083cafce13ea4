"""The stored games of one game and set of options, and who played in them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import duckdb
import numpy as np

from llm_envs.arena.analysis.measurements import deals_to_count
from llm_envs.arena.analysis.results import ListenerUsage, Origin
from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.arena.analysis.summary import NEVER, RATES, StoredSection, section_spending
from llm_envs.arena.analysis.usage import Usage, total
from llm_envs.core.teams import BY_LISTENER

DEAL = "if(len(players) = 1 AND setup IS NOT NULL, hash(setup), seed)"
"""SQL for what makes a deal: its seed or, for a puzzle from a fixed stock, its set-up."""
_NAMED_BY_RIVAL = """if(
    list_contains($by_rival, split_part(entry.key, '/', 1)),
    split_part(entry.key, '/', 1) || '/' || players[split_part(entry.key, '/', 2)::INTEGER + 1],
    entry.key)"""
_MEASURES = f"""
    SELECT entrant, metric, list(total ORDER BY dealt), list(count ORDER BY dealt) FROM (
        SELECT entrant, {_NAMED_BY_RIVAL} AS metric, dealt, fsum(entry.value[1]) AS total,
            fsum(entry.value[2]) AS count
        FROM (
            SELECT run, section, deal, {DEAL} AS dealt, players, players[judged.seat + 1] AS player,
                unnest(map_entries(judged."values")) AS entry
            FROM (SELECT *, unnest(measures) AS judged FROM stored_games WHERE counted)
        ) JOIN entrants USING (run, section, player)
        WHERE is_measured AND deal < deals
            AND (list_contains($heard, place) OR NOT list_contains($by_listener, metric))
        GROUP BY ALL
    ) WHERE count > 0 GROUP BY ALL"""


class Pool:
    """Sections that may be ranked together, oldest first. A section's place is its index here.

    An entrant is a name with one model and prompt behind it, and goes by its number. The pool
    fills the connection's table `entrants`, by which its queries choose their games.
    """

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        stored: Sequence[StoredSection],
        used: Mapping[Any, Usage],
    ) -> None:
        self.connection, self.stored, self.section = connection, stored, stored[-1].section
        self.origins = [
            Origin(each.folder.plan, each.section, section_spending(used, each)) for each in stored
        ]
        self.runs = list(dict.fromkeys(each.plan.run for each in self.origins))
        self._entrants = sorted({one for each in stored for one in each.section.versions.items()})
        self._fill_entrants()

    def labels(self, entrants: Iterable[int]) -> list[str]:
        """Their names, each with its version if two have the same."""
        found = [self._entrants[each] for each in entrants]
        namesakes = Counter(name for name, _ in found)
        return [name if namesakes[name] == 1 else f"{name} #{version}" for name, version in found]

    def spending(self, entrant: int) -> Usage:
        name, version = self._entrants[entrant]
        return total(
            each.spending[name]
            for each in self.origins
            if name in each.spending and each.section.versions.get(name) == version
        )

    def heard_alike(self, places: Collection[int]) -> tuple[list[int], ListenerUsage | None]:
        """The places, among these, whose `deception` can be pooled, and their listener.

        They are those with the latest listener or, if there is none, those like the latest.
        """
        sections = {place: self.origins[place].section for place in places}
        latest = sections[max(places, key=lambda place: (bool(sections[place].listener), place))]
        alike = [at for at in places if sections[at].deception_basis == latest.deception_basis]
        if not (name := latest.listener):
            return alike, None
        spent = total(filter(None, (self.origins[place].spending.get(name) for place in alike)))
        return alike, ListenerUsage(name, spent)

    def measures(self, heard: Sequence[int] = ()) -> defaultdict[int, dict[str, Estimate]]:
        """By entrant, the metrics of those that were measured, and everybody's fallback rates."""
        found: defaultdict[int, dict[str, Estimate]] = defaultdict(
            lambda: {rate.name: NEVER for rate in RATES}
        )
        if self.section.seats > 1 and not any(each.spending for each in self.origins):
            return found
        metrics = {metric.name: metric for metric in (*self.section.metrics, *RATES)}
        pooled = {"heard": [*heard], "by_listener": [metric.name for metric in BY_LISTENER]}
        by_rival = [metric for metric in metrics.values() if metric.by_rival]
        parts = (metric.against(name) for metric in by_rival for name, _ in self._entrants)
        metrics |= {part.name: part for part in parts}
        pooled["by_rival"] = [metric.name for metric in by_rival]
        rows = self.connection.execute(_MEASURES, pooled).fetchall()
        for entrant, name, totals, counts in sorted(rows):
            if (metric := metrics.get(name)) and (
                mean := estimate(np.array(totals), np.array(counts), metric.low, metric.high)
            ):
                found[entrant][name] = mean
        return found

    def _fill_entrants(self) -> None:
        numbers = {entrant: number for number, entrant in enumerate(self._entrants)}
        rows = []
        for place, each in enumerate(self.stored):
            section, deals = each.section, deals_to_count(*each)
            key = each.folder.plan.run, each.number
            for name, version in section.versions.items():
                is_measured = name in section.prompts or section.listener or section.seats == 1
                rows.append((*key, name, place, numbers[name, version], bool(is_measured), deals))
        self.connection.execute(
            "CREATE OR REPLACE TABLE entrants (run VARCHAR, section INTEGER, player VARCHAR,"
            " place INTEGER, entrant INTEGER, is_measured BOOLEAN, deals BIGINT)"
        )
        with self.connection.appender("entrants") as appender:
            appender.append_rows(rows)
