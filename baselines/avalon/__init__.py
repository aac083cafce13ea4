"""Avalon's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.avalon.policies import Bayes, Loyal
from llm_envs.baselines.avalon.scoring import AvalonScoring

POLICIES = {"loyal": Loyal, "bayes": Bayes}
SCORING = AvalonScoring
