"""Runs and trained players that release 0.1.0 wrote, by `make_samples.py`, open whole."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pytest

import llm_envs
from llm_envs import arena, viewer
from llm_envs.arena.reports.commentary import retell
from llm_envs.baselines.ppo import load_checkpoint
from llm_envs.baselines.ppo.training import train
from llm_envs.core.registry import game_class
from tests.release.make_samples import answer

HERE = Path(__file__).parent
GAMES = ["avalon", "battleship", "draw_poker", "holdem", "secret_hitler", "web_of_lies", "werewolf"]
RUNS = sorted((HERE / "runs").iterdir())
FINISHED = [run for run in RUNS if (run / "games.parquet").exists()]
STOPPED = [run for run in RUNS if run not in FINISHED]


def each(runs):
    return pytest.mark.parametrize("run", runs, ids=lambda run: run.name[16:])


def written(run, table, columns):
    """The columns as the release's own file has them, without today's code."""
    files = [*run.glob(f"{table}.parquet"), *run.glob(f"{table}.jsonl")]
    with duckdb.connect() as db:
        return [
            row for file in files for row in db.sql(f"SELECT {columns} FROM '{file}'").fetchall()
        ]


def read(run, query):
    return [tuple(row.values()) for row in arena.Store(run).rows(query)]


def copied(run, tmp_path):
    return shutil.copytree(run, tmp_path / run.name)


def test_there_are_samples_of_every_released_game():
    store = arena.Store(HERE / "runs")
    assert sorted(store.sql("SELECT DISTINCT game FROM calls WHERE game IS NOT NULL").game) == GAMES
    assert set(store.sql("FROM runs").status) == {"finished", "stopped"}
    assert not store.warnings()


@each(RUNS)
def test_a_run_keeps_its_rows_and_replays(run, tmp_path, capsys):
    games = read(run, "SELECT number, seed, players, rewards, actions FROM games WHERE counted")
    assert sorted(games) == sorted(written(run, "games", "number, seed, players, rewards, actions"))
    calls = read(run, "SELECT player, reply, input_tokens, cost FROM calls")
    assert sorted(calls) == sorted(written(run, "calls", "player, text, input_tokens, cost"))
    for number, *_ in games:
        game = arena.StoredGame.load(f"{run.name}.{number}", run)
        env = game.replay()
        assert env.over
        if game.row["events"]:
            told = [(event["kind"], event["seat"]) for event in game.row["events"]]
            assert [(event.kind, event.seat) for event in env.all_events()] == told
    retell(game, secrets=True)
    assert game.players[0] in capsys.readouterr().out


def assert_same_figures(summary, now):
    players = {each["name"]: each for each in (*now["players"], *now.get("yardsticks", ()))}
    for earlier in (*summary["players"], *summary.get("yardsticks", ())):
        player = players[earlier["name"]]
        assert earlier["usage"].items() <= player["usage"].items()
        assert player["cost"] == pytest.approx(earlier["cost"])
        for name, estimate in earlier["metrics"].items():
            # A score is now withheld where so few deals cannot tell its ends apart.
            if name != "score" or not now["no_score"]:
                assert player["metrics"][name]["mean"] == pytest.approx(estimate["mean"]), name


@each(FINISHED)
def test_a_run_gives_the_figures_that_it_gave(run):
    summary = json.loads((run / "summary.json").read_text(encoding="utf-8"))
    assert_same_figures(summary, arena.load_run(run.name, run).as_dict())


@pytest.mark.slow
@each([run for run in RUNS if any(run.glob("calls.*"))])
def test_a_run_is_reported_viewed_and_exported(run, tmp_path):
    result = arena.load_run(run.name, run)
    page = arena.report(result, tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(name in page for name in (run.name, *(each.name for each in result.players)))
    ((game_id,),) = read(run, "SELECT min(game_id) FROM games")
    assert viewer.save_replay(game_id, tmp_path / "game.html", run, secrets=True).stat().st_size
    assert arena.export("chat", tmp_path / "chat.jsonl", out=run, grade=False).stat().st_size


@pytest.mark.slow
@each([run for run in FINISHED if "knockout" not in (run / "plan.json").read_text()])
def test_a_run_is_extended_and_keeps_its_games(run, tmp_path):
    query = "SELECT game_id, rewards, actions FROM games"
    earlier, run = read(run, query), copied(run, tmp_path)
    more = {"players": {"new": "random"}} if (run / "calls.parquet").exists() else {"games": 5}
    extend = partial(arena.extend, run.name, out=tmp_path, progress=False, **more)
    if "games" in more and "holdem" in run.name:
        with pytest.raises(llm_envs.UsageError, match="cfr or its prompt must have changed"):
            extend()
        return
    extend()
    now = read(run, query)
    assert len(now) > len(earlier)
    assert all(game in now for game in earlier)


def test_a_scorecard_gives_the_figures_that_it_gave(tmp_path):
    (run,) = HERE.glob("other_runs/*-all-*")
    summary = json.loads((run / "summary.json").read_text(encoding="utf-8"))
    scorecard = arena.load_run(run.name, run)
    assert not scorecard.warnings
    for earlier, now in zip(summary["tasks"], scorecard.as_dict()["tasks"], strict=True):
        assert_same_figures(earlier, now)
    assert "werewolf" in arena.report(scorecard, tmp_path / "card.md").read_text(encoding="utf-8")


def test_a_single_game_replays():
    (run,) = HERE.glob("other_runs/*-holdem-*")
    assert arena.StoredGame.load(f"{run.name}.0", run).replay().rewards["player_1"] == 9


def stopped(game, provider, tmp_path):
    """A copy of the game's stopped run, whose model is at `provider`."""
    (run,) = (copied(run, tmp_path) for run in STOPPED if game in run.name)
    plan = run / "plan.json"
    plan.write_text(re.sub(r"http://127.0.0.1:\d+", provider.url, plan.read_text()))
    provider.answer = answer
    return run


@pytest.mark.parametrize("game", ["battleship", "holdem"])
def test_a_stopped_run_ends_as_the_unbroken_one_did(game, provider, tmp_path):
    run = stopped(game, provider, tmp_path)
    paid = len(read(run, "FROM calls"))
    assert arena.resume(run.name, out=tmp_path, progress=False).finished
    (whole,) = (run for run in FINISHED if game in run.name and (run / "calls.parquet").exists())
    games = "SELECT players, rewards, actions FROM games ORDER BY number"
    assert read(run, games) == read(whole, games)
    assert len(provider.requests) == len(read(whole, "FROM calls")) - paid == 1


def test_a_stopped_run_whose_prompts_have_changed_is_refused_and_left_alone(provider, tmp_path):
    run = stopped("werewolf", provider, tmp_path)
    earlier = {file: file.read_bytes() for file in run.iterdir()}
    with pytest.raises(llm_envs.UsageError, match="must have changed since the run began"):
        arena.resume(run.name, out=tmp_path, progress=False)
    assert {file: file.read_bytes() for file in run.iterdir()} == earlier


@pytest.mark.parametrize("game", GAMES)
def test_a_trained_player_prefers_the_moves_that_it_did(game):
    folder = HERE / "trained" / game
    options = json.loads((folder / "training.json").read_text())["options"]
    env = llm_envs.make(game, text=False, **game_class(game).earlier_options, **options)
    player = load_checkpoint(folder, env)
    for seed, actions in enumerate(json.loads(folder.with_suffix(".json").read_text())):
        env.reset(seed=seed)
        for action in actions:
            observation = env.last()[0]
            view, mask = observation["observation"], observation["action_mask"]
            (logits,) = player.weights.logits(player.recipe.features(view[None], mask[None]))
            if legal := list(np.flatnonzero(mask[: len(logits)])):
                assert logits[action] == pytest.approx(logits[legal].max(), abs=1e-5)
            env.step(action)
        assert env.over


@pytest.mark.parametrize("game", GAMES)
def test_a_trained_player_is_evaluated_under_today_s_rules(game):
    folder = HERE / "trained" / game
    options = json.loads((folder / "training.json").read_text())["options"]
    running = {"options": options, "grade": False, "out": None, "progress": False}
    assert arena.evaluate(game, {"old": str(folder)}, games=2, **running)["old"].games >= 2


@pytest.mark.slow
@pytest.mark.parametrize("game", sorted(path.parent.name for path in HERE.glob("*/*/trainer.pt")))
def test_training_goes_on(game, tmp_path):
    folder = copied(HERE / "trained" / game, tmp_path)
    earlier = np.loadtxt(folder / "curve.csv", delimiter=",", skiprows=1)
    steps = int(earlier[-1, 0]) + 1
    curve = train(game, steps=steps, out=folder, resume=True, progress=False).curve
    assert np.array(curve[:-1]) == pytest.approx(earlier, abs=1e-4)
    assert curve[-1].steps >= steps
