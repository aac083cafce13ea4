import csv

import numpy as np
import pytest
import torch

import llm_envs
from llm_envs import UsageError
from llm_envs.baselines.ppo import is_checkpoint, load_checkpoint
from llm_envs.baselines.ppo.learner import Learner
from llm_envs.baselines.ppo.recipe import Recipe, recipe_for
from llm_envs.baselines.ppo.training import train
from llm_envs.baselines.ppo.weights import Weights
from llm_envs.core.registry import built_in_games, load_game
from llm_envs.wrappers.sb3 import SeatVecEnv
from tests.command import llm_envs_command

SMALL_SEA = {"size": 5, "fleet": (3, 2)}


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture
def short_rollouts(monkeypatch):
    recipe = type(recipe_for(load_game("holdem", {})))
    for name, value in {"envs": 16, "rollout": 4, "minibatch": 64}.items():
        monkeypatch.setattr(recipe, name, value)
    monkeypatch.setattr("llm_envs.baselines.ppo.run.TrainingFolder.draw", lambda *_: None)


def positions(game, count=8, **options):
    batch = llm_envs.make_batch(game, count, seed=0, **options)
    step = batch.reset()
    for _ in range(17):
        step = batch.step(batch.sample())
    return batch.game, step.observation, step.action_mask


def untrained(game):
    recipe = recipe_for(game)
    recipe.envs, recipe.rollout, recipe.minibatch = 1, 2, 2
    network = Learner(recipe, 1, seed=0).network
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return recipe, network, Weights(network.export(), game.name, {}, {})


@pytest.mark.parametrize("name", built_in_games())
def test_numpy_computes_what_torch_does(name):
    game, views, masks = positions(name)
    recipe, network, weights = untrained(game)
    features = recipe.features(views, masks)
    logits, _ = network(torch.from_numpy(features).flatten(1))
    assert np.allclose(weights.logits(features), logits.detach(), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("announce", ["hit_miss", "sunk", "named"])
def test_turning_the_board_turns_the_logits(announce):
    game, views, masks = positions("battleship", announce=announce, **SMALL_SEA)
    recipe, _, weights = untrained(game)

    def logits(boards):
        return weights.logits(recipe.features(boards, masks)).reshape(-1, 5, 5)

    for turn in (lambda planes: np.flip(planes, -1), lambda planes: planes.swapaxes(-1, -2)):
        assert np.allclose(logits(turn(views)), turn(logits(views)), atol=1e-3)
    assert logits(views).std() > 0.1


def test_the_generic_features_flag_each_value_of_a_small_view():
    game, views, masks = positions("battleship", **SMALL_SEA)
    features = Recipe(game).features(views, masks)
    flags = features[:, views[0].size : -game.actions].reshape(len(views), 3, 5, 5, 3)
    assert np.array_equal(flags.argmax(axis=-1), views[:, 3:6])


def test_the_command_learns_and_leaves_a_player_and_a_curve(tmp_path):
    options = ("--set", "size=5", "--set", "fleet=3,2")
    done = llm_envs_command("train", "battleship", "--steps", 12000, *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "100%" in done.stderr
    assert "eval battleship -p trained/battleship --set size=5 --set fleet=3,2" in done.stdout
    folder = tmp_path / "trained" / "battleship"
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    curve = list(csv.DictReader((folder / "curve.csv").read_text().splitlines()))
    assert len(curve) == len(list((folder / "checkpoints").iterdir())) > 5
    # A random player misses 5 * 26 / 6 - 5 times.
    assert float(curve[-1]["low"]) > -16.7 + 5

    # What it learned alone, it plays in a duel.
    duel = SeatVecEnv("battleship", 4, opponents=folder, **SMALL_SEA)
    duel.reset()
    assert duel.step(np.zeros(4, int))[0][:, 6].sum() >= 4


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, short_rollouts, monkeypatch):
    plan = {"steps": 256, "against": ["self", "call"], "seed": 3, "progress": False}
    whole = train("holdem", out=tmp_path / "whole", **plan)

    def stop_midway(self, *arguments, learn=Learner.learn):
        learn(self, *arguments)
        if self.steps == 192:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "learn", stop_midway)
        with pytest.raises(KeyboardInterrupt):
            train("holdem", out=tmp_path / "broken", **plan)
    resumed = train("holdem", out=tmp_path / "broken", resume=True, progress=False)
    assert [point[:-1] for point in resumed.curve] == [point[:-1] for point in whole.curve]
    ends = [Weights.load(run.folder / "policy.npz").layers[0][0] for run in (whole, resumed)]
    assert np.array_equal(*ends)
    assert not np.array_equal(
        ends[0], Weights.load(whole.folder / "checkpoints/0.npz").layers[0][0]
    )

    version = load_checkpoint(whole.folder, load_game("holdem", {})).version
    longer = train("holdem", out=whole.folder, resume=True, steps=320, progress=False)
    assert [point.steps for point in longer.curve] == [0, 64, 128, 192, 256, 320]
    assert load_checkpoint(whole.folder, load_game("holdem", {})).version != version


def test_wrong_plans_are_refused_and_lose_nothing(tmp_path, short_rollouts):
    run = train("holdem", out=tmp_path / "run", steps=1, against="self", progress=False)
    assert run.tested_against == ("equity",)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    resuming, fresh = {"out": run.folder, "resume": True}, {"out": tmp_path / "new"}
    for game, arguments, message in [
        ("holdem", {"out": run.folder}, "--resume"),
        ("holdem", {"out": tmp_path}, "in use"),
        ("holdem", fresh | {"resume": True}, "no training run"),
        ("holdem", fresh | {"against": "cal"}, "Did you mean 'call'"),
        ("holdem", fresh | {"steps": 0}, "'steps'"),
        ("holdem", fresh | {"threads": 0}, "threads"),
        ("battleship", fresh | {"against": "self"}, "one seat"),
        ("draw_poker", resuming, "trains holdem"),
        ("holdem", resuming | {"seed": 1}, "keeps its seed"),
        ("holdem", resuming | {"options": {"players": 3}}, "keeps its options"),
    ]:
        with pytest.raises(UsageError, match=message):
            train(game, **arguments)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before

    (run.folder / "trainer.pt").write_bytes(before[run.folder / "trainer.pt"][:999])
    for _ in ("damaged", "missing"):
        with pytest.raises(UsageError, match="missing or damaged"):
            train("holdem", **resuming)
        (run.folder / "trainer.pt").unlink(missing_ok=True)


def test_a_checkpoint_plays_only_what_it_was_trained_for(tmp_path, short_rollouts):
    folder = train("holdem", out=tmp_path, steps=1, against="call", progress=False).folder
    assert all(map(is_checkpoint, [folder, "x.npz", "runs/missing"]))
    assert not any(map(is_checkpoint, ["equity", "openrouter:openai/gpt-4o", "my.module:Player"]))

    env = llm_envs.make("holdem", hands=5)
    env.reset(seed=0)
    seen = env.observe(env.agent_selection)
    assert seen["action_mask"][load_checkpoint(folder, env, seed=0).act(seen)]

    with np.load(folder / "policy.npz") as saved:
        arrays = dict(saved)
    np.savez(tmp_path / "pickled", **arrays | {"bias0": np.array([{}])})
    np.savez(tmp_path / "narrow", **arrays | {"matrix0": arrays["matrix0"][1:]})
    (tmp_path / "cut.npz").write_bytes((folder / "policy.npz").read_bytes()[:999])
    for path, game, options, message in [
        (folder, "draw_poker", {}, "trained for holdem, not draw_poker"),
        (folder, "holdem", {"players": 3}, "with players=2, not players=3"),
        (tmp_path / "missing", "holdem", {}, "no checkpoint at"),
        (tmp_path / "pickled.npz", "holdem", {}, "not a checkpoint"),
        (tmp_path / "cut.npz", "holdem", {}, "not a checkpoint"),
        (tmp_path / "narrow.npz", "holdem", {}, "does not fit"),
    ]:
        with pytest.raises(UsageError, match=message):
            load_checkpoint(path, load_game(game, options))
