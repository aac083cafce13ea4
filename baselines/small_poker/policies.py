"""The baselines of Kuhn and Leduc poker."""

from typing import cast

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.small_poker.tree import tree_of
from llm_envs.baselines.uniform import First, Last
from llm_envs.core.game import Game
from llm_envs.core.types import Array, Mask, Observation
from llm_envs.games.small_poker.base import SmallPoker
from llm_envs.games.small_poker.rules import CALL


class Call(First):
    """Always checks or calls."""

    def choose(self, view: Array, mask: Mask) -> int:
        return CALL if mask[CALL] else -1


class Nash(CompiledPolicy):
    """Plays an exact equilibrium: no opponent wins anything from it over both seats."""

    def __init__(self, game: Game, seed: int | None = None) -> None:
        from llm_envs.baselines.small_poker.equilibrium import equilibrium  # SciPy loads slowly.

        super().__init__(game, seed)
        self._tree = tree_of(type(cast(SmallPoker, game)))
        self._strategy = equilibrium(self._tree)
        self._thresholds = self._strategy.cumsum(axis=1)
        self._thresholds /= self._thresholds[:, -1:]

    def probabilities(self, observation: Observation) -> Array:
        return np.array(self._strategy[self._tree.number(observation["observation"])])

    def choose(self, view: Array, mask: Mask) -> int:
        if (number := self._tree.number(view)) is None:
            return -1
        return int(self._thresholds[number].searchsorted(self.rng.random(), side="right"))


POLICIES = {"fold": First, "call": Call, "raise": Last, "nash": Nash}
