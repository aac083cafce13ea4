"""How play in Catan is measured."""

from llm_envs.core.scoring import Scoring


class CatanScoring(Scoring):
    """By wins."""
