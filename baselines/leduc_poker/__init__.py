"""Leduc poker's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.small_poker.policies import POLICIES
from llm_envs.baselines.small_poker.scoring import LeducScoring

__all__ = ["POLICIES", "SCORING"]

SCORING = LeducScoring
