"""How players of Kuhn and Leduc poker are measured."""

from dataclasses import replace
from functools import cached_property

from llm_envs.baselines.small_poker.exploiting import TreeExploiter
from llm_envs.core.grading import Grader, LuckRemover
from llm_envs.core.scoring import Judge, Margin, Measure, Metric, Scoring, Task
from llm_envs.games.small_poker.base import SmallPoker

WINNINGS = Metric("reward", "chips/hand", ".3f")
RAW_WINNINGS = Metric("reward_raw", "raw chips/hand", ".3f", by_game=True)


class SmallPokerJudge(Judge):
    def outcome(self, reward: float) -> dict[str, Measure]:
        return {WINNINGS.name: reward, RAW_WINNINGS.name: reward}


class SmallPokerScoring(Scoring):
    game: SmallPoker
    judge = SmallPokerJudge
    blind = ("random", "fold", "call", "raise")
    opponent = strongest = "nash"

    def __init__(self, game: SmallPoker) -> None:
        super().__init__(game)
        stake = game.largest_stake
        self.metrics = [replace(each, low=-stake, high=stake) for each in (WINNINGS, RAW_WINNINGS)]
        self.margin = Margin(stake, 1000, "a thousandth of a chip a hand")

    @cached_property
    def grader(self) -> Grader:
        from llm_envs.baselines.small_poker.grading import ExactGrader  # SciPy loads slowly.

        return ExactGrader(self.game)

    @cached_property
    def luck_remover(self) -> LuckRemover:
        from llm_envs.baselines.small_poker.grading import ExactLuckRemover

        return ExactLuckRemover(self.game)

    def exploiter(self) -> TreeExploiter:
        return TreeExploiter(self.game)


class KuhnScoring(SmallPokerScoring):
    tasks = (Task("kuhn_poker", 100, position_spread=0.87, game_spread=4.0),)


class LeducScoring(SmallPokerScoring):
    tasks = (Task("leduc_poker", 100, position_spread=0.88, game_spread=4.8),)
