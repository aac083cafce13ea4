"""What the social games' recipes share. Their views hold the whole record, which is too long to
learn from, so each recipe keeps the position and sums up each seat's past."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from llm_envs.baselines.ppo.recipe import Recipe
from llm_envs.compiled.record import dtype_of
from llm_envs.core.types import Array, Mask
from llm_envs.games.social.table import Table


class SocialRecipe(Recipe, ABC):
    steps = 4_000_000
    widths = (128, 64)
    envs = 2048
    rollout = 16
    minibatch = 1024
    learning_rate = 2e-3
    gae_lambda = 0.8

    view_type: ClassVar[type[Table]]

    @abstractmethod
    def facts(self, seen: Array) -> list[Array]:
        """The features, as arrays with a row for each view. `seen` is a structured array."""

    def essentials(self) -> dict[str, Any]:
        return {"players": self.game.seats}

    def features(self, views: Array, masks: Mask) -> Array:
        seen = np.ascontiguousarray(views, np.int8).view(dtype_of(self.view_type))[:, 0]
        columns = [part.reshape(len(seen), -1) for part in self.facts(seen)]
        return np.concatenate(columns, axis=1, dtype=np.float32)


def flags(values: Array, count: int) -> Array:
    """A new last axis, with a flag for each value from 0."""
    flagged: Array = values[..., None] == np.arange(count)
    return flagged
