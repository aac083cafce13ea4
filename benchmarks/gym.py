"""Single-seat envs: the learner's steps a second in heads-up hold'em against a random opponent.

`python -m benchmarks.gym` gives the vector env's share of PPO's training time instead.
"""

import random
import time
import warnings
from functools import partial

import gymnasium
import numpy as np
import pettingzoo
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv

from benchmarks.timing import Comparison
from llm_envs.baselines.ppo.learner import Learner
from llm_envs.baselines.ppo.recipe import SELF, recipe_for
from llm_envs.core import registry
from llm_envs.wrappers.sb3 import SeatVecEnv

PEER = "DummyVecEnv, PettingZoo"


class ZooSeat(gymnasium.Env):
    """The least wrapper that a user would write around PettingZoo's hold'em."""

    def __init__(self):
        with warnings.catch_warnings(action="ignore"):
            self.table = pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6")
        self.observation_space = self.table.observation_space("player_0")["observation"]
        self.action_space = self.table.action_space("player_0")

    def action_masks(self):
        return self.mask

    def reset(self, seed=None, options=None):
        done = True
        while done:
            self.table.reset()
            view, _, done = self._to_learner()
        return view, {}

    def step(self, action):
        self.table.step(action)
        return *self._to_learner(), False, {}

    def _to_learner(self):
        while True:
            seen, reward, done, _, _ = self.table.last()
            self.mask = seen["action_mask"]
            if done or self.table.agent_selection == "player_0":
                return seen["observation"], reward, done
            self.table.step(random.choice(self.mask.nonzero()[0]))


def steps(env, masks=get_action_masks):
    rng = np.random.default_rng(0)
    env.reset()

    def step():
        legal = masks(env)
        env.step((rng.random(legal.shape) * legal).argmax(axis=1))
        return len(legal)

    return step


def comparisons():
    name, ours = "llm_envs/holdem-v0", {"opponents": "random"}
    for count, target in ((8, 30), (64, 30), (1024, 30)):
        peer = steps(DummyVecEnv([ZooSeat] * min(count, 64)))
        sb3 = SeatVecEnv("holdem", count, **ours)
        yield Comparison(f"SB3 VecEnv of {count:,}", steps(sb3), PEER, peer, target)
        # In this mode, as in SB3's, no step is spent on dealing.
        vector = gymnasium.make_vec(name, count, autoreset_mode="SameStep", **ours)
        played = steps(vector, type(vector).action_masks)
        yield Comparison(f"Gymnasium VectorEnv of {count:,}", played, PEER, peer, target)
    singles = DummyVecEnv([lambda: gymnasium.make(name, **ours)] * 64)
    yield Comparison("DummyVecEnv of 64 single envs", steps(singles), PEER, peer)


def share_of_training(learn):
    """The share of `learn`'s CPU time that is inside `SeatVecEnv`, opponents included."""
    inside = 0.0
    originals = {name: getattr(SeatVecEnv, name) for name in ("step_wait", "env_method")}

    def timed(method):
        def call(*args, **kwargs):
            nonlocal inside
            started = time.process_time()
            result = method(*args, **kwargs)
            inside += time.process_time() - started
            return result

        return call

    learn()
    for name, method in originals.items():
        setattr(SeatVecEnv, name, timed(method))
    started = time.process_time()
    learn()
    for name, method in originals.items():
        setattr(SeatVecEnv, name, method)
    return inside / (time.process_time() - started)


def shares():
    torch.set_num_threads(1)
    for count in (8, 64):
        env = SeatVecEnv("holdem", count, opponents="random")
        model = MaskablePPO("MlpPolicy", env, n_steps=2048 // count)
        share = share_of_training(partial(model.learn, 4096))
        print(f"{share:6.1%}  holdem against random, {count} envs, SB3's network and epochs")
    for name in registry.built_in_games():
        scoring = registry.scoring_class(name)
        game = registry.load_game(name, scoring.eval_options)
        recipe = recipe_for(game)
        usual = [each for each in recipe.opponents if each != SELF] or [scoring(game).opponent]
        for rivals in (["random"], usual) if game.seats > 1 else (None,):
            share = share_of_training(partial(learn_more, Learner(recipe, recipe.steps, 0), rivals))
            against = f" against {', '.join(rivals)}" if rivals else ""
            print(f"{share:6.1%}  {name}{against}, with `train`'s network", flush=True)


def learn_more(learner, rivals):
    rollout = learner.model.n_envs * learner.model.n_steps
    learner.learn(learner.steps + 4 * rollout, rivals, lambda steps: None)


if __name__ == "__main__":
    shares()
