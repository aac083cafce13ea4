"""Catan's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.catan.policies import Greedy, Planner
from llm_envs.baselines.catan.scoring import CatanScoring

POLICIES = {"greedy": Greedy, "planner": Planner}
SCORING = CatanScoring
