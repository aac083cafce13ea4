"""How Web of Lies players are measured."""

from collections.abc import Mapping
from functools import cached_property

from llm_envs.baselines.web_of_lies.grading import AnswerGrader
from llm_envs.core.scoring import Judge, Measure, Metric, Scoring, Task
from llm_envs.games.web_of_lies.game import WebOfLies
from llm_envs.games.web_of_lies.rules import PuzzleMarked

ACCURACY = Metric("accuracy", "accuracy", ".1%", 0, 1)
QUESTION_ACCURACY = Metric("question_accuracy", "per question", ".1%", 0, 1)


class PuzzleJudge(Judge):
    def outcome(self, reward: float) -> dict[str, Measure]:
        result = self.env.events()[-1].data
        assert isinstance(result, PuzzleMarked)
        return {ACCURACY.name: reward, QUESTION_ACCURACY.name: (result.right, result.questions)}


class PuzzleScoring(Scoring):
    tasks = (
        Task("web_of_lies", 50, position_spread=0.52, game_spread=0.49),
        Task(
            "web_of_lies_hard",
            50,
            {"num_person": 20, "difficulty": 5, "statement_type": 2},
            position_spread=0.50,
            game_spread=0.49,
        ),
    )
    judge = PuzzleJudge
    metrics = (ACCURACY, QUESTION_ACCURACY)
    strongest = "solver"

    def __init__(self, game: WebOfLies) -> None:
        super().__init__(game)
        if game.dataset:
            self.blind = ("random", "yes", "no")  # Its answers may lean one way.
            self.most_deals = len(game.dataset.puzzles)
            self.remarks = game.dataset.report()

    @cached_property
    def grader(self) -> AnswerGrader:
        return AnswerGrader(self.game)

    def setup(self, deal: int) -> Mapping[str, int] | None:
        return {"puzzle": deal} if self.most_deals else None
