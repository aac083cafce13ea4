"""The baseline that every game has."""

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.compiled.rng import pick, pick_each
from llm_envs.core.types import Array, Mask


class Random(CompiledPolicy):
    """Chooses uniformly among the legal actions."""

    def choose(self, view: Array, mask: Mask) -> int:
        return pick(self.stream, mask)

    def choose_each(self, views: Array, masks: Mask) -> Array:
        return pick_each(self.stream, masks)
