"""The Catan players that are written by rule or search."""

from collections.abc import Callable

import numpy as np

from llm_envs.baselines.catan.mind import choose_by_plan, choose_greedily, new_mind
from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.compiled.jit import compiled
from llm_envs.core.game import Game
from llm_envs.core.types import Array, Mask


def _for_each_row(choose: Callable[[Array, Mask, Array], int]) -> Callable[..., None]:
    @compiled
    def choose_each(views: Array, masks: Mask, memory: Array, actions: Array) -> None:
        for row in range(len(views)):
            legal = 0
            for action in range(masks.shape[1]):
                legal |= masks[row, action]
            actions[row] = choose(views[row], masks[row], memory) if legal else -1

    return choose_each


class Greedy(CompiledPolicy):
    """Builds what it can, robs the leader, and accepts even trades that help its next purchase."""

    _choose_each = staticmethod(_for_each_row(choose_greedily))

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._memory = new_mind()

    def choose(self, view: Array, mask: Mask) -> int:
        return int(self.choose_each(view[None], mask[None])[0])

    def choose_each(self, views: Array, masks: Mask) -> Array:
        views, masks = np.ascontiguousarray(views, np.int8), np.ascontiguousarray(masks, np.int8)
        actions = np.empty(len(views), np.int64)
        self._choose_each(views, masks, self._memory, actions)
        return actions


class Planner(Greedy):
    """Searches its whole turn, counts cards, and offers and judges trades."""

    _choose_each = staticmethod(_for_each_row(choose_by_plan))
