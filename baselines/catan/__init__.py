"""Catan's reference policies and its scoring."""

from llm_envs.baselines.catan.scoring import CatanScoring
from llm_envs.core.policy import Policy

POLICIES: dict[str, type[Policy]] = {}
SCORING = CatanScoring
