"""Playing matches, and saying what the results show."""

from llm_envs.arena.evaluation import evaluate, resume
from llm_envs.arena.results import Evaluation, PlayerResult
from llm_envs.arena.statistics import Estimate

__all__ = ["Estimate", "Evaluation", "PlayerResult", "evaluate", "resume"]
