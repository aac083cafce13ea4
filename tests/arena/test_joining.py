"""Joined runs, the leaderboard of one-seat games, and comparisons."""

import json
import re

import numpy as np
import pytest
from scipy import stats

from benchmarks.intervals import played
from llm_envs import UsageError
from llm_envs.arena import (
    Store,
    compare,
    evaluate,
    extend,
    forecast,
    join,
    leaderboard,
    load_run,
    tournament,
)
from llm_envs.arena.analysis.differences import Gap, corrected
from llm_envs.arena.analysis.measurements import Sums
from llm_envs.arena.analysis.solo_boards import overlapping_gap
from llm_envs.arena.analysis.statistics import (
    TAIL,
    estimate,
    interval_of_mean,
    largest_stake,
    mean_of_independent,
)
from llm_envs.core.scoring import Metric
from llm_envs.llm import ModelError
from tests.arena.published import SMALL, any_open_cell, shots, small_study
from tests.provider import first_open_cell

QUIET = {"grade": False, "progress": False}


def numbers(result):
    return result.players, result.differences


def test_joined_runs_read_as_one_run_of_all_their_players(tmp_path):
    first = shots({"hunt": "hunt", "a": first_open_cell}, tmp_path)
    second = shots({"b": any_open_cell, "hunt": "hunt", "density": "density"}, tmp_path, games=12)
    joined = join([first.run, second.folder], tmp_path)
    whole = shots({"hunt": "hunt", "a": first_open_cell, "b": any_open_cell, "density": "density"})
    assert [each.metrics for each in joined.players] == [each.metrics for each in whole.players]
    assert joined.differences == whole.differences
    assert [each.name for each in joined.yardsticks] == ["random", "sweep"]
    assert (joined["b"].games, joined["b"].counted_share) == (8, 8 / 12)
    assert "only the deals that all have completed" in str(joined)


def test_joined_studies_read_as_one(tmp_path):
    runs = [small_study([name], tmp_path).run for name in ("hunt", "random")]
    assert numbers(join(runs, tmp_path)) == numbers(small_study(["hunt", "random"]))
    with pytest.raises(UsageError, match="only one of them has board_6"):
        join([runs[0], small_study(["hunt"], tmp_path, sizes=[5]).run], tmp_path)


def test_namesakes_are_kept_apart(tmp_path):
    entries = [
        {"m": first_open_cell, "p": "hunt"},
        {"m": any_open_cell, "p": "random", "density": "hunt"},
    ]
    joined = join([shots(each, tmp_path).run for each in entries], tmp_path)
    assert [each.name for each in joined.players] == ["m #1", "p #1", "m #2", "p #2", "density #2"]
    assert joined["density #2"].metrics == joined["p #1"].metrics != joined["density"].metrics


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"seed": 1}, "seed: 0 and 1"),
        ({"options": SMALL | {"players": 2, "size": 6}}, "option size: 5 in the first, 6 in"),
        ({"against": "hunt"}, "opponent: random #.* in the first, hunt #"),
        ({"grade": True}, "grading: --no-grade in the first"),
    ],
)
def test_runs_under_other_conditions_are_refused_with_the_reason(other, cause, tmp_path):
    same = {"options": SMALL | {"players": 2}, "against": "random", "games": 2}
    runs = [shots(["hunt"], tmp_path, **settings).run for settings in (same, same | other)]
    with pytest.raises(UsageError, match=cause):
        join(runs, tmp_path)


def test_tournaments_are_rated_together_but_not_with_an_evaluation(tmp_path):
    settings = {"games": 6, "options": SMALL, "out": tmp_path, **QUIET}
    runs = [
        tournament("battleship", ["hunt", other], seed=seed, **settings).run
        for seed, other in enumerate(["random", "density"])
    ]
    assert join(runs, tmp_path).boards == leaderboard(tmp_path).boards
    with pytest.raises(UsageError, match="kind: a tournament in the first"):
        join([runs[0], shots(["hunt"], tmp_path).run], tmp_path)


def test_a_stopped_study_has_no_mean_until_every_task_has_a_score(tmp_path):
    def fails_on_six(messages):
        if "\nF . " in messages[1]["content"]:
            raise ModelError("down")
        return first_open_cell(messages)

    with pytest.raises(ModelError):
        small_study({"m": fails_on_six}, tmp_path, games=10)
    card = load_run(Store(tmp_path).folders()[0].plan.run, tmp_path)
    assert "board_6" in card.no_score
    assert not any("score" in each.metrics for each in card.players)
    assert "mean score  " not in str(card)


def test_runs_of_positions_are_joined_on_those_that_both_have(tmp_path):
    def asked(players, count, out=tmp_path):
        return evaluate("leduc_poker", players, positions=count, out=out, progress=False)

    joined = join([asked(["call"], 30).run, asked(["raise"], 20).run], tmp_path)
    whole = asked(["call", "raise"], 20, None)
    for name in ("call", "raise"):
        assert joined[name].metrics["score"].mean == whole[name].metrics["score"].mean
    assert joined.differences == whole.differences


def test_a_one_seat_game_is_ranked_by_its_metric_over_all_runs(tmp_path):
    first = shots(["hunt"], tmp_path, games=60)
    shots(["hunt", "late=density"], tmp_path, games=60)
    other = shots(["hunt"], tmp_path, games=30, seed=1)
    (board,) = leaderboard(tmp_path, "battleship").boards
    assert {each.name for each in board.players[:2]} == {"density", "late"}
    assert (board["hunt"].games, board["hunt"].deals, board.deals) == (90, 90, 90)
    means = [each["hunt"].metrics["shots"].mean for each in (first, other)]
    assert board["hunt"].metrics["shots"].mean == pytest.approx(np.average(means, weights=[2, 1]))
    assert board["late"].tied_with == ["density"]
    assert board.as_dict()["metric"] == "shots"


@pytest.mark.parametrize("kind", [evaluate, tournament])
def test_a_game_that_several_runs_hold_counts_once(kind, tmp_path):
    def board_after(grade):
        kind("kuhn_poker", ["call", "nash"], games=20, grade=grade, out=tmp_path / "both")
        return leaderboard(tmp_path / "both").boards[0]

    kind("kuhn_poker", ["call", "nash"], games=20, out=tmp_path / "one")
    (once,) = leaderboard(tmp_path / "one").boards
    assert board_after(grade=False).games == once.games
    for board in (board_after(grade=True), board_after(grade=True)):
        assert (board.games, board.players) == (once.games, once.players)


def test_a_models_games_count_each_time_and_its_yardsticks_once(tmp_path):
    for _ in range(2):
        evaluate("kuhn_poker", {"m": lambda messages: "call"}, games=10, out=tmp_path, **QUIET)
    (board,) = leaderboard(tmp_path).boards
    assert (board["m"].games, board["fold"].games, board.deals) == (20, 10, 5)


def test_any_two_players_are_compared_in_the_order_given(tmp_path):
    result = shots(["hunt", "random", "density"], tmp_path, games=30)
    for source in (result, leaderboard(tmp_path)):
        ((*pair, gap),) = compare(source, ["sweep", "hunt"]).differences
        by_deal = result["sweep"].by_deal["shots"] - result["hunt"].by_deal["shots"]
        assert (pair, gap.mean) == (["sweep", "hunt"], pytest.approx(by_deal.mean()))
        assert gap.low < gap.mean < gap.high
    alone, among = (compare(result, names) for names in (["density", "hunt"], []))
    assert len(among.differences) == 3
    assert alone["density", "hunt"].estimate.p_value <= among["density", "hunt"].estimate.p_value
    with pytest.raises(UsageError, match="Did you mean 'hunt'"):
        compare(result, ["hunnt", "density"])


def gap_of(values):
    return Gap(interval_of_mean(values, np.ones(len(values)), -np.inf, np.inf))


def test_the_p_values_are_students_with_holms_correction():
    samples = [np.arange(-4.0, 5) + shift for shift in (1, 3.5, 2.5)]
    least, middle, most = sorted(stats.ttest_1samp(each, 0).pvalue for each in samples)
    found = corrected({("a", str(n)): gap_of(each) for n, each in enumerate(samples)})
    expected = [most, 3 * least, 2 * middle]
    assert [each.estimate.p_value for each in found] == pytest.approx(expected, rel=0.01)


def test_equal_players_are_seldom_told_apart_however_many():
    rng, alone, together = np.random.default_rng(0), [], []
    for _ in range(100):
        results = rng.normal(size=(8, 40))
        found = corrected(
            {(a, b): gap_of(results[a] - results[b]) for a in range(8) for b in range(a)}
        )
        alone.append(any(each.estimate.low > 0 or each.estimate.high < 0 for each in found))
        together.append(any(each.told_apart for each in found))
    assert np.mean(together) <= 0.07 < 0.3 < np.mean(alone)


@pytest.mark.parametrize("shared", [0, 10, 30])
def test_a_gap_between_players_on_partly_shared_deals_covers_the_truth(shared):
    rng, covered = np.random.default_rng(0), []
    counts = np.zeros((2, 60 - shared))
    counts[0, :30] = counts[1, -30:] = 1
    for _ in range(400):
        results = rng.normal(0, 8, 60 - shared) + rng.normal([[50], [45]], 4, counts.shape)
        sums = np.stack([results * counts, counts], axis=1)
        found = overlapping_gap(*sums, Metric("shots", "shots", ".1f")).interval(TAIL)
        covered.append(found.low <= 5 <= found.high)
    assert 0.93 <= np.mean(covered) <= 0.985


@pytest.mark.parametrize("deals", [5, 100])
def test_the_mean_score_covers_the_truth(deals):
    rng, chances, covered = np.random.default_rng(0), np.linspace(0.3, 0.95, 8), []
    for _ in range(300):
        tasks = 1.0 * (rng.random((8, deals)) < chances[:, None])
        found = mean_of_independent([estimate(each, np.ones(deals), 0, 1) for each in tasks])
        covered.append(found.low <= chances.mean() <= found.high)
    assert np.mean(covered) >= 0.94


def test_one_player_under_two_names_differs_by_exactly_nothing():
    result = evaluate("web_of_lies", ["solver", "twin=solver"], games=10, out=None, **QUIET)
    ((_, _, gap),) = result.differences
    assert (gap.low, gap.mean, gap.high) == (0, 0, 0)
    # Two models that have agreed so far may yet differ.
    models = shots({"a": first_open_cell, "b": first_open_cell}, games=3)
    assert models.differences[0].estimate.high > 0
    assert "same on every deal" in str(models)


def test_a_player_that_always_folds_is_not_said_to_be_able_to_win():
    result = evaluate("holdem", ["fold"], games=120, options={"players": 6}, out=None, **QUIET)
    for name in ("bb_per_100", "bb_per_100_raw"):
        assert -40 < result["fold"].metrics[name].low < result["fold"].metrics[name].high < 10


@pytest.mark.slow
def test_the_narrower_interval_of_a_player_that_always_folds_covers_the_truth():
    found, metrics = played("holdem", ["fold"], 4000, False, against="equity")
    (totals, counts), metric = found["fold", "bb_per_100"], metrics["bb_per_100"]
    for deals in (5, 15, 60):
        covered = []
        for sample in np.random.default_rng(0).integers(len(totals), size=(500, deals)):
            staked = largest_stake(totals[sample], 2, metric.high)
            each = Sums(metric, totals[sample], counts[sample], staked=staked).estimate()
            covered.append(each.low <= totals.mean() <= each.high)
        assert np.mean(covered) >= 0.93


def test_games_deals_and_seats_are_counted_apart(tmp_path):
    result = tournament("secret_hitler", ["random", "loyal"], games=42, out=tmp_path, **QUIET)
    assert (result.games, result.deals) == (42, 6)
    assert [(each.games, each.seats) for each in result.players] == [(42, 147)] * 2
    stored = Store(tmp_path).player_stats()
    assert (set(stored.games), set(stored.seats)) == ({42}, {147})
    assert "42 games are only 6 deals" in str(result)
    # So few deals do not determine a rating by role.
    assert {each.low for each in result["loyal"].by_role.values()} == {None}
    assert "no rating as fascist, hitler, liberal" in str(result)


def test_a_prompts_digest_tells_whether_it_asks_for_speech(tmp_path):
    seen = []

    def model(messages):
        seen.append('"say"' in str(messages))
        return "fold"

    def run(kind, players, **more):
        seen.clear()
        result = kind("holdem", players, games=2, out=tmp_path, **more, **QUIET)
        query = "SELECT prompt_version FROM players WHERE player = 'm'"
        return result.run, set(seen), Store(tmp_path, result.run).rows(query)[0]["prompt_version"]

    alone = run(evaluate, {"m": model}, against="call")
    heard = run(tournament, {"m": model, "call": "call"})
    assert (alone[1], heard[1]) == ({False}, {True})
    assert alone[2] != heard[2]
    assert run(evaluate, {"m": model}, against="random")[1:] == alone[1:]
    assert run(evaluate, {"m": model}, against=lambda messages: "fold")[1:] == heard[1:]
    late = evaluate("holdem", ["fold"], against="call", games=2, out=tmp_path, **QUIET).run
    assert extend(late, {"m": model}, out=tmp_path, progress=False).section.prompts["m"] == alone[2]


def test_runs_whose_models_were_and_were_not_asked_to_speak_do_not_join(tmp_path):
    def run(name):
        players = {name: lambda messages: "fold"}
        return evaluate("holdem", players, against="call", games=2, out=tmp_path, **QUIET).run

    earlier, later = run("a"), run("b")
    plan = json.loads((path := tmp_path / earlier / "plan.json").read_text())
    del plan["sections"][0]["silenced"]  # As release 0.1.0 had it, which always asked.
    path.write_text(json.dumps(plan))
    with pytest.raises(UsageError, match="not asked to speak: none in the first, the players in"):
        join([earlier, later], tmp_path)


def test_a_player_that_always_folds_is_rated_as_closely_as_it_is_measured(tmp_path):
    evaluate("leduc_poker", ["fold"], games=100, out=tmp_path, progress=False)
    (board,) = leaderboard(tmp_path).boards
    assert board["fold"].rating.half_width < 80
    assert "fold" not in board["raise"].tied_with


def test_no_interval_is_printed_that_only_shows_a_metrics_range():
    result = evaluate("leduc_poker", ["nash"], games=20, out=None, progress=False)
    regret = result["nash"].metrics["regret"]
    assert (regret.mean, regret.high) == (0, pytest.approx(26 * (1 - TAIL ** (1 / 10))))
    assert "none found" in str(result)
    assert f"{regret.high:.3f}" not in str(result)
    for tasks in ("leduc_poker", "leduc_poker,kuhn_poker"):
        few = str(forecast(tasks, ["random"], games=4))
        assert "too few" in few
        assert set(re.findall(r"±[\d.]*\d", few)) == {"±0.5"}
    least = forecast("leduc_poker", ["random"], games=4).tasks[0].least_size
    enough, fewer = (forecast("leduc_poker", ["random"], games=n) for n in (least, least - 2))
    assert enough.half_width <= 0.5 < fewer.half_width
    assert "too few to tell" in str(evaluate("leduc_poker", ["nash"], positions=2, out=None))
    assert "±0.1" in str(forecast("leduc_poker", ["random"], positions=200))
