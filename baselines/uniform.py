"""Baselines that ignore the position, and so can play any game."""

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.compiled.rng import pick, pick_each
from llm_envs.core.types import Array, Mask, Observation


class Random(CompiledPolicy):
    """Chooses uniformly among the legal actions."""

    def choose(self, view: Array, mask: Mask) -> int:
        return pick(self.stream, mask)

    def choose_each(self, views: Array, masks: Mask) -> Array:
        return pick_each(self.stream, masks)

    def probabilities(self, observation: Observation) -> Array:
        chances: Array = observation["action_mask"] / observation["action_mask"].sum()
        return chances


class First(CompiledPolicy):
    """Always takes the first legal action."""

    def choose(self, view: Array, mask: Mask) -> int:
        action = int(mask.argmax())
        return action if mask[action] else -1

    def probabilities(self, observation: Observation) -> Array:
        return np.eye(1, self.game.actions, self.act(observation)).ravel()


class Last(First):
    """Always takes the last legal action."""

    def choose(self, view: Array, mask: Mask) -> int:
        from_end = super().choose(view, mask[::-1])
        return -1 if from_end < 0 else len(mask) - 1 - from_end
