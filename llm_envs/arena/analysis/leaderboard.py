"""Ranking the players of the stored games. Each game and set of options has a board of its own."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import numpy as np

from llm_envs.arena.analysis.measurements import deals_to_count
from llm_envs.arena.analysis.rating import Ratings, Seats, running_elo
from llm_envs.arena.analysis.results import ListenerUsage, PlayerResult, Result, listener_fields
from llm_envs.arena.analysis.standings import StoredStandings
from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.arena.analysis.summary import NEVER, RATES
from llm_envs.arena.analysis.teams import TeamResults, team_results
from llm_envs.arena.analysis.usage import Usage, read_usage, total
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.schedules import Tie, knockout
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.scoring import REWARD, Margin
from llm_envs.core.teams import BY_LISTENER
from llm_envs.core.types import Array

Sections: TypeAlias = Mapping[tuple[str, int], Section]
"""By run and index, oldest first."""

_POINTS_PER_STAKE = 400

_SEATS = """
    CREATE OR REPLACE TEMP TABLE rated AS
    SELECT place, number, seed, seat, entrant, part[1] AS side, part[2] AS role, reward,
        coalesce(reward - adjusted, 0) AS luck, coalesce(truncated, false) AS truncated
    FROM (
        SELECT run, section, number, deal, seed, truncated, unnest(range(len(players))) AS seat,
            unnest(players) AS player, unnest(parts) AS part, unnest(rewards) AS reward,
            unnest(adjusted) AS adjusted
        FROM stored_games WHERE counted
    ) JOIN entrants USING (run, section, player) WHERE deal < deals"""
_CODED = """
    SELECT place::BIGINT * 2147483648 + number AS game, seed, entrant, reward, luck, truncated,
        list_position($sides, side) - 1 AS side, list_position($roles, role) - 1 AS role
    FROM rated ORDER BY game, seat"""
_MEASURES = """
    SELECT entrant, metric, list(total ORDER BY seed), list(count ORDER BY seed) FROM (
        SELECT entrant, entry.key AS metric, seed, fsum(entry.value[1]) AS total,
            fsum(entry.value[2]) AS count
        FROM (
            SELECT run, section, deal, seed, players[judged.seat + 1] AS player,
                unnest(map_entries(judged."values")) AS entry
            FROM (SELECT *, unnest(measures) AS judged FROM stored_games WHERE counted)
        ) JOIN entrants USING (run, section, player)
        WHERE is_measured AND deal < deals
            AND (list_contains($heard, place) OR NOT list_contains($by_listener, metric))
        GROUP BY ALL
    ) WHERE count > 0 GROUP BY ALL"""


@dataclass(frozen=True, kw_only=True)
class Standing(PlayerResult):
    """A player's place in a ranking. A game counts once for each seat that it held."""

    rank: int
    group: int
    """Only players of one group are connected by games, and can be compared."""
    tied_with: Sequence[str]
    """Those from whose ratings its own cannot be told apart."""
    elo: float
    wins: int
    losses: int
    by_role: Mapping[str, Estimate]

    @property
    def rating(self) -> Estimate:
        return self.metrics["rating"]

    def as_dict(self) -> dict[str, Any]:
        own = ("rank", "group", "tied_with", "elo", "wins", "losses")
        by_role = {role: asdict(rating) for role, rating in self.by_role.items()}
        return (
            super().as_dict() | {name: getattr(self, name) for name in own} | {"by_role": by_role}
        )


@dataclass(frozen=True)
class Ranking(Result):
    """The rated players of one game and set of options. `ranking[name]` is one's standing."""

    section: Section = field(repr=False)
    runs: Sequence[str]
    games: int
    players: Sequence[Standing]
    advantages: Mapping[str, Estimate]
    """By side, in rating points."""
    teams: TeamResults | None = None
    """From those of its games that were played in the format teams."""
    listener: ListenerUsage | None = None

    def __getitem__(self, name: str) -> Standing:
        return {standing.name: standing for standing in self.players}[name]

    def as_dict(self) -> dict[str, Any]:
        spent = [standing.spending for standing in self.players]
        if self.listener:
            spent.append(self.listener.spending)
        return {
            "game": self.section.game,
            "options": self.section.options,
            "rules": self.section.rules,
            "runs": list(self.runs),
            "games": self.games,
            "players": [standing.as_dict() for standing in self.players],
            "advantages": {side: asdict(each) for side, each in self.advantages.items()},
            "teams": self.teams and self.teams.as_dict(),
            **listener_fields(self.listener),
            "cost": total(spent).cost,
        }


@dataclass(frozen=True, kw_only=True)
class Tournament(Ranking):
    """The ranking of one run, with its bracket if it is a knockout."""

    run: str
    pairing: str
    bracket: Sequence[Tie]
    finished: bool
    folder: Path | None
    warnings: Sequence[str] = ()

    @property
    def champion(self) -> str | None:
        return next((tie.winner for tie in self.bracket if tie.round == "final"), None)

    def as_dict(self) -> dict[str, Any]:
        names = "run", "pairing", "finished", "champion", "warnings"
        own = {name: getattr(self, name) for name in names}
        return own | super().as_dict() | {"bracket": [tie._asdict() for tie in self.bracket]}


@dataclass(frozen=True)
class Leaderboard(Result):
    """The rankings of a store."""

    boards: Sequence[Ranking]
    warnings: Sequence[str] = ()
    """About runs that are damaged or left out."""

    def as_dict(self) -> dict[str, Any]:
        return {"boards": [board.as_dict() for board in self.boards], "warnings": self.warnings}


def leaderboard(
    out: str | Path = "results", game: str | None = None, run: str | None = None
) -> Leaderboard:
    """Rate the players of the tournaments and evaluations in `out`, finished or not."""
    store = Store(out, run)
    pools: defaultdict[tuple[str, str, int], dict[tuple[str, int], Section]] = defaultdict(dict)
    deals, of_teams = {}, set()
    for folder in store.folders():
        for index, section in enumerate(folder.plan.sections):
            if section.seats > 1 and folder.plan.kind != "play":
                key = section.game, json.dumps(section.options, sort_keys=True), section.rules
                pools[key][folder.plan.run, index] = section
                deals[folder.plan.run, index] = deals_to_count(folder, index)
                if folder.plan.pairing == "teams":
                    of_teams.add((folder.plan.run, index))
    if game and game not in (games := sorted({key[0] for key in pools})):
        problem = unknown(f"game with rated results in {out}:", game, games)
        raise UsageError("\n".join([problem, *store.warnings()]))

    def rank(connection: duckdb.DuckDBPyConnection) -> list[Ranking | None]:
        used = read_usage(connection)
        wanted = (pools[key] for key in sorted(pools) if game in (None, key[0]))
        return [
            _board(connection, sections, deals, used, of_teams & sections.keys())
            for sections in wanted
        ]

    return Leaderboard(list(filter(None, store.read(rank, views=False))), store.warnings())


def tournament_result(folder: RunFolder) -> Tournament:
    plan, section = folder.plan, folder.plan.sections[0]
    rated = leaderboard(folder.path)
    (board,) = rated.boards or [Ranking(section, [plan.run], 0, [], {})]
    bracket: list[Tie] = []
    if plan.pairing == "knockout":
        list(knockout(section, StoredStandings(folder), bracket))
    return Tournament(
        **vars(board),
        run=plan.run,
        pairing=plan.pairing or "",
        bracket=bracket,
        finished=folder.state.status == "finished",
        folder=folder.path,
        warnings=rated.warnings,
    )


def _board(
    connection: duckdb.DuckDBPyConnection,
    sections: Sections,
    deals: Mapping[Any, int],
    used: Mapping[Any, Usage],
    of_teams: Collection[tuple[str, int]],
) -> Ranking | None:
    entrants = _enter(connection, sections, deals)
    connection.execute(_SEATS)
    ((sides, roles),) = connection.execute(
        "SELECT list_sort(list(DISTINCT side)), list_sort(list(DISTINCT role)) FROM rated"
    ).fetchall()
    if not sides:
        return None
    found = connection.execute(_CODED, {"sides": sides, "roles": roles}).fetchnumpy()
    present, player = np.unique(found["entrant"], return_inverse=True)
    section = list(sections.values())[-1]
    game, deal = (np.unique(found[name], return_inverse=True)[1] for name in ("game", "seed"))
    side, role, reward, luck = (np.asarray(found[n]) for n in ("side", "role", "reward", "luck"))
    seats = Seats(game, deal, player, side, reward, section.margin, luck)
    if margin := _default_margin(section, seats):
        section = section.model_copy(update={"margin": margin})
        seats = replace(seats, margin=margin)

    ratings, groups, elo = Ratings(seats), seats.groups(), running_elo(seats)
    centred = ratings.centred(groups)
    # Where everybody plays for themselves, a role is only a seat.
    has_teams = len(seats.teams[0]) < len(player)
    # Where one player holds a whole side, its roles cannot be rated apart.
    has_roles = has_teams and len(of_teams) < len(sections)
    by_role = _role_ratings(seats, role, roles, groups) if has_roles else defaultdict(dict)
    heard, listener = _heard_alike(sections, sections.keys(), used)
    measures = _model_measures(connection, section, heard) if used else {}
    namesakes = Counter(entrants[each][0] for each in present)
    labels = [
        name if namesakes[name] == 1 else f"{name} #{version}"
        for name, version in (entrants[each] for each in present)
    ]
    sizes = Counter(groups.tolist())
    order = sorted(
        range(len(labels)), key=lambda p: (-sizes[groups[p]], groups[p], -centred[p].mean)
    )
    group_numbers = list(dict.fromkeys(groups[order].tolist()))

    standings = []
    for each in order:
        name, version = entrants[present[each]]
        peers = [other for other in order if groups[other] == groups[each]]
        mine = player == each
        spent = (
            used[key]
            for place, one in sections.items()
            if one.versions.get(name) == version and (key := (*place, name)) in used
        )
        metrics = {rate.name: NEVER for rate in RATES} | measures.get(int(present[each]), {})
        metrics |= {"rating": centred[each], **_outcomes(seats, mine)}
        standings.append(
            Standing(
                labels[each],
                int(mine.sum()),
                metrics,
                total(spent),
                truncated=int(found["truncated"][mine].sum()),
                rank=1 + sum(centred[other].mean > centred[each].mean for other in peers),
                group=1 + group_numbers.index(groups[each]),
                tied_with=[labels[p] for p in peers if p != each and _level(ratings, each, p)],
                elo=round(elo[each], 4),
                wins=int((reward[mine] > 0).sum()),
                losses=int((reward[mine] < 0).sum()),
                by_role=by_role[each],
            )
        )
    runs = list(dict.fromkeys(run for run, _ in sections))
    advantages = dict(zip(sides, ratings.advantages(), strict=True))
    teams = None
    if of_teams:
        places = [place for place, key in enumerate(sections) if key in of_teams]
        heard, hearer = _heard_alike(sections, of_teams, used)
        named = {int(present[each]): labels[each] for each in order}
        teams = team_results(
            connection, section.sides, places, heard, named, hearer.name if hearer else None
        )
    return Ranking(section, runs, int(game.max()) + 1, standings, advantages, teams, listener)


def _default_margin(section: Section, seats: Seats) -> Margin | None:
    """A scale for a game that declares none, is scored by reward, and has wins of several sizes.

    Rating it by wins would favour a player that wins small pots and loses large ones.
    """
    sizes = np.unique(np.abs(seats.gaps).round(9))
    if section.margin or section.metrics[0].name != REWARD.name or np.count_nonzero(sizes) < 2:
        return None
    stake = float(sizes[-1]) / 2
    return Margin(
        stake, _POINTS_PER_STAKE / stake, f"{stake / _POINTS_PER_STAKE:.3g} of reward a game"
    )


def _enter(
    connection: duckdb.DuckDBPyConnection, sections: Sections, deals: Mapping[Any, int]
) -> list[tuple[str, str]]:
    """Fill the table `entrants`. A name with another model or prompt behind it is another one."""
    entrants = sorted({each for section in sections.values() for each in section.versions.items()})
    numbers = {entrant: number for number, entrant in enumerate(entrants)}
    connection.execute(
        "CREATE OR REPLACE TABLE entrants (run VARCHAR, section INTEGER, player VARCHAR,"
        " place INTEGER, entrant INTEGER, is_measured BOOLEAN, deals BIGINT)"
    )
    with connection.appender("entrants") as appender:
        appender.append_rows(
            [
                (*key, name, place, numbers[name, version], _is_measured(section, name), deals[key])
                for place, (key, section) in enumerate(sections.items())
                for name, version in section.versions.items()
            ]
        )
    return entrants


def _is_measured(section: Section, name: str) -> bool:
    return name in section.prompts or section.listener is not None


def _heard_alike(
    sections: Sections, among: Collection[tuple[str, int]], used: Mapping[Any, Usage]
) -> tuple[list[int], ListenerUsage | None]:
    """The places of the sections whose `deception` can be pooled, and their listener.

    They are those with the latest listener or, if there is none, those like the latest section.
    """
    chosen = [(place, key, sections[key]) for place, key in enumerate(sections) if key in among]
    _, _, latest = max(chosen, key=lambda each: (bool(each[2].listener), each[0]))
    alike = [each for each in chosen if each[2].deception_basis == latest.deception_basis]
    spent = total(used.get((*key, one.listener)) or total([]) for _, key, one in alike)
    listener = ListenerUsage(latest.listener, spent) if latest.listener else None
    return [place for place, _, _ in alike], listener


def _level(ratings: Ratings, first: int, second: int) -> bool:
    gap = ratings.difference(first, second)
    return abs(gap.mean) <= gap.half_width


def _outcomes(seats: Seats, mine: Array) -> dict[str, Estimate]:
    """One player's mean results. Those with luck removed have their raw twins."""
    deal = np.unique(seats.deal[mine], return_inverse=True)[1]
    counts, reward = np.bincount(deal), seats.reward[mine]
    wins, rewards = np.bincount(deal, reward > 0), np.bincount(deal, reward)
    found = {"win_rate": estimate(wins, counts, 0, 1), "reward": estimate(rewards, counts)}
    if seats.luck is not None and (luck := np.bincount(deal, seats.luck[mine])).any():
        found |= {"reward_raw": found["reward"], "reward": estimate(rewards - luck, counts)}
        # Only where every win pays the same does luck in reward say what it was in wins.
        if not seats.margin and len(pays := np.unique(seats.reward)) == 2:
            found["win_rate_raw"] = found["win_rate"]
            found["win_rate"] = estimate(wins - luck / np.ptp(pays), counts, 0, 1)
    return {name: each for name, each in found.items() if each}


def _role_ratings(
    seats: Seats, role: Array, roles: Sequence[str], groups: Array
) -> defaultdict[int, dict[str, Estimate]]:
    """The same fit with a rating for each player in each role. Each role's mean is 1200.

    It is of the raw results, since the role itself is part of the luck that is taken out.
    """
    cast, part = np.unique(seats.player * len(roles) + role, return_inverse=True)
    players, played = np.divmod(cast, len(roles))
    in_roles = replace(seats, player=part, luck=None)
    ratings = Ratings(in_roles).centred(groups[players] * len(roles) + played)
    by_role: defaultdict[int, dict[str, Estimate]] = defaultdict(dict)
    for player, each, rating in zip(players.tolist(), played, ratings, strict=True):
        by_role[player][roles[each]] = rating
    return by_role


def _model_measures(
    connection: duckdb.DuckDBPyConnection, section: Section, heard: list[int]
) -> dict[int, dict[str, Estimate]]:
    metrics = {metric.name: metric for metric in (*section.metrics, *RATES)}
    measures: defaultdict[int, dict[str, Estimate]] = defaultdict(dict)
    pooled = {"heard": heard, "by_listener": [metric.name for metric in BY_LISTENER]}
    for entrant, name, totals, counts in sorted(connection.execute(_MEASURES, pooled).fetchall()):
        metric = metrics.get(name)
        if metric and (
            found := estimate(np.array(totals), np.array(counts), metric.low, metric.high)
        ):
            measures[entrant][name] = found
    return measures
