"""The observation space and the state space of every game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from llm_envs.core.game import Game


class AnyText(spaces.Space[str]):
    """Any string.

    Gymnasium's `Text` needs its alphabet listed, which for Unicode takes seconds and megabytes,
    and a vector env with shared memory silently blanks it. This space is refused there instead.
    """

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(map(chr, self.np_random.integers(ord("a"), ord("z") + 1, size=8)))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyText)

    def __repr__(self) -> str:
        return "AnyText()"


def observation_space(game: Game, text: bool) -> spaces.Dict:
    parts: dict[str, spaces.Space[Any]] = {
        "observation": game.view_space,
        "action_mask": spaces.Box(0, 1, (game.actions,), np.int8),
    }
    if text:
        parts["text"] = AnyText()
    return spaces.Dict(parts)


def state_space(game: Game) -> spaces.Box:
    parts = [*[game.view_space] * game.seats, game.secrets_space]
    low = np.concatenate([part.low.ravel() for part in parts])
    high = np.concatenate([part.high.ravel() for part in parts])
    return spaces.Box(low, high, dtype=low.dtype.type)
