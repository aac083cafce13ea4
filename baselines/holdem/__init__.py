"""Hold'em's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.poker.policies import CFR, Call, Equity, Fold, Shark
from llm_envs.baselines.poker.scoring import HoldemScoring
from llm_envs.baselines.ppo.player import PPO

POLICIES = {"call": Call, "fold": Fold, "equity": Equity, "shark": Shark, "ppo": PPO, "cfr": CFR}
SCORING = HoldemScoring
