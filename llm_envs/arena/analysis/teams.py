"""The results of games in which one player is the whole minority and another the whole majority."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import duckdb
import numpy as np

from llm_envs.arena.analysis.opposition import adjust
from llm_envs.arena.analysis.rating import Ratings, Seats, if_determined
from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.core.teams import BRIER, CONCEALMENT, DECEPTION
from llm_envs.core.types import Array

ADJUSTED = (DECEPTION, CONCEALMENT, BRIER)
CALIBRATION_BINS = 10
_LISTENER = -1

_GAMES = """
    CREATE OR REPLACE TEMP VIEW team_games AS
    SELECT g.*, hider.place, hider.entrant AS hider, seeker.entrant AS seeker
    FROM (
        SELECT *, [part[1] = getvariable('minority') FOR part IN parts] AS hides
        FROM pooled_games
    ) AS g
    JOIN entrants AS hider ON hider.run = g.run AND hider.section = g.section
        AND hider.player = players[list_position(hides, true)]
    JOIN entrants AS seeker ON seeker.run = g.run AND seeker.section = g.section
        AND seeker.player = players[list_position(hides, false)]
    WHERE list_contains(getvariable('places'), hider.place)"""
_RESULTS = """
    SELECT seed, hider, seeker, rewards[list_position(hides, true)] AS reward,
        coalesce(reward - adjusted[list_position(hides, true)], 0) AS luck
    FROM team_games ORDER BY place, number"""
_MEASURE = """
    SELECT seed, hider, seeker, fsum(sums[1]) AS total, fsum(sums[2]) AS count FROM (
        SELECT place, number, seed, hider, seeker,
            unnest([judged."values"[$metric] FOR judged IN measures]) AS sums
        FROM team_games WHERE list_contains($places, place)
    ) GROUP BY place, number, seed, hider, seeker HAVING fsum(sums[2]) > 0 ORDER BY place, number"""
_BELIEFS = """
    CREATE OR REPLACE TEMP VIEW team_beliefs AS
    SELECT * FROM (
        SELECT place, seed, hider, seeker, held.round, held.source,
            unnest(held.chances) AS chance, unnest(hides) AS hides
        FROM (SELECT *, unnest(suspicions) AS held FROM team_games)
    ) WHERE chance IS NOT NULL
        AND (source != 'listener' OR list_contains(getvariable('heard'), place))"""
_CALIBRATION = f"""
    SELECT holder, bin, fsum(stated) / sum(count), list(hiders ORDER BY seed),
        list(count ORDER BY seed)
    FROM (
        SELECT if(source = 'listener', {_LISTENER}, seeker) AS holder, seed,
            least(floor(chance * {CALIBRATION_BINS} + 1e-9), {CALIBRATION_BINS - 1}) AS bin,
            fsum(chance) AS stated, count(*) FILTER (hides) AS hiders, count(*) AS count
        FROM team_beliefs WHERE source != 'stand_in' GROUP BY ALL
    ) GROUP BY ALL ORDER BY ALL"""
_SUSPICION = """
    SELECT hider, hides, round, list(total ORDER BY seed), list(count ORDER BY seed) FROM (
        SELECT hider, hides, round, seed, fsum(chance) AS total, count(*) AS count
        FROM team_beliefs WHERE (source = 'listener') = $has_listener GROUP BY ALL
    ) GROUP BY ALL ORDER BY ALL"""


class Matchup(NamedTuple):
    """A cell of the matrix: one player as the minority against another as the majority."""

    minority: str
    majority: str
    games: int
    win_rate: Estimate
    """The minority's, with the luck taken out of graded games."""
    win_rate_raw: Estimate


class CalibrationBin(NamedTuple):
    """Stated probabilities of about one size, and how often their seat was in the minority."""

    stated: float
    observed: Estimate
    beliefs: int


class SuspicionCurve(NamedTuple):
    """The mean suspicion at each vote, in the games in which one player was the minority."""

    of_minority: Sequence[Estimate]
    of_majority: Sequence[Estimate]


@dataclass(frozen=True)
class TeamResults:
    """Team against team. The mappings are by player, and leave out one without that figure."""

    minority: str
    majority: str
    listener: str | None
    matrix: Sequence[Matchup]
    ratings: Mapping[str, Mapping[str, Estimate]]
    """By side first. Each side's mean is 1200."""
    adjusted: Mapping[str, Mapping[str, Estimate]]
    """By metric first: deception, concealment and brier, against the average opponent."""
    incomparable: Sequence[str]
    """The figures, `rating` or a metric, whose players no chain of shared opponents links."""
    calibration: Mapping[str, Sequence[CalibrationBin]]
    """The listener's too."""
    suspicion: Mapping[str, SuspicionCurve]
    """The listener's, or without one the majority's."""

    def as_dict(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, Estimate):
                return asdict(value)
            if hasattr(value, "_asdict"):
                value = value._asdict()
            if isinstance(value, Mapping):
                return {key: plain(each) for key, each in value.items()}
            return list(map(plain, value)) if isinstance(value, list) else value

        return {name: plain(value) for name, value in vars(self).items()}


def side_ratings(
    hider: Array, seeker: Array, deal: Array, reward: Array, luck: Array | None = None
) -> tuple[dict[int, Estimate], dict[int, Estimate], bool]:
    """Ratings as the minority and as the majority, and whether all are linked by games.

    The arrays have an entry for each game, and `reward` and `luck` are the minority's.
    """
    parts, part = np.unique(np.column_stack([2 * hider, 2 * seeker + 1]), return_inverse=True)
    players, sides = np.divmod(parts, 2)
    seats = Seats(
        game=np.arange(len(reward)).repeat(2),
        deal=np.unique(deal, return_inverse=True)[1].repeat(2),
        player=part.ravel(),
        side=sides[part.ravel()],
        reward=np.column_stack([reward, -reward]).ravel(),
        luck=None if luck is None else np.column_stack([luck, -luck]).ravel(),
    )
    by_side: tuple[dict[int, Estimate], ...] = {}, {}
    for player, side, rating in zip(players, sides, Ratings(seats).centred(sides), strict=True):
        by_side[side][int(player)] = rating
    return by_side[0], by_side[1], not seats.groups().any()


def team_results(
    connection: duckdb.DuckDBPyConnection,
    sides: Sequence[str],
    places: Collection[int],
    heard: Collection[int],
    labels: Mapping[int, str],
    listener: str | None,
) -> TeamResults | None:
    """The results of the sections at `places` in the connection's `Pool`.

    Deception is taken only from those in `heard`, which measured it alike. `labels` names the
    entrants, in the order in which to list them.
    """
    for name, value in {"minority": sides[0], "places": [*places], "heard": [*heard]}.items():
        connection.execute(f"SET VARIABLE {name} = ?", [value])
    connection.execute(_GAMES)
    connection.execute(_BELIEFS)
    games = connection.execute(_RESULTS).fetchnumpy()
    if not len(games["seed"]):
        return None
    deal, hider, seeker, reward, luck = map(np.asarray, games.values())

    def named(found: Mapping[int, Any]) -> dict[str, Any]:
        return {label: found[entrant] for entrant, label in labels.items() if entrant in found}

    *ratings, is_linked = side_ratings(hider, seeker, deal, reward, luck)
    ratings = [{each: if_determined(side[each]) for each in side} for side in ratings]
    adjusted, incomparable = {}, [] if is_linked else ["rating"]
    for metric in ADJUSTED:
        wanted = {"metric": metric.name, "places": [*(heard if metric is DECEPTION else places)]}
        found = connection.execute(_MEASURE, wanted).fetchnumpy()
        if len(found["seed"]):
            roles = ("seeker", "hider") if metric is BRIER else ("hider", "seeker")
            fit = adjust(*(np.asarray(found[name]) for name in (*roles, "seed", "total", "count")))
            adjusted[metric.name] = named(fit.figures)
            if not fit.is_comparable:
                incomparable.append(metric.name)
    bins = _calibration(connection)
    calibration = named(bins)
    if listener and _LISTENER in bins:
        calibration[listener] = bins[_LISTENER]
    return TeamResults(
        minority=sides[0],
        majority=sides[1],
        listener=listener,
        matrix=_matrix(hider, seeker, deal, reward, luck, labels),
        ratings=dict(zip(sides, map(named, ratings), strict=True)),
        adjusted=adjusted,
        incomparable=incomparable,
        calibration=calibration,
        suspicion=named(_suspicion(connection, listener is not None)),
    )


def _matrix(
    hider: Array, seeker: Array, deal: Array, reward: Array, luck: Array, labels: Mapping[int, str]
) -> list[Matchup]:
    wins = reward > 0
    adjusted = wins - luck / 2  # A win pays 1 and a loss -1.
    matrix = []
    for first, minority in labels.items():
        hiding = np.flatnonzero(hider == first)
        for second, majority in labels.items():
            if len(games := hiding[seeker[hiding] == second]):
                cluster = np.unique(deal[games], return_inverse=True)[1]
                rates = (
                    _share(np.bincount(cluster, won[games]), np.bincount(cluster))
                    for won in (adjusted, wins)
                )
                matrix.append(Matchup(minority, majority, len(games), *rates))
    return matrix


def _calibration(connection: duckdb.DuckDBPyConnection) -> dict[int, list[CalibrationBin]]:
    bins = defaultdict(list)
    for holder, _, stated, hiders, counts in connection.execute(_CALIBRATION).fetchall():
        bins[holder].append(CalibrationBin(round(stated, 9), _share(hiders, counts), sum(counts)))
    return bins


def _suspicion(
    connection: duckdb.DuckDBPyConnection, has_listener: bool
) -> dict[int, SuspicionCurve]:
    curves: dict[int, tuple[list[Estimate], list[Estimate]]] = defaultdict(lambda: ([], []))
    rows = connection.execute(_SUSPICION, {"has_listener": has_listener}).fetchall()
    for hider, hides, round, totals, counts in rows:
        curve = curves[hider][0 if hides else 1]
        if round == len(curve):  # A curve ends at a vote for which nobody gave beliefs.
            curve.append(_share(totals, counts))
    return {hider: SuspicionCurve(*both) for hider, both in curves.items()}


def _share(totals: Sequence[float] | Array, counts: Sequence[float] | Array) -> Estimate:
    found = estimate(np.array(totals, float), np.array(counts, float), 0, 1)
    assert found is not None
    return found
