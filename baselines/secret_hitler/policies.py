"""The Secret Hitler players."""

from functools import cache

import numpy as np

from llm_envs.baselines.secret_hitler import loyal, styles
from llm_envs.baselines.social.policies import BayesPolicy, RulePolicy
from llm_envs.baselines.social.styles import BAYES
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream
from llm_envs.core.types import Array, Mask, Observation

# The seats of a game share one public record, so they share one mind. They hold the GIL in use.
_shared_mind = cache(styles.new_mind)


class Loyal(RulePolicy):
    """Plays its party's cards and never vetoes. It claims the truth as a Liberal, covers up as a
    Fascist, and is otherwise random."""

    code = loyal


class Bayes(BayesPolicy):
    """Keeps a posterior over all Fascist teams. As a Fascist it passes for a Liberal."""

    version = "2"
    style = BAYES

    def choose(self, view: Array, mask: Mask) -> int:
        return int(self.choose_each(view[None], mask[None])[0])

    def choose_each(self, views: Array, masks: Mask) -> Array:
        views, masks = np.ascontiguousarray(views, np.int8), np.ascontiguousarray(masks, np.int8)
        actions = np.empty(len(views), np.int64)
        _choose_each(self.style, views, masks, self.stream, _shared_mind(self.game.seats), actions)
        return actions

    def beliefs(self, observation: Observation) -> Array:
        view, chances = observation["observation"], np.empty(self.game.seats)
        if view.shape != self.game.view_space.shape:
            raise self._wrong_shape()
        view = np.ascontiguousarray(view, np.int8)
        styles.beliefs(view, _shared_mind(len(chances)), chances)
        return chances


class Partisan(Bayes):
    """Infers as `bayes` does, but chooses loosely, and as a Fascist visibly favours its team."""

    version = ""
    style = styles.PARTISAN


@compiled
def _choose_each(
    style: int, views: Array, masks: Mask, stream: Stream, mind: Array, actions: Array
) -> None:
    for row in range(len(views)):
        legal = 0
        for action in range(masks.shape[1]):
            legal |= masks[row, action]
        actions[row] = styles.choose(style, views[row], masks[row], stream, mind) if legal else -1
