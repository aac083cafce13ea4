"""A trained network as a policy."""

from functools import cache
from hashlib import blake2b
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.ppo.recipe import Recipe, recipe_for
from llm_envs.baselines.ppo.weights import Weights
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game, HasGame
from llm_envs.core.registry import package_folder
from llm_envs.core.settings import as_typed
from llm_envs.core.types import Array, Mask

POLICY_FILE = "policy.npz"
_TIE_BREAK = 1e-4


class Trained(CompiledPolicy):
    """A policy that plays by the given weights."""

    def __init__(self, game: Game, weights: Weights, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.weights = weights
        self.version = blake2b(weights.layers[-1][0].tobytes(), digest_size=8).hexdigest()
        self.recipe = recipe_for(game)
        self.temperature = _TIE_BREAK if self.recipe.greedy else 1.0

    def choose(self, view: Array, mask: Mask) -> int:
        return int(self.choose_each(view[None], mask[None])[0])

    def choose_each(self, views: Array, masks: Mask) -> Array:
        if not len(views):
            return np.zeros(0, np.int64)
        logits = self.weights.logits(self.recipe.features(views, masks))
        if not self.recipe.slots:
            return self._sample(logits, masks)
        listed = self.recipe.shortlist(masks)
        actions: Array = listed[np.arange(len(listed)), self._sample(logits, listed >= 0)]
        return actions

    def _sample(self, logits: Array, masks: Array) -> Array:
        # The largest of the logits plus Gumbel noise is a sample from their softmax.
        scores = self.rng.gumbel(scale=self.temperature, size=masks.shape)
        scores[:, : logits.shape[1]] += logits
        return np.where(masks.any(axis=1), np.where(masks, scores, -np.inf).argmax(axis=1), -1)


class PPO(Trained):
    """The shipped network of a game. It plays only the options that it was trained for."""

    def __init__(self, game: Game, seed: int | None = None) -> None:
        if (weights := _shipped_for(game)) is None:
            recipe = recipe_for(game)
            choices = " or ".join(_needs(each, recipe) for each in _shipped(game.name))
            raise UsageError(
                f"ppo plays {game.name} only with {choices}. For other options, make a player with"
                f" `llm-envs train {game.name} --set OPTION=VALUE`."
            )
        super().__init__(game, weights, seed)

    @classmethod
    def plays(cls, game: Game) -> bool:
        return _shipped_for(game) is not None


def is_checkpoint(text: str | PathLike[str]) -> bool:
    """Whether a player's name, if it is no baseline's, is meant as the path of a checkpoint."""
    path = Path(text).expanduser()
    as_folder = ":" not in str(text) and "/" in str(text)
    return path.suffix == ".npz" or as_folder or (path / POLICY_FILE).is_file()


def load_checkpoint(
    path: str | PathLike[str], game: Game | HasGame, seed: int | None = None
) -> Trained:
    """The player in a folder that `train` wrote, or in one of its `.npz` files."""
    game = game if isinstance(game, Game) else game.game
    file = Path(path).expanduser()
    weights = Weights.load(file / POLICY_FILE if file.is_dir() else file)
    if weights.game != game.name:
        raise UsageError(f"{path} was trained for {weights.game}, not {game.name}.")
    policy = Trained(game, weights, seed)
    if wrong := _differences(weights, policy.recipe):
        trained = {name: weights.options.get(name) for name in wrong}
        raise UsageError(f"{path} was trained with {_listed(trained)}, not {_listed(wrong)}.")
    space = game.view_space
    try:
        policy.choose(np.zeros(space.shape, space.dtype), np.ones(game.actions, np.int8))
    except ValueError:
        raise UsageError(f"{path} does not fit this version of {game.name}'s view.") from None
    policy.seed(seed)
    return policy


@cache
def _shipped(game: str) -> list[Weights]:
    return list(map(Weights.load, sorted((package_folder("baselines") / game).glob("ppo*.npz"))))


def _shipped_for(game: Game) -> Weights | None:
    recipe = recipe_for(game)
    return next((each for each in _shipped(game.name) if not _differences(each, recipe)), None)


def _differences(weights: Weights, recipe: Recipe) -> dict[str, Any]:
    """The game's essential options that the weights were not trained with."""
    essentials = recipe.essentials().items()
    return {name: value for name, value in essentials if weights.options.get(name) != value}


def _needs(weights: Weights, recipe: Recipe) -> str:
    return _listed({name: weights.options.get(name) for name in recipe.essentials()})


def _listed(options: dict[str, Any]) -> str:
    return " ".join(f"{name}={as_typed(value)}" for name, value in options.items())
