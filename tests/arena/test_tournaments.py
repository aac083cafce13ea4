import csv
import io
import json
import os
import signal
from collections import Counter
from itertools import combinations

import pytest

import llm_envs
from llm_envs import UsageError
from llm_envs.arena import (
    Store,
    evaluate,
    evaluate_all,
    leaderboard,
    read_tournament,
    report,
    tournament,
)
from llm_envs.arena.plan.schedules import planned_games, stages
from llm_envs.arena.plan.tournaments import plan_tournament
from llm_envs.arena.reports.formats import as_csv, as_markdown
from tests.arena.test_evaluation import SMALL, InOrder
from tests.provider import any_legal_move

LADDER = ["random", "hunt", "density"]


def duel(players=LADDER, **settings):
    settings = {"options": SMALL, "out": None, "progress": False} | settings
    return tournament("battleship", players, **settings)


def without_ids(result):
    return {key: value for key, value in result.as_dict().items() if key not in ("run", "runs")}


def test_a_round_robin_ranks_the_ladder(tmp_path):
    result = duel(games=400, out=tmp_path)
    assert [each.name for each in result.players] == LADDER[::-1]
    assert (result.games, {each.games for each in result.players}) == (402, {268})
    assert sum(each.rating.mean for each in result.players) == pytest.approx(3600)
    assert sum(each.elo for each in result.players) == pytest.approx(3600)
    assert result["random"].tied_with == []
    seats = Store(tmp_path).sql("SELECT count(*) AS n FROM seats GROUP BY player, seat")
    assert set(seats.n) == {134}


@pytest.mark.parametrize(("entrants", "fill"), [(3, None), (3, "random"), (7, None), (10, None)])
def test_mixed_tables_even_out_seats_and_company(entrants, fill):
    players = {f"p{number}": "loyal" for number in range(entrants)}
    prepared, _ = plan_tournament("secret_hitler", players, fill=fill, games=205)
    (stage,) = stages(prepared.plan, None)
    matches = list(stage())
    assert [each.number for each in matches] == list(range(planned_games(prepared.plan)))
    assert len(matches) == 210
    seats = Counter(each for match in matches for each in enumerate(match.players))
    assert len({seats[seat, name] for seat in range(7) for name in players}) == 1
    met = Counter(
        pair
        for match in matches[::7]
        for pair in combinations(sorted(set(match.players) - {fill}), 2)
    )
    assert max(met.values()) - min(met.values()) <= 3


def test_social_games_are_rated_by_role():
    result = tournament("secret_hitler", ["random", "loyal"], games=70, out=None, progress=False)
    assert set(result["loyal"].by_role) == {"liberal", "fascist", "hitler"}
    assert len(result.advantages) == 2
    assert "rating as" in str(result)


def test_poker_is_rated_from_chips_not_pots():
    class Shover(llm_envs.Policy):
        def act(self, observation):
            return observation["action_mask"].nonzero()[0][-1]

    result = tournament(
        "holdem", ["equity", Shover], games=2000, grade=False, out=None, progress=False
    )
    equity, shover = result["equity"], result["Shover"]
    assert shover.wins > equity.wins
    lead = equity.rating.mean - shover.rating.mean
    assert 0 < lead == pytest.approx(100 * equity.metrics["reward"].mean, rel=0.02)


def test_a_knockout_has_byes_and_breaks_ties():
    players = {"a": InOrder, "b": "random", "c": "hunt", "d": InOrder, "e": "density"}
    result = duel(players, format="knockout", games=240)
    assert [(tie.first, tie.second) for tie in result.bracket[:4]] == [
        ("a", None),
        ("d", "e"),
        ("b", None),
        ("c", None),
    ]
    assert (result.champion, result.games) == ("e", 240)
    (tie,) = duel({"a": InOrder, "d": InOrder}, format="knockout", games=2).bracket
    assert (tie.winner, tie.games, tie.lead) == ("a", 8, 0)


def test_runs_add_up_but_other_rules_and_prompts_are_kept_apart(provider, tmp_path):
    provider.answer = any_legal_move
    for seed, personality in enumerate(["calm", "calm", "angry"]):
        players = {"=m": provider.settings(personality=personality), "hunt": "hunt"}
        duel(players, games=2, seed=seed, out=tmp_path)
    duel({"<b>|": "random", "y": "density"}, games=2, out=tmp_path)
    duel(games=2, options={"size": 6, "fleet": (2,)}, out=tmp_path)
    boards = leaderboard(tmp_path)
    small, other = sorted(boards.boards, key=lambda board: board.section.options["size"])
    assert (small.games, other.games) == (8, 6)
    assert sorted(each.games for each in small.players if each.name.startswith("=m #")) == [2, 4]
    assert [each.group for each in small.players] == [1, 1, 1, 2, 2]
    assert small["hunt"].tied_with
    assert "No chain of games" in str(boards)
    assert r"\<b\>\|" in as_markdown(boards)
    assert "'=m" in {row["player"][:3] for row in csv.DictReader(io.StringIO(as_csv(boards)))}
    page = report(boards, tmp_path / "report.html").read_text()
    assert ("<b>" in page, page.count("<img"), "://" in page) == (False, 2, False)


def test_the_results_are_the_same_however_the_work_is_split(tmp_path):
    marker = tmp_path / "killed"

    class Dies(InOrder):
        def act(self, observation):
            if os.getpid() != home and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().act(observation)

    home, players = os.getpid(), [*LADDER, Dies]
    alone = without_ids(duel(players, games=300))
    assert without_ids(duel(players, games=300, workers=2)) == alone
    marker.unlink()

    from distributed import LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster:
        result = duel(players, games=300, cluster=cluster.scheduler_address, out=tmp_path)
    assert marker.exists()
    assert without_ids(result) == alone
    assert list(Store(tmp_path).sql("FROM games ORDER BY number").number) == list(range(300))


def test_a_file_says_what_the_arguments_say(tmp_path):
    (tmp_path / "cup.toml").write_text(
        'game = "battleship"\ngames = 12\nout = "here"\nplayers = ["random", "hunt", "density"]\n'
        "[options]\nsize = 5\nfleet = [3, 2]\n"
    )
    result = tournament(**read_tournament(tmp_path / "cup.toml"))
    assert result.folder.parent == tmp_path / "here"
    assert without_ids(result) == without_ids(duel(games=12))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"players": ["hunt"]}, "two different players"),
        ({"format": "knokout"}, "Did you mean 'knockout'"),
        ({"options": {"players": 1}}, "one seat"),
        ({"budgett": 1}, "Did you mean 'budget'"),
        ({"workers": 0}, "workers is from 1"),
    ],
)
def test_wrong_usage_is_named(settings, cause):
    with pytest.raises(UsageError, match=cause):
        duel(**settings)


def test_precision_plays_until_the_interval_is_narrow():
    settings = {"options": SMALL, "grade": False, "out": None, "progress": False}
    result = evaluate("battleship", ["hunt", "density"], precision=0.5, **settings)
    widest = max(each.metrics["shots"].half_width for each in result.players)
    assert 0.4 < widest <= 0.5
    (difference,) = result.differences
    hunt, density = (each.metrics["shots"].mean for each in result.players)
    assert difference.estimate.mean == pytest.approx(hunt - density)
    assert (
        evaluate("battleship", ["hunt"], precision=0.01, games=50, **settings)["hunt"].games == 50
    )


def test_precision_ends_with_the_budget(provider):
    player = {"m": provider.settings(price={"input": 1, "output": 10}, max_tokens=20)}
    settings = {"options": SMALL, "grade": False, "out": None, "concurrency": 2}
    result = evaluate("battleship", player, precision=0.01, budget=0.03, **settings)
    assert (result.finished, result["m"].games > 3) == (False, True)
    assert result["m"].cost <= 0.03
    assert "budget" in str(result)


def test_the_suite_covers_every_game(tmp_path):
    result = evaluate_all(["random"], games=2, grade=False, out=tmp_path, progress=False)
    assert {task.game for task in result.tasks} == set(llm_envs.core.registry.built_in_games())
    assert json.loads(result.to_json())["suite"] == result.suite
    assert all(task.section.task in str(result) for task in result.tasks)
    assert report(result, tmp_path / "all.html").read_text().count("<section>") > len(result.tasks)
