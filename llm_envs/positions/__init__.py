"""Graded positions: single decisions, each with its prompt and the value of every move."""

from llm_envs.positions.files import save
from llm_envs.positions.position import Position
from llm_envs.positions.rows import generate, reward

__all__ = ["Position", "generate", "reward", "save"]
