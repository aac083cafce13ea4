"""The base of the policies that run in Numba, where a wrong shape would read stray memory."""

from abc import abstractmethod

import numpy as np

from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.types import Array, Mask, Observation


class CompiledPolicy(Policy):
    """A policy that checks the shapes of a view and a mask before it hands them to `choose`."""

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._shapes = game.view_space.shape, (game.actions,)

    @abstractmethod
    def choose(self, view: Array, mask: Mask) -> int:
        """A legal action, or -1 if the mask is empty."""

    def choose_each(self, views: Array, masks: Mask) -> Array:
        """`choose` for each row. A subclass may do it faster."""
        return np.array(list(map(self.choose, views, masks)), np.int64)

    def checked(self, observation: Observation) -> tuple[Array, Mask]:
        """The view and the mask of a seat that has a move to make."""
        view, mask = observation["observation"], observation["action_mask"]
        if (view.shape, mask.shape) != self._shapes:
            raise self._wrong_shape()
        if not mask.any():
            raise _no_move()
        return view, mask

    def act(self, observation: Observation) -> int:
        view, mask = observation["observation"], observation["action_mask"]
        if (view.shape, mask.shape) != self._shapes:
            raise self._wrong_shape()
        if (action := self.choose(view, np.ascontiguousarray(mask, np.int8))) < 0:
            raise _no_move()
        return action

    def act_batch(self, views: Array, masks: Mask) -> Array:
        if (views.shape[1:], masks.shape[1:]) != self._shapes or len(views) != len(masks):
            raise self._wrong_shape()
        actions = self.choose_each(views, np.ascontiguousarray(masks, np.int8))
        if (actions < 0).any():
            raise _no_move()
        return actions

    def _wrong_shape(self) -> UsageError:
        view, mask = self._shapes
        return UsageError(
            f"This policy was made for other options: it reads views of shape {view} with masks"
            f" of shape {mask}."
        )


def _no_move() -> UsageError:
    return UsageError("The observation has no legal action: the game is not waiting for this seat.")
