"""`eval --positions`, with players whose scores can be worked out from the rows alone."""

import json
import shutil

import numpy as np
import pytest

from llm_envs import Policy, UsageError, arena, positions
from llm_envs.arena.api import run_plan
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.arena.plan.players import read_players
from llm_envs.arena.plan.positions import plan_given_positions
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.core.env import GameEnv
from llm_envs.core.seeds import derive
from llm_envs.positions.cache import CACHE_VARIABLE
from llm_envs.viewer.catalogue import Catalogue, GameFilter
from tests.command import llm_envs_command
from tests.provider import any_legal_move

GAME, COUNT = "leduc_poker", 40


@pytest.fixture(scope="module")
def rows():
    return list(positions.generate(GAME, COUNT, split="test"))


def evaluate(players, out=None, game=GAME, count=COUNT, **more):
    return arena.evaluate(game, players, positions=count, out=out, progress=False, **more)


def score_of(rewards, rows):
    chance = np.mean([row["chance"] for row in rows])
    return (np.mean(rewards) - chance) / (1 - chance)


def test_models_get_the_rows_prompts_once_each_and_their_rewards(rows):
    best, asked = {str(row["prompt"]): row["best"] for row in rows}, []

    def mute(messages):
        asked.append(str(messages))
        return "Hm."

    players = {"sage": lambda chat: best[str(chat)], "caller": lambda _: "call", "mute": mute}
    result = evaluate(players | {"random": "random"})
    assert sorted(asked) == sorted(str(row["prompt"]) for row in rows)
    calls = [positions.reward(row, "call") for row in rows]
    expected = {
        "sage": 1,
        "caller": score_of(calls, rows),
        "mute": score_of([0], rows),
        "random": 0,
    }
    assert {name: result[name].metrics["score"].mean for name in expected} == pytest.approx(
        expected
    )
    assert result["sage"].metrics["regret"].mean == 0
    assert result["sage"].metrics["best_move_rate"].mean == 1
    assert result["mute"].metrics["invalid_rate"].mean == 1
    assert not result["mute"].own_play
    for kind in {row["kind"] for row in rows}:
        some = [row for row in rows if row["kind"] == kind]
        by_kind = score_of([positions.reward(row, "call") for row in some], some)
        assert result["caller"].metrics[f"score/kind/{kind}"].mean == pytest.approx(by_kind)
    gap = next(gap for *pair, gap in result.differences if pair == ["sage", "caller"])
    assert 0 < gap.low < gap.mean == pytest.approx(1 - expected["caller"])
    assert "40 positions each" in str(result)
    assert "score by kind" in str(result)


def test_a_policy_may_answer_a_puzzle_a_question_at_a_time():
    result = evaluate(["yes", "solver"], game="web_of_lies")
    always = [
        set(row["best"].split(", ")) == {"yes"}
        for row in positions.generate("web_of_lies", 40, split="test")
    ]
    assert any(always)
    assert result["yes"].metrics["best_move_rate"].mean == pytest.approx(np.mean(always))
    assert result["solver"].metrics["score"].mean == 1


def test_an_illegal_move_of_a_policy_is_an_error_and_no_grade():
    class Folder(Policy):
        def act(self, observation):
            return 0

    with pytest.raises(Exception, match=r"Folder: .*not legal"):
        evaluate([Folder])


def test_a_run_stopped_by_its_budget_goes_on_without_the_cache(provider, tmp_path, monkeypatch):
    provider.answer = any_legal_move
    players = {
        "m": provider.settings(
            price={"input": 1000, "output": 1000}, max_tokens=20, output="legal_moves"
        )
    }
    whole = evaluate(players)
    provider.requests.clear()
    with pytest.raises(BudgetReached):
        evaluate(players, tmp_path, budget=2.5, concurrency=1)
    (folder,) = arena.Store(tmp_path).folders()
    assert 0 < arena.load_run(folder.plan.run, tmp_path)["m"].games < COUNT

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "empty"))
    path = folder.path / "positions.jsonl"
    # The run may have made every position ahead, and would then need to make none again.
    kept = path.read_text().splitlines(keepends=True)[: COUNT - 1]
    path.write_text("".join(kept).replace('"seed":', '"seed":1', 1))
    with monkeypatch.context() as patch:  # As if another release made other positions.
        patch.setattr("llm_envs.positions.blocks.derive", lambda *parts: derive(*parts, 1))
        patch.setenv(CACHE_VARIABLE, str(tmp_path / "other"))
        with pytest.raises(UsageError, match="missing or damaged"):
            arena.resume(out=tmp_path, budget=100, progress=False)
    assert arena.resume(out=tmp_path, budget=100, progress=False)["m"].metrics == whole["m"].metrics
    assert len(provider.requests) == COUNT


def test_a_stored_run_serves_every_reader_beside_whole_games(tmp_path):
    out = tmp_path / "results"
    result = evaluate({"caller": lambda _: "call"}, out, workers=2)
    games = arena.evaluate(GAME, ["call"], games=4, out=out, progress=False)
    copied = shutil.copytree(out, tmp_path / "copy")
    (copied / result.run / "games.sha256").unlink()  # So that its rows are checked.
    (copied / result.run / "positions.jsonl").unlink()
    store = arena.Store(copied)
    assert arena.load_run(result.run, copied)["caller"].metrics == result["caller"].metrics
    assert not store.warnings()
    assert store.rows("SELECT DISTINCT run FROM games") == [{"run": games.run}]
    assert "caller" not in set(store.player_stats().player)
    answers = store.sql("FROM answers JOIN calls USING (game_id)")
    assert sorted(answers.position) == list(range(COUNT))
    assert ((answers.reward == 1) == (answers.regret == 0)).all()
    assert [board.runs for board in arena.leaderboard(copied).boards] == [[games.run]]
    assert arena.export("csv", tmp_path / "csv", out=copied).joinpath("answers.csv").exists()
    chats = arena.export("chat", tmp_path / "chat.jsonl", out=copied).read_text().splitlines()
    assert len(chats) == answers.fault.isna().sum() > 0
    assert "score by kind" in arena.report(result, tmp_path / "report.html").read_text()
    catalogue = Catalogue(copied)
    assert catalogue.run(result.run)["counting"] == "answer"
    assert "positions each" in catalogue.results(result.run)["sheets"][0]["title"]
    assert catalogue.games(GameFilter(run=result.run))["count"] == 0
    with pytest.raises(UsageError, match="FROM answers"):
        arena.StoredGame.load(f"{result.run}.0", copied)


def test_a_section_takes_positions_from_any_source():
    scoring, players = load_scoring("kuhn_poker", {}), read_players(["raise", "call"], {})
    env = GameEnv(scoring.game)
    env.reset(0)
    opening = positions.Position.at(env, scoring.grader, {"check": 0, "bet": 1}, "bet")
    prepared = plan_given_positions("kuhn_poker", scoring, players, 3 * [opening], 0)
    result = run_plan(prepared, {"out": None, "progress": False})
    assert [result[name].metrics["score"].mean for name in ("raise", "call")] == [1, -1]
    assert "Only 1 of the 3" in str(result)


def test_the_command_forecasts_a_call_a_position(provider, tmp_path):
    model = "m=" + json.dumps(provider.settings(price={"input": 1, "output": 1}))
    arguments = "eval", GAME, "--positions", 5000, "--dry-run", "--json", "--out", tmp_path / "out"
    done = llm_envs_command(*arguments, "-p", model)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["calls"] == 5000
    assert not provider.requests
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"games": 5}, "--games"),
        ({"against": "nash"}, "--against"),
        ({"precision": 0.1}, "--precision"),
        ({"grade": False}, "--no-grade"),
        ({"count": 0}, "from 1 to"),
        ({"workers": 0}, "workers"),
    ],
)
def test_settings_that_do_not_fit_are_refused(wrong, cause):
    with pytest.raises(UsageError, match=cause):
        evaluate(["call"], **wrong)
