"""Werewolf's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.werewolf.policies import Bayes, Loyal
from llm_envs.baselines.werewolf.scoring import WerewolfScoring

POLICIES = {"loyal": Loyal, "bayes": Bayes}
SCORING = WerewolfScoring
