"""The two poker games are learned alike."""

from llm_envs.baselines.poker.ppo import PokerRecipe

RECIPE = PokerRecipe
