"""Avalon's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.avalon.policies import Bayes, Impulsive, Loyal
from llm_envs.baselines.avalon.scoring import AvalonScoring
from llm_envs.baselines.uniform import Last

POLICIES = {"last": Last, "loyal": Loyal, "impulsive": Impulsive, "bayes": Bayes}
SCORING = AvalonScoring
