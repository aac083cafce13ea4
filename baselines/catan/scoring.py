"""How Catan players are measured."""

from functools import cached_property

from llm_envs.baselines.catan.grading import CatanGrader
from llm_envs.baselines.catan.judge import METRICS, CatanJudge
from llm_envs.baselines.catan.luck import CatanLuckRemover
from llm_envs.core.env import GameEnv
from llm_envs.core.scoring import Scoring, Task
from llm_envs.core.types import Observation
from llm_envs.games.catan.game import Catan


class CatanScoring(Scoring):
    game: Catan
    judge = CatanJudge
    metrics = METRICS
    opponent = "greedy"
    strongest = eval_opponent = "planner"
    tasks = (Task("catan", 8, position_spread=0.71),)
    opening_share = 0.0  # Every board is new, and the set-up decides much.
    remarks = (
        "Closed: of its own offers. Accepts: of the offers that it could pay. Gain: what a trade"
        " added to its chance to win, in points, by planner's appraisal.",
        "Grudges: how much more often than by an even pick it chose the rival with the most points,"
        " the one that last robbed it, or the one that it last traded with.",
    )

    @cached_property
    def grader(self) -> CatanGrader:
        return CatanGrader(self.game)

    @cached_property
    def luck_remover(self) -> CatanLuckRemover:
        return CatanLuckRemover(self.game)

    def is_worth_asking(self, observation: Observation) -> bool:
        return self.grader.has_clear_answer(observation)

    def was_played_out(self, env: GameEnv) -> bool:
        """A game that ran out of patience pays nobody."""
        return any(env.rewards.values())

    def outcome_of(self, reward: float) -> float:
        """A win pays 1 and a loss -1 / (seats - 1)."""
        seats = self.game.seats
        return (reward * (seats - 1) + 1) / seats
