"""Battleship's baselines, weakest first, and how its players are measured."""

from llm_envs.baselines.battleship.policies import Density, Hunt, Posterior
from llm_envs.baselines.battleship.scoring import BattleshipScoring
from llm_envs.baselines.ppo.player import PPO
from llm_envs.baselines.uniform import First

POLICIES = {"sweep": First, "hunt": Hunt, "ppo": PPO, "density": Density, "posterior": Posterior}
SCORING = BattleshipScoring
