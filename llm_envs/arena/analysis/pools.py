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
            SELECT run, section, {DEAL} AS dealt, players, players[judged.seat + 1] AS player,
                unnest(map_entries(judged."values")) AS entry
            FROM (SELECT *, unnest(measures) AS judged FROM pooled_games)
        ) JOIN entrants USING (run, section, player)
        WHERE is_measured
            AND (list_contains($heard, place) OR NOT list_contains($by_listener, metric))
        GROUP BY ALL
    ) WHERE count > 0 GROUP BY ALL"""

_WHOLE_DEALS = """
    CREATE OR REPLACE TEMP VIEW whole_deals AS
    FROM stored_games AS g SEMI JOIN entrants AS e ON e.run = g.run AND e.section = g.section
        AND e.player = g.players[coalesce(g.subject, 0) + 1] AND g.deal < e.deals
    WHERE counted"""
# Scripted players play a deal alike in every run. A model's game is a new sample, even if it ends
# up the same, and so is each game of one section. The copy that says most is the one to keep.
_COPIES = """
    CREATE OR REPLACE TEMP TABLE copies AS
    WITH seated AS (
        SELECT run, number, any_value(place) AS place, any_value(play) AS play,
            any_value(is_raw) AS is_raw, any_value(measured) AS measured,
            list(entrant ORDER BY seat) AS seated
        FROM (
            SELECT run, section, number, hash(seed, setup, actions) AS play,
                adjusted IS NULL AS is_raw,
                list_sum([cardinality(judged."values") FOR judged IN measures]) AS measured,
                unnest(range(len(players))) AS seat, unnest(players) AS player
            FROM whole_deals WHERE list_contains($runs, run)
        ) JOIN entrants USING (run, section, player)
        GROUP BY run, number HAVING NOT bool_or(is_model)
    ), numbered AS (
        SELECT *, list_contains($teams, place) AS is_teams,
            row_number() OVER (PARTITION BY place, play, seated ORDER BY number) AS occurrence
        FROM seated
    )
    SELECT run, number FROM numbered QUALIFY 1 < row_number() OVER (
        PARTITION BY play, seated, is_teams, occurrence
        ORDER BY is_raw, measured DESC, if(list_contains($listened, place), -1 - place, place))"""
_POOLED = """
    CREATE OR REPLACE TEMP VIEW pooled_games AS
    FROM whole_deals ANTI JOIN copies USING (run, number)"""


class Pool:
    """Sections that may be ranked together, oldest first. A section's place is its index here.

    An entrant is a name with one model and prompt behind it, and goes by its number. The pool
    gives the connection the table `entrants`, and the view `pooled_games` of the games that count.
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
        self.of_teams = [at for at, one in enumerate(self.origins) if one.plan.pairing == "teams"]
        self._fill_entrants()
        self._choose_games()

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
                is_model = name in section.prompts
                is_measured = bool(is_model or section.listener or section.seats == 1)
                entrant = numbers[name, version]
                rows.append((*key, name, place, entrant, is_model, is_measured, deals[name]))
        self.connection.execute(
            "CREATE OR REPLACE TABLE entrants (run VARCHAR, section INTEGER, player VARCHAR,"
            " place INTEGER, entrant INTEGER, is_model BOOLEAN, is_measured BOOLEAN, deals BIGINT)"
        )
        with self.connection.appender("entrants") as appender:
            appender.append_rows(rows)

    def _choose_games(self) -> None:
        seeds = Counter(each.plan.seed for each in self.origins)
        lists = {
            "runs": [each.plan.run for each in self.origins if seeds[each.plan.seed] > 1],
            "teams": self.of_teams,
            "listened": [at for at, each in enumerate(self.origins) if each.section.listener],
        }
        self.connection.execute(_WHOLE_DEALS)
        self.connection.execute(_COPIES, lists)
        self.connection.execute(_POOLED)
