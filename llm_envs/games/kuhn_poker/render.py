"""Both small poker games have the same table."""

from llm_envs.games.small_poker.render import draw

__all__ = ["draw"]
