"""The Secret Hitler players."""

from functools import cache

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.secret_hitler import bayes
from llm_envs.baselines.secret_hitler.habits import BLUNT, habitual
from llm_envs.baselines.secret_hitler.politics import Weights
from llm_envs.baselines.secret_hitler.posterior import hypotheses
from llm_envs.core.game import Game
from llm_envs.core.jit import compiled
from llm_envs.core.rng import pick
from llm_envs.core.types import Array, Mask, Observation, Stream
from llm_envs.games.secret_hitler.layout import ANSWER_VETO, VIEW, Phase

_hypotheses = cache(hypotheses)


class Loyal(CompiledPolicy):
    """Plays its party's cards and never vetoes. It claims the truth as a Liberal, covers up as a
    Fascist, and is otherwise random."""

    def choose(self, view: Array, mask: Mask) -> int:
        return _loyal(_as_bytes(view), mask, self.stream)

    def choose_each(self, views: Array, masks: Mask) -> Array:
        return _loyal_each(_as_bytes(views), masks, self.stream)


class Bayes(CompiledPolicy):
    """Keeps a posterior over all role assignments. As a Fascist it passes for a Liberal."""

    weights = Weights()

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._space = _hypotheses(game.seats)

    def choose(self, view: Array, mask: Mask) -> int:
        if not mask.any():
            return -1
        return bayes.choose(_as_bytes(view), mask, self._space, self.weights, self.stream)

    def beliefs(self, observation: Observation) -> Array:
        """For each seat, the probability that it is a Fascist or Hitler."""
        view = observation["observation"]
        if view.shape != self.game.view_space.shape:
            raise self._wrong_shape()
        return bayes.suspicions(_as_bytes(view), self._space, self.weights)


def _as_bytes(views: Array) -> Array:
    """A trainer may have turned them into floats."""
    return np.ascontiguousarray(views, np.int8)


@compiled
def _loyal(view: Array, mask: Mask, stream: Stream) -> int:
    seen, action = view.view(VIEW)[0], pick(stream, mask)
    if action < 0:
        return action
    if seen.phase == Phase.VETO:
        return ANSWER_VETO
    habit = habitual(seen, BLUNT, stream)
    return action if habit < 0 else habit


@compiled
def _loyal_each(views: Array, masks: Mask, stream: Stream) -> Array:
    actions = np.empty(len(views), np.int64)
    for row in range(len(views)):
        actions[row] = _loyal(views[row], masks[row], stream)
    return actions
