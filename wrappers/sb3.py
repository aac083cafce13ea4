"""A Stable-Baselines3 `VecEnv` over the batch stepper."""

from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.registry import load_game
from llm_envs.core.types import Array
from llm_envs.wrappers.gym.seat_batch import SeatBatch
from llm_envs.wrappers.seating import Opponents

with needs_extra("rl"):
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnv,
        VecEnvIndices,
        VecEnvStepReturn,
    )


class SeatVecEnv(VecEnv):
    """`num_envs` games with the arguments of `SeatEnv`. MaskablePPO needs no wrapper around it."""

    render_mode = None

    def __init__(
        self,
        game: str,
        num_envs: int,
        *,
        seed: int | None = None,
        opponents: Opponents = None,
        seat: int | None = None,
        illegal_penalty: float = 1.0,
        **options: Any,
    ) -> None:
        self.game = load_game(game, options)
        self.batch = SeatBatch(self.game, num_envs, opponents, seat, illegal_penalty)
        super().__init__(self.batch.count, self.game.view_space, Discrete(self.game.actions))
        if seed is not None:
            self.seed(seed)

    def action_masks(self) -> Array:
        return self.batch.masks()

    def reset(self) -> Array:
        if any(self._options):
            self._reset_options()
            raise UsageError("A batch takes no scripted set-up. Use make_vec_env for that.")
        self.batch.reset(self._seeds[0])
        self._reset_seeds()
        return self.batch.views()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        rewards, done, truncated, illegal = self.batch.step(self._actions)
        infos: list[dict[str, Any]] = [{"illegal_action": flag} for flag in illegal.tolist()]
        ended = done.nonzero()[0]
        views, stopped = self.batch.views_of(ended), truncated[ended].tolist()
        for game, view, is_truncated in zip(ended.tolist(), views, stopped, strict=True):
            infos[game]["terminal_observation"] = view
            infos[game]["TimeLimit.truncated"] = is_truncated
        self.batch.restart(ended)
        return self.batch.views(), rewards, done, infos

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise UsageError(f"A batch has no single envs on which to set {attr_name!r}.")

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"A batch has no single envs on which to call {method_name!r}.")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
