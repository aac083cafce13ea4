"""A Gymnasium `VectorEnv` over the batch stepper: what `gymnasium.make_vec` returns."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.registry import load_game
from llm_envs.core.seeds import checked_seed
from llm_envs.core.types import Array
from llm_envs.wrappers.gym.seat_batch import SeatBatch
from llm_envs.wrappers.seating import Opponents

_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}
_USE_SINGLE_ENVS = "Use gymnasium.make_vec(..., vectorization_mode='sync') for that."


class SeatVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` games with the arguments of `SeatEnv`.

    By Gymnasium's default, the step after a game's last ignores its action and deals anew.
    `max_episode_steps` truncates a game after so many of the learner's steps, as `TimeLimit` does.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        illegal_penalty: float = 1.0,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        mode = getattr(autoreset_mode, "value", autoreset_mode)
        if mode not in _MODES:
            raise UsageError(unknown("autoreset_mode", mode, _MODES))
        if render_mode is not None:
            raise UsageError(f"A batch does not render. {_USE_SINGLE_ENVS}")
        if max_episode_steps == -1:  # Gymnasium's word for no limit.
            max_episode_steps = None
        if max_episode_steps is not None and not (
            isinstance(max_episode_steps, Integral) and max_episode_steps > 0
        ):
            raise UsageError(f"max_episode_steps is 1 or more, not {max_episode_steps!r}.")
        self.max_episode_steps = max_episode_steps
        self.metadata = {"autoreset_mode": _MODES[mode], "render_modes": []}
        self.game = load_game(game, options)
        self.batch = SeatBatch(self.game, num_envs, opponents, seat, illegal_penalty)
        self.num_envs = self.batch.count
        self.single_observation_space = self.game.view_space
        self.single_action_space = Discrete(self.game.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._ended = np.zeros(self.num_envs, bool)
        self._steps = np.zeros(self.num_envs, np.int64)

    def action_masks(self) -> Array:
        """The legal actions. The row of a game whose next action is ignored is all true."""
        return self.batch.masks()

    def call(self, name: str) -> tuple[Any, ...]:
        """Each game's `action_masks()`, as the `call` of Gymnasium's own vector envs gives it."""
        if name != "action_masks":
            raise UsageError(f"A batch has no single envs to ask for {name!r}. {_USE_SINGLE_ENVS}")
        return tuple(self.action_masks())

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | Array | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        if options:
            raise UsageError(f"A batch takes no options in reset. {_USE_SINGLE_ENVS}")
        if isinstance(seed, Sequence | np.ndarray):
            # As in Gymnasium, seeds that are all None go on from the last ones.
            if len(seed) != self.num_envs or any(each is not None for each in seed):
                self.batch.reset_each(list(seed))
            else:
                self.batch.reset()
        else:
            super().reset(seed=None if seed is None else checked_seed(seed))
            self.batch.reset(seed)
        self._ended[:], self._steps[:] = False, 0
        return self.batch.views(), self._info()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        batch = self.batch
        rewards, done, truncated, illegal = batch.step(actions)
        terminated = done & ~truncated
        if self.max_episode_steps:
            truncated |= self._count_step(done)
            done |= truncated
        final: dict[str, Any] = {}
        if self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            batch.restart(self._ended.nonzero()[0])
            done &= ~self._ended
            terminated &= done
            truncated &= done
            self._ended = done.copy()
        elif done.any():
            ended = done.nonzero()[0]
            views = np.full(self.num_envs, None)
            views[ended] = np.fromiter(batch.views_of(ended), object, len(ended))
            last = _flagged({"seat": batch.seats, "illegal_action": illegal.copy()}, done)
            final = _flagged({"final_obs": views, "final_info": last}, done)
            batch.restart(ended)
        info = self._info(illegal_action=illegal) | final
        return batch.views(), rewards, terminated, truncated, info

    def _count_step(self, done: Array) -> Array:
        """Stop the games that have had `max_episode_steps`, and say which they are."""
        self._steps += ~self._ended
        at_limit: Array = self._steps == self.max_episode_steps
        self.batch.stop(at_limit.nonzero()[0])
        self._steps[done | at_limit] = 0
        return at_limit

    def _info(self, **more: Array) -> dict[str, Any]:
        values = {"seat": self.batch.seats, "action_mask": self.action_masks().view(np.int8)}
        return _flagged(values | more, np.ones(self.num_envs, bool))


def _flagged(values: dict[str, Any], present: Array) -> dict[str, Any]:
    """An info in Gymnasium's form, where `_key` says which envs gave `key`."""
    return values | {f"_{key}": present.copy() for key in values}
