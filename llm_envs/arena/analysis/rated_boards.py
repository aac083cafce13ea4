"""The ranking of a game with several seats, by rating."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from llm_envs.arena.analysis.differences import Gap, corrected, level_with
from llm_envs.arena.analysis.pools import Pool
from llm_envs.arena.analysis.rankings import RATING, Ranking, Standing
from llm_envs.arena.analysis.rating import Ratings, Seats, if_determined, running_elo
from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.arena.analysis.teams import team_results
from llm_envs.arena.plan.plan import Section
from llm_envs.core.scoring import REWARD, Margin
from llm_envs.core.types import Array

_POINTS_PER_STAKE = 400

_SEATS = """
    CREATE OR REPLACE TEMP TABLE rated AS
    SELECT place, number, seed, seat, entrant, part[1] AS side, part[2] AS role, reward,
        coalesce(reward - adjusted, 0) AS luck, coalesce(truncated, false) AS truncated
    FROM (
        SELECT run, section, number, seed, truncated, unnest(range(len(players))) AS seat,
            unnest(players) AS player, unnest(parts) AS part, unnest(rewards) AS reward,
            unnest(adjusted) AS adjusted
        FROM pooled_games
    ) JOIN entrants USING (run, section, player)"""
_CODED = """
    SELECT place::BIGINT * 2147483648 + number AS game, seed, entrant, reward, luck, truncated,
        list_position($sides, side) - 1 AS side, list_position($roles, role) - 1 AS role
    FROM rated ORDER BY game, seat"""


def rated_board(pool: Pool) -> Ranking | None:
    connection, section = pool.connection, pool.section
    connection.execute(_SEATS)
    ((sides, roles),) = connection.execute(
        "SELECT list_sort(list(DISTINCT side)), list_sort(list(DISTINCT role)) FROM rated"
    ).fetchall()
    if not sides:
        return None
    found = connection.execute(_CODED, {"sides": sides, "roles": roles}).fetchnumpy()
    present, player = np.unique(found["entrant"], return_inverse=True)
    game, deal = (np.unique(found[name], return_inverse=True)[1] for name in ("game", "seed"))
    side, role, reward, luck = (np.asarray(found[n]) for n in ("side", "role", "reward", "luck"))
    seats = Seats(game, deal, player, side, reward, section.margin, luck)
    if margin := _default_margin(section, seats):
        section = section.model_copy(update={"margin": margin})
        seats = replace(seats, margin=margin)

    ratings, groups, elo = Ratings(seats), seats.groups(), running_elo(seats)
    centred = ratings.centred(groups)
    places, of_teams = range(len(pool.origins)), pool.of_teams
    # Where everybody plays for themselves, a role is only a seat.
    has_teams = len(seats.teams[0]) < len(player)
    # Where one player holds a whole side, its roles cannot be rated apart.
    has_roles = has_teams and len(of_teams) < len(places)
    by_role = _role_ratings(seats, role, roles, groups) if has_roles else defaultdict(dict)
    heard, listener = pool.heard_alike(places)
    measures, entrants = pool.measures(heard), present.tolist()
    labels, sizes = pool.labels(entrants), Counter(groups.tolist())
    order = sorted(
        range(len(labels)), key=lambda p: (-sizes[groups[p]], groups[p], -centred[p].mean)
    )
    group_numbers = list(dict.fromkeys(groups[order].tolist()))
    gaps = {
        (labels[first], labels[second]): Gap(ratings.gap(first, second))
        for first, second in combinations(order, 2)
        if groups[first] == groups[second]
    }
    level = level_with(corrected(gaps))

    standings = []
    for each in order:
        peers, mine = np.flatnonzero(groups == groups[each]), player == each
        standings.append(
            Standing(
                labels[each],
                len(np.unique(game[mine])),
                measures[entrants[each]] | {RATING.name: centred[each], **_outcomes(seats, mine)},
                pool.spending(entrants[each]),
                truncated=len(np.unique(game[mine & found["truncated"]])),
                rank=1 + sum(centred[other].mean > centred[each].mean for other in peers),
                group=1 + group_numbers.index(groups[each]),
                tied_with=level[labels[each]],
                deals=len(np.unique(deal[mine])),
                seats=int(mine.sum()),
                elo=round(elo[each], 4),
                wins=int((reward[mine] > 0).sum()),
                losses=int((reward[mine] < 0).sum()),
                by_role=by_role[each],
            )
        )
    teams = None
    if of_teams:
        heard, hearer = pool.heard_alike(of_teams)
        named = {entrants[each]: labels[each] for each in order}
        teams = team_results(
            connection, section.sides, of_teams, heard, named, hearer.name if hearer else None
        )
    return Ranking(
        section=section,
        runs=pool.runs,
        games=int(game.max()) + 1,
        deals=int(deal.max()) + 1,
        players=standings,
        advantages=dict(zip(sides, ratings.advantages(), strict=True)),
        teams=teams,
        listener=listener,
        gaps=gaps,
        origins=pool.origins,
    )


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
        by_role[player][roles[each]] = if_determined(rating)
    return by_role
