"""PettingZoo games for LLMs and RL. Importing the package registers them, with Gymnasium too."""

from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.factory import make, make_batch, register, register_built_in
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.registry import game_names

__all__ = [
    "IllegalMove",
    "Move",
    "Policy",
    "UsageError",
    "game_names",
    "make",
    "make_batch",
    "register",
]

register_built_in()
