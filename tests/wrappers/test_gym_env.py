import copy
import pickle
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import llm_envs
from llm_envs import IllegalMove, Move, Policy, UsageError
from llm_envs.baselines import make_policy
from llm_envs.core.registry import built_in_games
from llm_envs.games.poker.table import CALL, FOLD, MAX_RAISE, MIN_RAISE
from llm_envs.llm import ModelConfig
from llm_envs.wrappers import LLMPolicy
from tests.provider import chat


class Folds(Policy):
    def act(self, observation):
        return FOLD


def holdem(**arguments):
    return gymnasium.make("llm_envs/holdem-v0", **arguments)


def play(env, seed):
    """A game of random legal moves: every view and reward."""
    rng, done = np.random.default_rng(0), False
    seen = [(env.reset(seed=seed)[0].tobytes(), 0)]
    while not done:
        view, reward, done, truncated, info = env.step(rng.choice(env.action_masks().nonzero()[0]))
        assert not truncated
        assert not info["illegal_action"]
        seen.append((view.tobytes(), reward))
    return seen


@pytest.mark.parametrize("game", built_in_games())
@pytest.mark.filterwarnings("ignore::UserWarning:stable_baselines3")  # advice on view shapes
def test_both_checkers_pass(game):
    env = gymnasium.make(f"llm_envs/{game}-v0", opponents="random")
    check_env(env)
    sb3_check_env(env)


@pytest.mark.parametrize("game", built_in_games())
def test_the_return_is_what_the_table_paid_the_seat(game):
    env, table = gymnasium.make(f"llm_envs/{game}-v0"), llm_envs.make(game, text=False)
    for seed in range(8):
        steps = play(env, seed)
        assert steps == play(env, seed)
        table.reset(seed=seed)
        agent = f"player_{seed % table.game.seats}"
        paid = table.rewards[agent]
        for move in env.aec.moves:
            table.step(move)
            paid += table.rewards[agent]
        assert sum(reward for _, reward in steps) == pytest.approx(paid)
        assert steps[-1][0] == table.observe(agent)["observation"].tobytes()


def test_the_seat_rotates_unless_it_is_fixed():
    env = holdem(players=3)
    seats = [env.reset(seed=4)[1]["seat"], *(env.reset()[1]["seat"] for _ in range(3))]
    assert seats == [1, 2, 0, 1]
    env = holdem(players=3, seat=2)
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(3)} == {2}


def test_a_hand_that_ends_before_the_learner_acts_counts():
    env = holdem(opponents=Folds, seat=0)
    for action in range(env.action_space.n):
        env.reset(seed=0)
        assert env.action_masks().all()
        _, reward, done, _, info = env.step(action)
        assert (reward, done, info["illegal_action"]) == (0.5, True, False)


def test_an_illegal_action_folds_and_costs_more_than_folding():
    class Shoves(Policy):
        def act(self, observation):
            return MAX_RAISE

    def reward_for(action, **penalty):
        env = holdem(opponents=Shoves, seat=1, **penalty)
        env.reset(seed=0)
        env.step(Move(MIN_RAISE, amount=40))
        _, reward, done, _, info = env.step(action)
        assert done
        return reward, info["illegal_action"]

    assert reward_for(FOLD) == (-4, False)
    assert reward_for(MIN_RAISE) == (-5, True)
    assert reward_for(MIN_RAISE, illegal_penalty=0.25) == (-4.25, True)


def test_each_seat_draws_from_the_pool_and_is_reset():
    class Counts(Policy):
        games: ClassVar = []

        def reset(self):
            self.games.append(self)

        def act(self, observation):
            return CALL

    env = holdem(players=3, opponents=[Counts, "random"])
    for seed in range(100):
        env.reset(seed=seed)
    assert 75 < len(Counts.games) < 125
    assert len(set(Counts.games)) == 3


def test_an_opponent_may_be_an_object_an_import_or_a_model():
    table = llm_envs.make("holdem")
    expected = play(holdem(opponents="call"), 3)
    model = LLMPolicy(
        lambda messages: "call" if "call" in messages[-1]["content"][-200:] else "check", table
    )
    for opponent in (make_policy("call", table), "llm_envs.baselines.poker.policies:Call", model):
        assert play(holdem(opponents=opponent), 3) == expected


def test_a_served_model_plays_all_its_seats_through_one_client(provider, monkeypatch):
    provider.answer = lambda body: chat('{"move": "fold"}')
    with LLMPolicy(ModelConfig(**provider.settings()), llm_envs.make("holdem", players=3)) as model:
        steps = play(holdem(players=3, seat=1, opponents=model), 0)
    assert (steps[-1][1], len(provider.requests)) == (0.5, 2)

    monkeypatch.setenv("OLLAMA_HOST", provider.url)
    with holdem(seat=1, opponents="ollama:m") as env:
        env.reset(seed=0)
        assert env.step(FOLD)[1] == -0.5


def test_copies_in_mid_game_have_the_same_future():
    env = gymnasium.make("llm_envs/battleship-v0", opponents="hunt")
    env.reset(seed=1)
    env.step(0)
    clones = copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env
    futures = [[each.step(0)[0].tobytes() for _ in range(10)] for each in clones]
    assert futures[0] == futures[1] == futures[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponents": "equty"}, "Did you mean 'equity'"),
        ({"opponents": []}, "at least one"),
        ({"opponents": 3}, "not 3"),
        ({"opponents": "no.such:thing"}, "be imported"),
        ({"opponents": "cfr", "players": 3}, "players=2"),
        ({"seat": 2}, "from 0 to 1"),
        ({"illegal_penalty": -1}, "0 or more"),
        ({"playrs": 3}, "Did you mean 'players'"),
        ({"render_mode": "film"}, "render_mode"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(UsageError, match=message):
        holdem(**arguments)


def test_wrong_calls_are_refused():
    env = holdem(seat=1)
    with pytest.raises(UsageError, match="reset"):
        env.step(0)
    env.reset(seed=0)
    for action, message in ((8, "0 to 7"), (-1, "0 to 7"), ("fold", "holdem_text-v0")):
        with pytest.raises(IllegalMove, match=message):
            env.step(action)
    assert env.step(FOLD)[1:3] == (-0.5, True)
    with pytest.raises(UsageError, match="reset"):
        env.step(FOLD)


@pytest.mark.filterwarnings("ignore:.*render_mode")
def test_maskable_ppo_trains_in_a_subprocess_with_no_wrapper():
    env = make_vec_env("llm_envs:llm_envs/holdem-v0", 1, seed=0, vec_env_cls=SubprocVecEnv)
    try:
        model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64)
    finally:
        env.close()
    assert len(model.ep_info_buffer) > 10
