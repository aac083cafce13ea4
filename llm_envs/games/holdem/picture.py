"""Both poker games have the same table."""

from llm_envs.games.poker.picture import draw

__all__ = ["draw"]
