"""Grades and luck removal in runs. Kuhn and Leduc poker give exact values to check against."""

import json
import re
import time
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import llm_envs
from llm_envs.arena import Store, evaluate, leaderboard, play, resume, tournament
from llm_envs.arena.analysis.rating import Ratings, Seats
from llm_envs.arena.analysis.statistics import estimate, relative_score, with_tails
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.arena.reports.commentary import retell
from llm_envs.arena.run import review, runner
from llm_envs.arena.run import workers as run_workers
from llm_envs.baselines.small_poker.grading import ExactGrader, ExactLuckRemover
from llm_envs.baselines.uniform import Random
from llm_envs.core.registry import baselines, scoring_class
from tests.provider import any_legal_move
from tests.simulations import POINTS

QUIET = {"progress": False, "out": None}
SMALL = {"size": 5, "fleet": [3, 2]}


class Stranger(Random):
    """Plays as `random` does, but the luck remover cannot know that."""


class NearNash(baselines("kuhn_poker")["nash"]):
    """The equilibrium under a name that the luck remover does not know."""


def caller(messages):
    """A model that never folds or bets."""
    return json.dumps({"move": "call" if re.search("fold", question(messages)) else "check"})


def question(messages):
    return messages[1]["content"].rsplit("\n\n", 1)[-1]


def results(outcome):
    return [(each.name, each.metrics) for each in outcome.players]


def test_luck_removal_narrows_the_interval_around_the_exact_value():
    result = evaluate("leduc_poker", {"stranger": Stranger, "known": "random"}, games=400, **QUIET)
    exact = result["known"].metrics["reward"]
    adjusted, raw = (result["stranger"].metrics[name] for name in ("reward", "reward_raw"))
    assert exact.half_width < 0.01 < adjusted.half_width < raw.half_width
    assert adjusted.low < exact.mean < adjusted.high
    assert result["stranger"].metrics["score"].half_width > adjusted.half_width
    assert raw == result["known"].metrics["reward_raw"]
    assert all("regret" not in each.metrics for each in result.yardsticks)
    assert "(chips)" in str(result)


def test_a_precision_is_reached_sooner_without_the_luck():
    graded, raw = (
        evaluate("kuhn_poker", [NearNash], precision=0.04, grade=grade, **QUIET).players[0]
        for grade in (True, False)
    )
    assert graded.games < 0.6 * raw.games
    assert "regret" not in raw.metrics
    assert raw.metrics["reward"].mean == raw.metrics["reward_raw"].mean


def test_a_sample_of_a_baselines_moves_has_the_mean_of_them_all(tmp_path):
    players = {"all": Stranger, "sample": "random"}
    result = evaluate("battleship", players, games=40, options=SMALL, out=tmp_path, progress=False)
    whole, sampled = (result[name].metrics["regret"] for name in players)
    assert sampled.low < whole.mean < sampled.high
    query = "SELECT count(*) AS n FROM moves WHERE player = 'sample' AND best_move IS NOT NULL"
    assert 150 <= Store(tmp_path).rows(query)[0]["n"] <= 40 * review.SAMPLED_MOVES


def test_the_store_the_replay_and_the_text_env_give_one_grade(tmp_path, capsys):
    # With a jack, calling a bet loses one chip more than folding does.
    for seed in range(60):
        stored = play("kuhn_poker", ["raise", caller], seed=seed, out=tmp_path)
        shown = capsys.readouterr().out
        if any(grade.regret for grade in stored.grades.values()):
            break
    said = "player_1 played call, with a regret of 1.00 chips; the best move was fold."
    assert said in shown
    query = "SELECT regret, best_move FROM moves WHERE game_id = ? AND seat = 1"
    assert Store(tmp_path).rows(query, [stored.id]) == [{"regret": 1, "best_move": "fold"}]
    for seat in (None, 0, 1):
        retell(stored, seat)
        assert (said in capsys.readouterr().out) == (seat == 1)

    from llm_envs.wrappers.gym.text import TextSeatEnv

    env = TextSeatEnv("kuhn_poker", opponents="raise", seat=1, regret_penalty=10)
    infos = []
    for seed in range(12):
        env.reset(seed=seed)
        _, reward, _, _, info = env.step("call")
        infos.append((reward, info["regret"], info["best_move"]))
    assert (-12, 1, "fold") in infos


def test_a_game_without_a_grader_refuses_a_regret_penalty(monkeypatch):
    from llm_envs.wrappers.gym.text import TextSeatEnv

    monkeypatch.setattr(scoring_class("kuhn_poker"), "grader", None)
    with pytest.raises(llm_envs.UsageError, match="has none"):
        TextSeatEnv("kuhn_poker", regret_penalty=1)


def test_fallback_moves_are_not_graded_but_count_in_the_result():
    players = {"mute": lambda messages: "", "fold": "fold"}
    result = evaluate("kuhn_poker", players, games=60, **QUIET)
    mute, folds = (result[name].metrics for name in players)
    assert "regret" not in mute
    assert mute["reward"].low < folds["reward"].mean < mute["reward"].high


def test_a_truncated_game_keeps_its_raw_result(tmp_path, monkeypatch):
    monkeypatch.setattr(type(load_scoring("leduc_poker", {}).game), "max_moves", 3)
    evaluate("leduc_poker", ["random"], games=20, out=tmp_path, progress=False)
    query = """SELECT DISTINCT truncated, adjusted_reward IS NULL AS raw
        FROM seats JOIN games USING (game_id) ORDER BY 1"""
    rows = Store(tmp_path).rows(query)
    assert [tuple(row.values()) for row in rows] == [(False, False), (True, True)]


@pytest.mark.parametrize("without", ["grade", "run"])
def test_nothing_is_graded_without_grading_or_in_a_forecast(without, monkeypatch):
    from llm_envs.arena.plan.evaluations import plan_evaluation
    from llm_envs.arena.run.forecast import forecast

    monkeypatch.setattr(ExactGrader, "sample_values", None)
    monkeypatch.setattr(ExactLuckRemover, "rewards", None)
    if without == "grade":
        assert evaluate("kuhn_poker", [caller], games=4, grade=False, **QUIET).finished
    else:
        plan = plan_evaluation("kuhn_poker", [caller], None, 4, None, 0, None, True, {})
        assert forecast(plan).players[0].calls >= 4


def hold_reviews(monkeypatch, until):
    """Make each review of a model's game wait for `until`, which may also raise."""

    def held(scoring, request):
        # A request without styles grades the moves so far of a game that goes on.
        if False in request.graded.values() and request.styles is not None:
            until()
        return review.review(scoring, request)

    monkeypatch.setattr(run_workers, "review", held)


def test_calls_go_on_during_a_review_until_too_many_games_wait(provider, monkeypatch):
    monkeypatch.setattr(runner, "MOST_UNREVIEWED", 5)
    provider.answer, seen = any_legal_move, []

    def until_the_calls_stop():
        deadline = time.monotonic() + 60
        while len(provider.requests) < 5 + 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        while not seen or seen[-1] != len(provider.requests):
            seen.append(len(provider.requests))
            time.sleep(0.5)
        monkeypatch.setattr(run_workers, "review", review.review)

    hold_reviews(monkeypatch, until_the_calls_stop)
    players = {"m": provider.settings()}
    result = evaluate("kuhn_poker", players, against="call", games=40, concurrency=2, **QUIET)
    assert (seen[-1], result["m"].games) == (5 + 2, 40)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_run_stopped_in_a_review_resumes_to_the_same_result(
    provider, tmp_path, monkeypatch, workers
):
    provider.answer = any_legal_move
    settings = {"games": 12, "progress": False}
    unbroken = evaluate("leduc_poker", {"m": provider.settings()}, out=None, **settings)
    calls, reviews = len(provider.requests), iter(range(100))

    def fail_the_fourth():
        if next(reviews) >= 3:
            raise OSError("stopped")

    with monkeypatch.context() as patch:
        patch.setattr(runner, "MOST_UNREVIEWED", 2)
        hold_reviews(patch, fail_the_fourth)
        with pytest.raises(OSError, match="stopped"):
            evaluate("leduc_poker", {"m": provider.settings()}, out=tmp_path, **settings)
    resumed = resume(out=tmp_path, workers=workers, progress=False)
    assert results(resumed) == results(unbroken)
    assert len(provider.requests) == 2 * calls


def test_the_leaderboard_ranks_as_eval_does_and_takes_raw_games_too(tmp_path):
    players, settings = ["random", "call", "raise"], {"out": tmp_path, "progress": False}
    result = evaluate("leduc_poker", players, games=100, **settings)
    (board,) = leaderboard(tmp_path).boards
    for name in players:
        gap = (board[name].rating.mean - board["nash"].rating.mean) / 1000
        assert gap == pytest.approx(result[name].metrics["reward"].mean, abs=0.01)
    evaluate("leduc_poker", players, games=100, seed=1, grade=False, **settings)
    (mixed,) = leaderboard(tmp_path).boards
    assert mixed["call"].games == 200
    exact, pooled = result["call"].metrics["reward"], mixed["call"].metrics["reward"]
    assert pooled.low < exact.mean < pooled.high
    assert pooled.half_width < mixed["call"].metrics["reward_raw"].half_width


def test_a_knockout_is_decided_without_the_luck():
    for seed in range(4):
        players = ["nash", "raise"]
        result = tournament("leduc_poker", players, format="knockout", games=2, seed=seed, **QUIET)
        assert result.champion == "nash"


def test_adjusted_win_rates_beyond_the_bounds_give_an_interval_within_them():
    found = estimate(np.array([1.2, 1.1, 0.9, 1.15]), np.ones(4), 0, 1)
    assert 0 < found.low < found.mean == found.high == 1


def test_the_score_covers_when_only_rare_blunders_are_left():
    rng, covered = np.random.default_rng(0), []
    weak, strong = np.full(50, -1.0), np.zeros(50)
    for _ in range(300):
        player = np.where(rng.random(50) < 0.04, -rng.exponential(2, 50), 0)
        own = estimate(player + 1, np.ones(50), -12, 14)
        score = with_tails(relative_score(player, weak, strong), own, player)
        covered.append(score.low <= 1 - 0.04 * 2 <= score.high)
    assert np.mean(covered) > 0.93


def team_games(rng, strengths, deals, noise):
    """Four against three, with roles dealt at random and each deal played in every rotation."""
    sides = np.array([0, 0, 0, 0, 1, 1, 1])
    splits = np.array([rng.permutation(sides) for _ in range(400)])
    signs, weights = 1 - 2 * splits, np.where(splits, -1 / 3, 1 / 4)
    player, side, reward, luck = [], [], [], []
    for _ in range(deals):
        lineup, dealt = (
            rng.permutation(np.resize(rng.permutation(len(strengths)), 7)),
            rng.integers(400),
        )
        for turn in range(7):
            seated = np.roll(lineup, turn)
            chances = expit((weights @ strengths[seated] + 80) / POINTS)
            paid = signs[dealt] * (1 if rng.random() < chances[dealt] else -1)
            expected = (signs * (2 * chances[:, None] - 1)).mean(axis=0)
            player.append(seated)
            side.append(splits[dealt])
            reward.append(paid)
            luck.append(paid - expected - signs[dealt] * rng.normal(0, noise))
    game = np.repeat(np.arange(7 * deals), 7)
    columns = map(np.concatenate, (player, side, reward))
    return Seats(game, game // 7, *columns, luck=np.concatenate(luck))


@pytest.mark.parametrize("deals", [10, 60])
def test_ratings_of_teams_are_narrower_without_the_luck_and_still_cover(deals):
    rng, covered, narrowing = np.random.default_rng(0), [], []
    for _ in range(25):
        truth = rng.normal(0, 150, 7)
        seats = team_games(rng, truth, deals, noise=0.3)
        adjusted, raw = (
            Ratings(each).centred(seats.groups()) for each in (seats, replace(seats, luck=None))
        )
        for one, other, value in zip(adjusted, raw, 1200 + truth - truth.mean(), strict=True):
            covered.append(one.low <= value <= one.high)
            narrowing.append(one.half_width / other.half_width)
    assert np.mean(covered) > 0.92
    assert np.mean(narrowing) < 0.6


def test_a_cluster_grades_and_removes_luck_as_this_process_does(tmp_path):
    from distributed import LocalCluster

    def rows(**where):
        players = {"m": lambda messages: "call", "random": "random"}
        run = evaluate("leduc_poker", players, games=12, out=tmp_path, progress=False, **where).run
        store = Store(tmp_path, run)
        return [
            store.rows(f"SELECT * EXCLUDE (run, game_id) FROM {table} ORDER BY ALL")
            for table in ("seats", "moves", "measures")
        ]

    settings = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster:
        seats, moves, measures = rows(cluster=cluster.scheduler_address)
        assert "review" in cluster.scheduler.task_prefixes
    assert [seats, moves, measures] == rows()
    assert any(each["adjusted_reward"] != each["reward"] for each in seats)
    assert {each["player"] for each in moves if each["regret"]} == {"m", "random"}
