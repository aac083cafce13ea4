"""What numeric RL code asks of the envs: Gymnasium's vector arguments, TorchRL, and self-play."""

import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import llm_envs
from llm_envs import IllegalMove, UsageError
from llm_envs.baselines.ppo.player import Trained
from llm_envs.baselines.ppo.recipe import recipe_for
from llm_envs.baselines.ppo.weights import Weights
from llm_envs.core.registry import built_in_games, scoring_class

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "batch_self_play.py"))


def both_modes(game, count, **arguments):
    return [
        gymnasium.make_vec(f"llm_envs/{game}-v0", count, vectorization_mode=mode, **arguments)
        for mode in ("vector_entry_point", "sync")
    ]


@pytest.mark.parametrize("game", ["holdem", "leduc_poker"])
def test_a_list_of_seeds_deals_what_single_envs_deal(game):
    seeds = [7, 2**64 - 1, 7, 0, 12]
    batch, singles = both_modes(game, 5, opponents="call")
    (views, info), (expected, expected_info) = batch.reset(seed=seeds), singles.reset(seed=seeds)
    np.testing.assert_array_equal(views, expected)
    np.testing.assert_array_equal(info["seat"], expected_info["seat"])
    following = batch.reset(seed=[None] * 5)[0]
    batch.reset(seed=np.array(seeds, np.uint64))
    np.testing.assert_array_equal(batch.reset()[0], following)
    with pytest.raises(UsageError, match="take 5 seeds, not 2"):
        batch.reset(seed=[1, 2])


def test_evenly_spaced_seeds_never_lead_to_each_others_deals():
    envs = gymnasium.make_vec("llm_envs/kuhn_poker-v0", 4)
    envs.reset(seed=[0, 4, 8, 12])
    dealt = envs.batch.seeds
    assert dealt == [0, 4, 8, 12]
    for _ in range(5):
        envs.reset()
        dealt += envs.batch.seeds
    assert len(set(dealt)) == 24


@pytest.mark.parametrize("limit", [1, 2, 3, -1])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_max_episode_steps_ends_games_as_time_limit_does(limit, mode):
    # Checked down, every hand of Leduc poker has two turns for the learner.
    arguments = {"opponents": "call", "max_episode_steps": limit}
    batch = gymnasium.make_vec("llm_envs/leduc_poker-v0", 3, autoreset_mode=mode, **arguments)
    singles = gymnasium.make_vec(
        "llm_envs/leduc_poker-v0", 3, "sync", {"autoreset_mode": mode}, **arguments
    )
    for envs in (batch, singles):
        envs.reset(seed=0)
    for _ in range(9):
        ours, theirs = (envs.step(np.ones(3, int)) for envs in (batch, singles))
        np.testing.assert_array_equal(ours[2:4], theirs[2:4])
        assert not ours[1][~ours[2]].any()
    with pytest.raises(UsageError, match="max_episode_steps"):
        gymnasium.make_vec("llm_envs/leduc_poker-v0", 3, max_episode_steps=0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("game", built_in_games())
def test_torchrl_takes_the_single_seat_env_and_the_aec_env_without_text(game):
    from torchrl.envs import GymEnv, PettingZooWrapper, check_env_specs

    single = GymEnv(f"llm_envs/{game}-v0", opponents="random", categorical_action_encoding=True)
    check_env_specs(single)
    assert single.rollout(20_000)["next", "done"][-1]
    table = PettingZooWrapper(
        llm_envs.make(game, text=False), use_mask=True, categorical_actions=True
    )
    assert len(table.rollout(5))


def test_an_unknown_argument_is_pythons_error_and_ours():
    for error in (TypeError, UsageError):
        with pytest.raises(error, match="unexpected keyword argument 'frameskip'"):
            gymnasium.make("llm_envs/holdem-v0", frameskip=1)


@pytest.mark.parametrize("game", built_in_games())
def test_names_and_actions_lead_to_each_other_in_a_batch(game):
    batch = llm_envs.make_batch(game, 2, seed=0)
    wording, step = batch.game.wording, batch.reset()
    for _ in range(30):
        seen = {"observation": step.observation[0], "action_mask": step.action_mask[0]}
        for action in np.flatnonzero(seen["action_mask"])[:20]:
            assert wording.action_named(wording.move_name(action, seen), seen) == action
        step = batch.step(batch.sample())
    with pytest.raises(IllegalMove, match="Choose from"):
        wording.action_named("dance", seen)


@pytest.mark.parametrize(
    "game", ["kuhn_poker", "leduc_poker", "avalon", "werewolf", "secret_hitler"]
)
def test_a_trained_player_samples_where_it_can_bluff(game):
    batch = llm_envs.make_batch(game, 1, seed=0)
    step = batch.reset()
    while step.action_mask.sum() < 2:
        step = batch.step(batch.sample())
    inputs = recipe_for(batch.game).features(step.observation, step.action_mask).shape[1]
    legal, bias = np.flatnonzero(step.action_mask), np.full(batch.game.actions, -30.0)
    bias[legal[:2]] = np.log([0.7, 0.3])
    weights = Weights([(np.zeros((inputs, len(bias))), bias)], game, {}, {})
    rows = (each.repeat(1000, axis=0) for each in (step.observation, step.action_mask))
    chosen = Trained(batch.game, weights, seed=0).act_batch(*rows)
    assert (chosen == legal[1]).mean() == pytest.approx(0.3, abs=0.05)


def test_the_examples_returns_are_those_of_each_seat_in_the_aec_env():
    batch = llm_envs.make_batch("holdem", 8, seed=0, players=3, hands=3)
    step, seeds, played = batch.reset(), batch.seeds, []
    for _ in range(60):
        seats, actions = step.seat, batch.sample()
        step = batch.step(actions)
        played.append((seats, actions, step.rewards, step.done))
    seats, actions, rewards, done = map(np.array, zip(*played, strict=True))
    returns = EXAMPLE["seat_returns"](seats, rewards, done)
    env = llm_envs.make("holdem", text=False, players=3, hands=3)
    for game, seed in enumerate(seeds):
        env.reset(seed)
        movers, paid = [], []
        while not env.over:
            movers.append(env.agent_selection)
            env.step(actions[len(paid), game])
            paid.append(dict(env.rewards))
        expected = [sum(each[agent] for each in paid[at:]) for at, agent in enumerate(movers)]
        assert returns[: len(paid), game] == pytest.approx(expected)
    np.testing.assert_array_equal(np.isnan(returns[-1]), ~done[-1])


def test_the_examples_self_play_nears_kuhn_pokers_equilibrium():
    table = EXAMPLE["train"]()
    exploiter = scoring_class("kuhn_poker")(table.game).exploiter()
    assert exploiter.of_policy(table, None, 0).mean < 0.05  # A random player's is 0.458.
