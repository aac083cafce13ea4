import numpy as np
import pytest

import llm_envs
from llm_envs.arena import evaluate
from llm_envs.baselines import make_policy


@pytest.mark.parametrize(
    ("name", "preset", "games", "reference"),
    [
        ("random", "classic", 10_000, 17 * 101 / 18),  # k(N + 1) / (k + 1), exactly
        ("random", "compact", 300, 15 * 50 / 16),
        ("hunt", "classic", 1000, 61.2),
        ("density", "classic", 3000, 43.9),
        ("density", "compact", 300, 34.5),
        ("posterior", "compact", 600, 30.4),
    ],
)
def test_mean_shots_agree_with_independent_figures(name, preset, games, reference):
    options = {"preset": preset}
    result = evaluate("battleship", [name], games=games, options=options, grade=False, out=None)
    shots = result[name].metrics["shots"]
    assert abs(shots.mean - reference) < 1.5 * (shots.high - shots.low) / 2


@pytest.mark.parametrize("name", ["random", "hunt", "density", "posterior"])
def test_a_batch_gets_the_moves_that_single_calls_do(name):
    batch = llm_envs.make_batch("battleship", 16, seed=0, preset="compact", placement="players")
    step = batch.reset()
    together, alone = make_policy(name, batch, 1), make_policy(name, batch, 1)
    for _ in range(80):
        actions = together.act_batch(step.observation, step.action_mask)
        rows = zip(step.observation, step.action_mask, strict=True)
        assert list(actions) == [alone.act({"observation": v, "action_mask": m}) for v, m in rows]
        step = batch.step(actions)


def test_a_policy_refuses_an_observation_that_it_cannot_play():
    env, other = llm_envs.make("battleship"), llm_envs.make("battleship", size=7)
    env.reset(seed=0)
    with pytest.raises(llm_envs.UsageError, match="other options"):
        make_policy("density", other).act(env.observe("player_0"))
    with pytest.raises(llm_envs.UsageError, match="no legal action"):
        make_policy("density", env).act(env.observe("player_1"))
    with pytest.raises(llm_envs.UsageError, match="Did you mean 'density'"):
        make_policy("densty", env)


def test_a_policy_with_the_envs_seed_knows_nothing_of_the_fleet():
    env = llm_envs.make("battleship", players=1, text=False)
    rewards = []
    for seed in range(3000):
        env.reset(seed=seed)
        env.step(make_policy("random", env, seed).act(env.last()[0]))
        rewards.append(env.last()[1])
    assert np.mean(rewards) == pytest.approx(-0.83, abs=0.025)
