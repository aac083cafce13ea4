"""MaskablePPO on a recipe's features and rewards."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn, VecEnvWrapper

from llm_envs.baselines.ppo.networks import Network, RecipePolicy
from llm_envs.baselines.ppo.recipe import Recipe
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array
from llm_envs.wrappers.sb3 import SeatVecEnv
from llm_envs.wrappers.seating import Opponents


class RecipeEnv(VecEnvWrapper):
    """One seat of many games, with the recipe's features and rewards in place of the game's."""

    venv: SeatVecEnv

    def __init__(self, recipe: Recipe, opponents: Opponents) -> None:
        game, self._recipe = recipe.game, recipe
        env = SeatVecEnv(game.name, recipe.envs, opponents=opponents, **game.options.model_dump())
        blank = np.zeros((1, *game.view_space.shape), game.view_space.dtype)
        shape = recipe.features(blank, np.ones((1, game.actions), np.int8)).shape[1:]
        super().__init__(env, Box(-np.inf, np.inf, shape))

    def reset(self) -> Array:
        self._views = self.venv.reset()
        return self._recipe.features(self._views, self.venv.action_masks())

    def step_wait(self) -> VecEnvStepReturn:
        views, paid, done, infos = self.venv.step_wait()
        assert isinstance(views, np.ndarray)
        after = views.copy()
        for game in done.nonzero()[0].tolist():
            after[game] = infos[game].pop("terminal_observation")
        rewards = self._recipe.reward(paid, self._views, after)
        self._views = views
        return self._recipe.features(views, self.venv.action_masks()), rewards, done, infos


class SlotEnv(RecipeEnv):
    """A `RecipeEnv` whose actions are the slots of the recipe's shortlist."""

    def __init__(self, recipe: Recipe, opponents: Opponents) -> None:
        super().__init__(recipe, opponents)
        self.action_space = Discrete(recipe.slots)

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> list[Any]:
        """The masks, which are all that MaskablePPO asks for."""
        return list(self._recipe.shortlist(self.venv.action_masks()) >= 0)

    def step_async(self, actions: Array) -> None:
        listed = self._recipe.shortlist(self.venv.action_masks())
        self.venv.step_async(listed[np.arange(len(listed)), actions])


def _env_for(recipe: Recipe, opponents: Opponents) -> RecipeEnv:
    return (SlotEnv if recipe.slots else RecipeEnv)(recipe, opponents)


class Learner:
    """A MaskablePPO model whose learning rate and entropy weight fall to zero over a run."""

    def __init__(self, recipe: Recipe, total_steps: int, seed: int) -> None:
        self._recipe, self._total_steps, self._seed = recipe, total_steps, seed
        self._share_left = 1.0
        self.model = MaskablePPO(
            RecipePolicy,
            _env_for(recipe, "random"),
            learning_rate=lambda _: recipe.learning_rate * self._share_left,
            n_steps=recipe.rollout,
            batch_size=recipe.minibatch,
            n_epochs=recipe.epochs,
            gamma=recipe.gamma,
            gae_lambda=recipe.gae_lambda,
            policy_kwargs={"recipe": recipe},
            seed=derive(seed, "network") % 2**31,
            device="cpu",
        )
        self.model.set_logger(Logger(None, []))

    @property
    def network(self) -> Network:
        assert isinstance(self.model.policy.mlp_extractor, Network)
        return self.model.policy.mlp_extractor

    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def learn(self, until: int, opponents: Opponents, report: Callable[[int], None]) -> None:
        """Train up to step `until`, from new games and seeds, so that resuming changes nothing."""
        model = self.model
        model.set_env(_env_for(self._recipe, opponents))
        model.set_random_seed(derive(self._seed, "stretch", self.steps) % 2**31)
        while self.steps < until:
            self._share_left = 1 - self.steps / self._total_steps
            model.ent_coef = self._recipe.entropy * self._share_left
            model.learn(1, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
            report(self.steps)

    def state(self) -> dict[str, Any]:
        return {"steps": self.steps, "parameters": self.model.get_parameters()}

    def restore(self, state: dict[str, Any]) -> None:
        self.model.set_parameters(state["parameters"])
        self.model.num_timesteps = state["steps"]
