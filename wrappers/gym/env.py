"""A game as a numeric Gymnasium env: `llm_envs/GAME-v0`."""

import operator
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.moves import Action, Move
from llm_envs.core.types import Array
from llm_envs.wrappers.dialogue import fallback_move
from llm_envs.wrappers.gym.seat import SingleSeat
from llm_envs.wrappers.seating import Opponents, checked_penalty


class SeatEnv(SingleSeat[Array, Action]):
    """One seat of a game. An episode is one game, and its return is the seat's reward in it.

    In each game, every other seat draws one of `opponents`. The learner's seat rotates unless
    `seat` fixes it. An illegal action plays the game's fallback and costs `illegal_penalty`.
    """

    def __init__(
        self,
        game: str,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        illegal_penalty: float = 1.0,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(game, opponents, seat, render_mode, options)
        self._penalty = checked_penalty("illegal_penalty", illegal_penalty)
        self.observation_space = self.game.view_space
        self.action_space = Discrete(self.game.actions)

    def action_masks(self) -> Array:
        if self._seed is None:
            raise UsageError("Call reset() before using the env.")
        if self._playing and self._over:
            return np.ones(self.game.actions, bool)
        return self._seen["action_mask"].astype(bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        self._deal(seed, options)
        return self._seen["observation"].copy(), self._info()

    def step(self, action: Action) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self._require_game()
        index, illegal = self._index(action), False
        if not self._over:
            illegal = not self._seen["action_mask"][index]
            if illegal:
                action = fallback_move(self.game.wording, self._seen, self._random_action)
            self._play(action)
        reward, terminated, truncated = self._end_step()
        if illegal:
            reward -= self._penalty
        info = self._info() | {"illegal_action": illegal}
        return self._seen["observation"].copy(), reward, terminated, truncated, info

    def _index(self, action: Action) -> int:
        try:
            index = operator.index(action.action if isinstance(action, Move) else action)
        except TypeError:
            text_env = f" For text, make llm_envs/{self.game.name}_text-v0."
            hint = text_env if isinstance(action, str) else ""
            raise IllegalMove(f"An action is an int or a Move, not {action!r}.{hint}") from None
        if not 0 <= index < self.game.actions:
            raise IllegalMove(f"Actions run from 0 to {self.game.actions - 1}, not {index}.")
        return index

    def _info(self) -> dict[str, Any]:
        return {"seat": self.seat, "action_mask": self.action_masks().view(np.int8)}
