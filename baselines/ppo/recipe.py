"""How a game is learned. A game's own defaults are `RECIPE` in `baselines/GAME/ppo.py`."""

from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from llm_envs.core import registry
from llm_envs.core.game import Game
from llm_envs.core.types import Array, Mask

SELF = "self"
"""As an opponent: the learner's past versions."""

_MOST_FLAGS = 1024


class Recipe:
    """A game's network, features and settings for PPO. The defaults suit any small view."""

    steps = 500_000
    opponents: tuple[str, ...] = ()
    """The players to train against. If there are none, it is the scoring's `opponent`."""
    test_games = 2000
    """The number of games played for each point of the learning curve."""

    widths: tuple[int, ...] = (64, 64)
    reaches: tuple[int, ...] = ()
    """For features that are a board, with an action for each cell: how many cells along its row
    and its column each layer sees. Such a network treats all turns and flips of the board alike.
    The first channel must be 1 at the cells that may be chosen."""
    slots = 0
    """For a game with many actions, of which few are legal: the most that the network is shown. The
    features then have a row for each action of the `shortlist`, which begins with 1, and zeros in
    the other slots. One network scores every row."""
    greedy = False
    """Whether the trained player takes its likeliest action. Where it can bluff, it must sample."""

    envs = 256
    rollout = 32
    minibatch = 512
    epochs = 2
    learning_rate = 1e-3
    """The rate at the start. It falls to zero over the run, as does the weight of the entropy."""
    entropy = 0.02
    gamma = 1.0
    gae_lambda = 0.9

    def __init__(self, game: Game) -> None:
        self.game = game

    def essentials(self) -> dict[str, Any]:
        """The options that must be the same for a trained network to play."""
        return self.game.options.model_dump(mode="json")  # type: ignore[no-any-return]

    def shortlist(self, masks: Mask) -> Array:
        """For each mask, the action in each of the `slots`: the first legal ones, and then -1."""
        games, actions = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
        places = np.arange(len(games)) - np.searchsorted(games, games)
        fit = places < self.slots
        listed = np.full((len(masks), self.slots), -1)
        listed[games[fit], places[fit]] = actions[fit]
        return listed

    def features(self, views: Array, masks: Mask) -> Array:
        """The network's `float32` input, with a row per view.

        Whole numbers are often names, of a seat or a phase, so each value gets a flag if there is
        room. The mask tells what kind of decision this is.
        """
        flat = views.reshape(len(views), -1)
        cells, values = self._flags
        scaled = (flat - self._low) * self._scale
        return np.concatenate([scaled, flat[:, cells] == values, masks], axis=1, dtype=np.float32)

    def reward(self, paid: Array, before: Array, after: Array) -> Array:
        """The reward to learn from, given the game's reward and the views around the step."""
        return paid

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        space = self.game.view_space
        return space.low.ravel().astype(np.float32), space.high.ravel().astype(np.float32)

    @cached_property
    def _low(self) -> Array:
        return np.nan_to_num(self._bounds[0], neginf=0)

    @cached_property
    def _scale(self) -> Array:
        """Factors that bring whole numbers to 0-1. Floats stay: their bounds may be very loose."""
        low, high = self._bounds
        whole = np.issubdtype(self.game.view_space.dtype, np.integer)
        return 1 / np.maximum(high - low, 1) if whole else np.ones_like(low)

    @cached_property
    def _flags(self) -> tuple[Array, Array]:
        """For each one-hot flag, the cell of the view and the value there that sets it."""
        low, high = self._bounds
        sizes = np.where(high - low > 1, high - low + 1, 0)
        if not np.issubdtype(self.game.view_space.dtype, np.integer) or sizes.sum() > _MOST_FLAGS:
            return np.zeros(0, int), np.zeros(0, int)
        cells = np.repeat(np.arange(len(sizes)), sizes.astype(int))
        return cells, low[cells] + np.arange(len(cells)) - np.searchsorted(cells, cells)


def recipe_for(game: Game) -> Recipe:
    module = f"llm_envs.baselines.{game.name}.ppo"
    if game.name in registry.built_in_games() and find_spec(module):
        recipe: Recipe = import_module(module).RECIPE(game)
        return recipe
    return Recipe(game)
