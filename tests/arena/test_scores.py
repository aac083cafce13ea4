"""The score's scale, and what the tables say beside it."""

import itertools
import json

import pytest

import llm_envs
from llm_envs.arena import Store, StoredGame, evaluate, export, tournament
from llm_envs.arena.reports.commentary import retell
from llm_envs.core import registry
from llm_envs.core.scoring import Judge, Metric, Scoring
from tests.arena.own_games import BET, Kuhn, Reckless, Sound, Stalling, Timid
from tests.arena.test_evaluation import InOrder, run
from tests.provider import first_open_cell
from tests.viewer.served import served

QUIET = {"out": None, "progress": False}


@pytest.fixture(autouse=True)
def no_game_stays_registered(monkeypatch):
    monkeypatch.setattr(registry, "OUTSIDE_GAMES", {})
    monkeypatch.setattr("llm_envs.core.registry._register_ids", lambda name: None)


def scores(result):
    return {each.name: each.metrics["score"].mean for each in (*result.players, *result.yardsticks)}


def test_an_own_game_is_scored_by_reward_and_not_by_wins():
    llm_envs.register(Kuhn, {"timid": Timid, "sound": Sound})
    result = evaluate("my_kuhn", ["timid", "sound"], games=2000, **QUIET)
    assert result["sound"].metrics["win_rate"].mean == 0.5
    # By enumeration, sound wins 5/24 of a chip a game from random, and timid loses 1/2.
    for name, reward in (("sound", 5 / 24), ("timid", -1 / 2)):
        assert result[name].metrics["reward"].low < reward < result[name].metrics["reward"].high
    # Betting every card wins 3/8 from random, so sound is no top for a scale.
    assert result["last_legal"].metrics["reward"].mean == pytest.approx(3 / 8, abs=0.08)
    assert "worse reward than last_legal" in result.no_score


def test_an_own_games_zero_is_its_best_blind_player():
    class Always(llm_envs.Policy):
        def act(self, observation):
            return BET

    llm_envs.register(Kuhn, {"sound": Sound})
    result = evaluate("my_kuhn", [Always], against="last_legal", games=200, **QUIET)
    blind = [scores(result)[name] for name in ("random", "first_legal", "last_legal", "Always")]
    assert (max(blind), scores(result)["sound"]) == (0, 1)


def test_an_own_game_is_rated_by_reward_and_not_by_wins():
    llm_envs.register(Kuhn, {"sound": Sound})
    result = tournament("my_kuhn", ["random", "sound"], games=2000, **QUIET)
    assert result["sound"].wins == result["random"].wins
    assert result["sound"].rating.low > result["random"].rating.high


@pytest.mark.parametrize(
    ("policies", "games", "reason"),
    [
        ({"sound": Sound, "reckless": Reckless}, 1000, "reversed"),
        ({"sound": Sound}, 4, "cannot tell sound from"),
        ({}, 100, "no baseline"),
    ],
)
def test_ends_that_are_reversed_or_level_give_no_score(policies, games, reason):
    llm_envs.register(Kuhn, policies)
    result = evaluate("my_kuhn", [Timid], games=games, **QUIET)
    assert reason in result.no_score
    assert f"No score: {result.no_score}" in str(result)
    assert '"score"' not in result.to_json()


@pytest.mark.parametrize("declared", [True, None])
def test_a_metric_may_be_better_low(declared):
    class Losses(Judge):
        def outcome(self, reward):
            return {"loss": -reward}

    class ByLoss(Scoring):
        judge, blind, strongest = Losses, ("timid", "random"), "sound"
        metrics = (Metric("loss", "loss", ".2f", lower_is_better=declared),)

    llm_envs.register(Kuhn, {"timid": Timid, "sound": Sound}, ByLoss)
    result = evaluate("my_kuhn", ["timid"], games=600, **QUIET)
    assert (result.zero, scores(result)["timid"] < 0) == ("random", True)


def test_folding_every_hand_scores_nothing():
    result = evaluate("holdem", ["fold"], against="call", games=2000, grade=False, **QUIET)
    assert scores(result)["fold"] <= 0 == scores(result)[result.zero]
    assert f"0 is {result.zero}, 1 is cfr" in str(result)


def test_firing_row_by_row_scores_nothing():
    result = evaluate("battleship", [InOrder], games=100, grade=False, **QUIET)
    assert result["InOrder"].metrics["shots"].high < result["random"].metrics["shots"].low
    assert (result.zero, scores(result)["InOrder"]) == ("sweep", 0)


def test_a_moves_amounts_are_stored_and_replayed(tmp_path):
    class Offers(llm_envs.Policy):
        def act(self, observation):
            return llm_envs.Move(BET, amounts=(2, 0, 5))

    llm_envs.register(Stalling)
    evaluate("stalling", [Offers], games=2, out=tmp_path, progress=False)
    row = Store(tmp_path).rows("FROM moves WHERE amounts IS NOT NULL")[0]
    assert row["amounts"] == [2, 0, 5]
    assert StoredGame.load(row["game_id"], tmp_path).replay().moves[-1].amounts == (2, 0, 5)


def test_a_truncated_game_is_stored_replayed_and_shown_as_such(tmp_path, capsys):
    llm_envs.register(Stalling, {"timid": Timid})
    settings = {"games": 4, "out": tmp_path, "progress": False}
    result = evaluate("stalling", ["timid"], against="timid", **settings)
    assert (result["timid"].truncated, result["random"].truncated) == (4, 0)
    assert "truncated" in str(result)
    assert tournament("stalling", ["timid", "b=timid"], **settings)["b"].truncated == 4
    rows = Store(tmp_path).rows("FROM games WHERE truncated")
    assert [row["moves"] for row in rows] == [20] * 12  # With those of first_legal.
    game_id = rows[0]["game_id"]
    assert StoredGame.load(game_id, tmp_path).replay().truncated
    retell(StoredGame.load(game_id, tmp_path))
    assert capsys.readouterr().out.count("was truncated") == 1
    logs = export("logs", tmp_path / "logs", out=tmp_path, game_id=game_id)
    assert "was truncated" in (logs / "public.log").read_text()
    with served(tmp_path) as client:
        assert client.ask(f"games/{game_id}")["truncated"]


def test_first_tries_are_shown_when_no_move_is_a_fallback():
    turns = itertools.count()

    def careless(messages):
        is_first_try = len(messages) == 2
        return "Hmm." if is_first_try and next(turns) % 4 == 0 else first_open_cell(messages)

    result = run([careless], concurrency=1, grade=False)
    (player,) = json.loads(result.to_json())["players"]
    decisions = next(turns)
    assert player["first_try_rate"] == (decisions - len(range(0, decisions, 4))) / decisions
    assert player["metrics"]["fallback_rate"]["mean"] == 0
    assert "first try" in str(result)
    assert f"{player['first_try_rate']:.1%}" in str(result)
