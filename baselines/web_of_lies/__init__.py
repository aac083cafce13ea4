"""Web of Lies' solver, its verifier for trainers, and how its players are measured."""

from llm_envs.baselines.web_of_lies.constant import AlwaysNo, AlwaysYes
from llm_envs.baselines.web_of_lies.scoring import PuzzleScoring
from llm_envs.baselines.web_of_lies.solver import Solver, solve
from llm_envs.baselines.web_of_lies.verifier import reward, rewards

__all__ = ["POLICIES", "SCORING", "reward", "rewards", "solve"]

POLICIES = {"yes": AlwaysYes, "no": AlwaysNo, "solver": Solver}
SCORING = PuzzleScoring
