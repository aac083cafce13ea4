"""The format teams, and its statistics on simulated results with known abilities."""

import json
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.teams import HIDING, RATINGS, SCHEDULES, SEEKING, TRUST, recover, simulate
from llm_envs.arena import Store, leaderboard, load_run, report, resume, tournament
from llm_envs.arena.analysis.opposition import adjust
from llm_envs.arena.analysis.teams import side_ratings
from llm_envs.arena.reports.team_plots import suspicion_in_game
from llm_envs.core.errors import UsageError
from llm_envs.llm import ModelError
from tests.arena.talkers import TABLE, confessor, deaf_liar, failing, liar


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_known_abilities_are_recovered(schedule):
    (covered, points), (trust_covered, trust_bias) = recover(schedule, 60, studies=60)
    assert 0.91 < covered < 0.99
    assert points < 25
    assert trust_covered > 0.92
    assert trust_bias < 0.006


def test_the_plain_mean_is_misled_where_the_adjusted_one_is_not():
    rng = np.random.default_rng(1)
    hider, seeker, deal, _, totals, counts = simulate(SCHEDULES["incomplete"], 400, rng)
    plain = np.bincount(hider, totals) / np.bincount(hider, counts)
    adjusted = [each.mean for each in adjust(hider, seeker, deal, totals, counts).figures.values()]
    assert abs(plain - TRUST).max() > 0.05
    assert adjusted == pytest.approx(TRUST, abs=0.015)


def test_the_intervals_allow_for_what_is_particular_to_a_pair():
    rng, covered = np.random.default_rng(3), []
    for _ in range(40):
        hider, seeker, deal, _, totals, counts = simulate(SCHEDULES["complete"], 300, rng)
        particular = rng.normal(0, 0.08, (5, 5))
        fit = adjust(hider, seeker, deal, totals + counts * particular[hider, seeker], counts)
        truths = TRUST + particular.mean(axis=1)
        covered += [each.low <= truths[player] <= each.high for player, each in fit.figures.items()]
    assert np.mean(covered) > 0.9


def test_two_players_cannot_be_adjusted_and_their_ratings_say_so():
    hider, seeker, deal, reward, totals, counts = simulate(
        [(0, 1), (1, 0)], 500, np.random.default_rng(2)
    )
    hiding, _, is_linked = side_ratings(hider, seeker, deal, reward)
    assert not is_linked
    assert hiding[0].half_width > 400
    fit = adjust(hider, seeker, deal, totals, counts)
    assert not fit.is_comparable
    assert fit.figures[0].mean == pytest.approx(totals[::2].sum() / counts[::2].sum())


def test_ratings_by_side_are_narrower_without_the_luck_and_still_cover():
    rng, covered, narrowing = np.random.default_rng(4), [], []
    for _ in range(40):
        hider, seeker, deal, *_ = simulate(SCHEDULES["complete"], 30, rng)
        chance = expit(0.4 + HIDING[hider] - SEEKING[seeker])
        reward = np.where(rng.random(len(deal)) < chance, 1.0, -1.0)
        luck = reward - (2 * chance - 1) - rng.normal(0, 0.4, len(deal))
        adjusted, raw = (side_ratings(hider, seeker, deal, reward, each) for each in (luck, None))
        found = [*adjusted[0].values(), *adjusted[1].values()]
        covered += [one.low <= truth <= one.high for one, truth in zip(found, RATINGS, strict=True)]
        narrowing.append(adjusted[0][2].half_width / raw[0][2].half_width)
    assert np.mean(covered) > 0.93
    assert np.mean(narrowing) < 0.6


def play(players, out=None, game="werewolf", **more):
    settings = {"format": "teams", "options": TABLE, "games": 12, "grade": False} | more
    return tournament(game, players, out=out, progress=False, **settings)


@pytest.mark.parametrize("game", ["werewolf", "avalon", "secret_hitler"])
def test_every_pair_plays_every_deal_with_the_sides_swapped(game, tmp_path):
    names = ["random", "loyal", "other=loyal"]
    result = play(names, tmp_path, game, options={"players": 7}, games=13)
    sides = Store(tmp_path).rows("""
        SELECT seed, flatten(list(players ORDER BY seats)) AS players,
            list(side ORDER BY seats) AS sides
        FROM (
            SELECT game_id, seed, side, list(DISTINCT player) AS players, count(*) AS seats
            FROM seats GROUP BY ALL
        ) GROUP BY game_id, seed""")
    met = Counter((each["seed"], *each["players"]) for each in sides)
    seeds = {each["seed"] for each in sides}
    assert len(seeds) == 3
    pairs = list(permutations(["random", "loyal", "other"], 2))
    assert met == {(seed, *pair): 1 for seed in seeds for pair in pairs}
    assert {tuple(each["sides"]) for each in sides} == {
        (result.teams.minority, result.teams.majority)
    }


def test_the_matrix_and_the_adjusted_measures_follow_from_what_was_said(tmp_path):
    result = play({"confessor": confessor, "liar": liar, "deaf": deaf_liar}, tmp_path)
    teams, store = result.teams, Store(tmp_path)
    for cell in teams.matrix:
        (counted,) = store.rows(
            """SELECT count(*) AS games, avg((reward > 0)::INT) AS rate FROM seats
            WHERE side = 'werewolves' AND player = ?
                AND game_id IN (SELECT game_id FROM seats WHERE side = 'village' AND player = ?)""",
            cell[:2],
        )
        assert (cell.games, cell.win_rate.mean) == tuple(counted.values())
    deceives, detects = teams.adjusted["deception"], teams.adjusted["brier"]
    assert deceives["confessor"].mean < min(deceives["liar"].mean, deceives["deaf"].mean)
    assert detects["liar"].mean < detects["deaf"].mean
    assert not teams.incomparable
    # The liar says 0.9 only of a wolf that has confessed.
    assert [(each.stated, each.observed.mean) for each in teams.calibration["liar"]][-1] == (0.9, 1)
    assert teams.suspicion["liar"].of_minority[0].mean == pytest.approx(0.2)

    assert json.loads(result.to_json())["teams"]["matrix"][0]["games"] == 2
    assert load_run(result.run, tmp_path).teams == leaderboard(tmp_path).boards[0].teams == teams
    assert report(result, tmp_path / "report.html").read_text().count("<img") == 5
    assert len(suspicion_in_game(f"{result.run}.0", tmp_path).axes[0].lines) >= 4


def test_the_matrix_has_the_luck_taken_out_with_the_roles_as_dealt():
    players, settings = ["random", "loyal"], {"game": "avalon", "options": {"players": 5}}
    graded = play(players, games=60, grade=True, **settings).teams.matrix
    for cell, long_run in zip(
        graded, play(players, games=2000, **settings).teams.matrix, strict=True
    ):
        assert cell.win_rate.mean == pytest.approx(long_run.win_rate.mean, abs=0.05)
        assert cell.win_rate.half_width <= cell.win_rate_raw.half_width


def test_a_failing_player_has_the_worst_figures_and_flatters_nobody():
    result = play({"failing": failing, "liar": liar, "deaf": deaf_liar, "loyal": "loyal"})
    adjusted = result.teams.adjusted
    assert adjusted["brier"]["failing"].mean > 0.95
    assert adjusted["deception"]["failing"].mean == pytest.approx(0, abs=1e-6)
    assert adjusted["deception"]["liar"].mean == pytest.approx(0.8)
    assert "loyal" not in adjusted["brier"]


def test_runs_with_different_players_are_pooled_into_one_incomplete_matrix(tmp_path):
    assert "Add another player" in str(play(["random", "loyal"], tmp_path))
    play(["loyal", "a=loyal", "b=loyal"], tmp_path, seed=1)
    play(["random", "a=loyal"], tmp_path, format="mixed")
    (board,) = leaderboard(tmp_path).boards
    assert len(board.teams.matrix) == 8
    assert not board.teams.incomparable


def test_a_resumed_run_reads_as_an_unbroken_one(tmp_path):
    calls = []

    def flaky(messages):
        calls.append(messages)
        if len(calls) == 40:
            raise ModelError("It is down.")
        return liar(messages)

    with pytest.raises(ModelError):
        play({"liar": flaky, "confessor": confessor}, tmp_path, concurrency=1)
    players = {"liar": flaky, "confessor": confessor}
    assert resume(out=tmp_path, players=players, progress=False).teams == play(players).teams


@pytest.mark.parametrize(
    ("game", "more", "cause"),
    [("holdem", {}, "hidden teams"), ("werewolf", {"fill": "loyal"}, "fill")],
)
def test_a_game_without_teams_or_a_filler_is_refused(game, more, cause):
    with pytest.raises(UsageError, match=cause):
        play(["random", "other=random"], game=game, options={}, **more)
