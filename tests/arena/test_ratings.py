from dataclasses import replace

import numpy as np
import pytest

from llm_envs.arena.analysis.rating import Ratings, Seats, running_elo
from llm_envs.core.scoring import Margin
from tests.simulations import rating_coverage, stopped_coverage, tables

TEAMS = (0, 0, 0, 0, 1, 1, 1)


def duels(*results):
    """From (winner, loser) pairs, each played from both seats."""
    player = np.array([[a, b, b, a] for a, b in results]).ravel()
    game = np.arange(len(player)) // 2
    return Seats(
        game, game, player, np.arange(len(player)) % 2, np.tile([1, -1, -1, 1], len(results))
    )


def rate(seats):
    return Ratings(seats).centred(seats.groups())


def test_three_wins_in_four_are_the_textbook_gap():
    first, second = rate(duels(*[(0, 1)] * 750, *[(1, 0)] * 250))
    assert first.mean - second.mean == pytest.approx(400 * np.log10(3), abs=0.05)
    error = 400 / np.log(10) / np.sqrt(2000 * 3 / 16)
    assert first.half_width == pytest.approx(1.96 * error / 2, rel=0.01)


@pytest.mark.parametrize("games", [1, 10, 1000])
def test_a_player_who_never_wins_is_finite_and_uncertain(games):
    _, loser = rate(duels(*[(0, 1)] * games))
    assert 200 < loser.mean < 1200
    assert 100 < loser.half_width < 10_000


def test_names_and_order_make_no_difference():
    rng = np.random.default_rng(0)
    seats = tables(rng, rng.normal(0, 200, 9), 30, TEAMS)
    renamed, order = rng.permutation(9), rng.permutation(210)
    rows = (7 * order[:, None] + np.arange(7)).ravel()
    columns = {name: getattr(seats, name)[rows] for name in ("deal", "side", "reward")}
    shuffled = rate(replace(seats, player=renamed[seats.player[rows]], **columns))
    for player, rating in enumerate(rate(seats)):
        assert vars(shuffled[renamed[player]]) == pytest.approx(vars(rating), abs=2e-4)


def test_a_sides_advantage_is_not_credited_to_who_held_it():
    rng = np.random.default_rng(0)
    first = (rng.random(20_000) < 0.1).astype(int)
    reward = np.where(rng.random(20_000) < 0.8, 1, -1)
    game = np.arange(40_000) // 2
    columns = np.c_[first, 1 - first], np.tile([0, 1], 20_000), np.c_[reward, -reward]
    ratings = Ratings(Seats(game, game, *(each.ravel() for each in columns)))
    assert ratings.difference(0, 1).low < 0 < ratings.difference(0, 1).high
    assert 2 * ratings.advantages()[0].mean == pytest.approx(400 * np.log10(4), abs=15)


def test_repeating_a_deal_adds_no_certainty():
    seats = duels(*[(0, 1)] * 300, *[(1, 0)] * 200)
    copied = replace(seats, deal=seats.game // 4)
    assert rate(copied)[0].half_width == pytest.approx(2 * rate(seats)[0].half_width, rel=0.02)


def test_elo_by_hand():
    surprise = 1 - 1 / (1 + 10 ** (-32 / 400))
    assert running_elo(duels((0, 1))) == pytest.approx([1216 + 32 * surprise, 1184 - 32 * surprise])
    zeros = np.zeros(3, int)
    team = Seats(zeros, zeros, np.arange(3), np.array([0, 0, 1]), np.array([1, 1, -1]))
    assert running_elo(team) == pytest.approx(np.array([1216, 1216, 1184]) - 16 / 3)


@pytest.mark.parametrize(
    "case",
    [
        {"players": 4, "deals": 12},
        {"players": 8, "deals": 200, "luck": 0.7, "spread": 400},
        {"players": 9, "deals": 15, "sides": TEAMS, "luck": 0.5},
        {"players": 5, "deals": 100, "luck": 0.7, "chips": True},
    ],
)
def test_rating_intervals_cover_the_truth(case):
    assert rating_coverage(100, **case) >= 0.92


@pytest.mark.parametrize(("chance", "precision"), [(0.5, 0.05), (0.9, 0.05), (0.97, 0.03)])
def test_stopping_at_a_precision_keeps_the_coverage(chance, precision):
    def wins(rng, count):
        return 1.0 * (rng.random(count) < chance)

    assert stopped_coverage(400, wins, chance, precision, (0, 1)) >= 0.92


def test_a_player_that_risks_little_gets_a_narrow_interval_that_covers():
    rng, truth, found = np.random.default_rng(0), np.array([-40, 20, 20]), []
    for _ in range(100):
        seats = tables(rng, truth, 45, (0, 1), margin=Margin(100, 100, "1 bb/100"))
        first, second = seats.player.reshape(-1, 2).T
        blinds = rng.choice([0.2, 1], len(first)) * np.where(first == 0, -1, 1)
        won = np.where((first == 0) | (second == 0), blinds, seats.reward[::2])
        found.append(rate(replace(seats, reward=np.c_[won, -won].ravel())))
    for player, value in enumerate(1200 + truth):
        assert np.mean([each[player].low <= value <= each[player].high for each in found]) >= 0.92
    folds, bets = np.median([[one.half_width for one in each[:2]] for each in found], axis=0)
    assert folds < bets / 3
