"""The two kinds of scripted player that every social game has."""

from collections.abc import Callable
from functools import cache
from types import ModuleType

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream
from llm_envs.core.types import Array, Mask, Observation


class RulePolicy(CompiledPolicy):
    """Plays by fixed rules."""

    code: ModuleType
    """Has a compiled `choose(view, mask, stream)`, which gives -1 for an empty mask."""

    def choose(self, view: Array, mask: Mask) -> int:
        action: int = self.code.choose(_as_bytes(view), mask, self.stream)
        return action

    def choose_each(self, views: Array, masks: Mask) -> Array:
        return _row_by_row(self.code.choose)(_as_bytes(views), masks, self.stream)


class BayesPolicy(CompiledPolicy):
    """Plays by a posterior over the roles."""

    code: ModuleType
    """Has a compiled `choose(view, mask, *model, stream)` and `suspicions(view, *model)`."""
    model: tuple[object, ...] = ()
    style: int
    """The number by which play-outs know it."""

    def choose(self, view: Array, mask: Mask) -> int:
        if not mask.any():
            return -1
        action: int = self.code.choose(_as_bytes(view), mask, *self.model, self.stream)
        return action

    def beliefs(self, observation: Observation) -> Array:
        """For each seat, the probability that it is on the hidden team."""
        view = observation["observation"]
        if view.shape != self.game.view_space.shape:
            raise self._wrong_shape()
        chances: Array = self.code.suspicions(_as_bytes(view), *self.model)
        return chances


class HabitPolicy(BayesPolicy):
    """A `BayesPolicy` whose model is one tuple of habits. It plays a batch in compiled code."""

    def choose_each(self, views: Array, masks: Mask) -> Array:
        if not masks.any(axis=1).all():
            return np.full(len(masks), -1)
        return _rows_by_habit(self.code.choose)(_as_bytes(views), masks, *self.model, self.stream)


def _as_bytes(views: Array) -> Array:
    """Views as contiguous `int8`. A trainer may have turned them into floats."""
    return np.ascontiguousarray(views, np.int8)


@cache
def _row_by_row(
    choose: Callable[[Array, Mask, Stream], int],
) -> Callable[[Array, Mask, Stream], Array]:
    @compiled
    def choose_each(views: Array, masks: Mask, stream: Stream) -> Array:
        actions = np.empty(len(views), np.int64)
        for row in range(len(views)):
            actions[row] = choose(views[row], masks[row], stream)
        return actions

    return choose_each


@cache
def _rows_by_habit(choose: Callable[..., int]) -> Callable[..., Array]:
    @compiled
    def choose_each(views: Array, masks: Mask, habits: object, stream: Stream) -> Array:
        actions = np.empty(len(views), np.int64)
        for row in range(len(views)):
            actions[row] = choose(views[row], masks[row], habits, stream)
        return actions

    return choose_each
