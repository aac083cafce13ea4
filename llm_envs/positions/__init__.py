"""Graded positions: single decisions, each with its prompt and the value of every move."""

from llm_envs.positions.files import save
from llm_envs.positions.position import Position
from llm_envs.positions.rows import generate, reward
from llm_envs.positions.trainer_rewards import compute_score, trl_reward

__all__ = ["Position", "compute_score", "generate", "reward", "save", "trl_reward"]
