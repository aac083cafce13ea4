"""Both poker games have the same table."""

from llm_envs.games.poker.render import draw

__all__ = ["draw"]
