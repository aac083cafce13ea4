"""PettingZoo games for LLMs and RL. Importing the package registers them, with Gymnasium too."""

from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.env import resample
from llm_envs.core.errors import IllegalMove, UsageError
from llm_envs.core.events import EVERYONE, SPECTATOR
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.registry import game_names, make, make_batch, register, register_built_in
from llm_envs.core.scoring import Scoring
from llm_envs.core.settings import Settings
from llm_envs.core.state import OVER, State
from llm_envs.core.wording import Narrator, Wording

__all__ = [
    "EVERYONE",
    "OVER",
    "SPECTATOR",
    "Game",
    "IllegalMove",
    "Move",
    "Narrator",
    "Picture",
    "Policy",
    "Scoring",
    "Settings",
    "Sight",
    "State",
    "UsageError",
    "Wording",
    "game_names",
    "make",
    "make_batch",
    "register",
    "resample",
]

register_built_in()
