"""Secret Hitler's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.ppo.player import PPO
from llm_envs.baselines.secret_hitler.policies import Bayes, Loyal, Partisan
from llm_envs.baselines.secret_hitler.scoring import SecretHitlerScoring

POLICIES = {"loyal": Loyal, "ppo": PPO, "partisan": Partisan, "bayes": Bayes}
SCORING = SecretHitlerScoring
