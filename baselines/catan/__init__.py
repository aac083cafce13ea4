"""Catan's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.catan.policies import Greedy, Planner
from llm_envs.baselines.catan.scoring import CatanScoring
from llm_envs.baselines.ppo.player import PPO

POLICIES = {"greedy": Greedy, "ppo": PPO, "planner": Planner}
SCORING = CatanScoring
