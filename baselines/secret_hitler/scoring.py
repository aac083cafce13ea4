"""How Secret Hitler players are measured."""

from collections.abc import Collection
from functools import cached_property

from llm_envs.baselines.secret_hitler.grading import (
    SecretHitlerGrader,
    SecretHitlerLuckRemover,
    SecretHitlerPlayOuts,
)
from llm_envs.baselines.secret_hitler.inference import new_inference
from llm_envs.baselines.social.judge import SocialJudge
from llm_envs.baselines.social.scoring import SocialScoring, explanations, social_metrics
from llm_envs.compiled.record import view_as
from llm_envs.core.scoring import Task
from llm_envs.core.types import Observation
from llm_envs.games.secret_hitler.game import SecretHitler
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import CAST, VOTE, Ending, Vote


class SecretHitlerJudge(SocialJudge):
    cast = CAST
    count_event = Vote
    endings = Ending
    votes = range(VOTE, VOTE + 2)

    def proposed(self, observation: Observation) -> Collection[int]:
        seen = view_as(View, observation["observation"])
        return seen.president, seen.chancellor


class SecretHitlerScoring(SocialScoring):
    game: SecretHitler
    judge = SecretHitlerJudge
    eval_opponent = "partisan"
    metrics = social_metrics(("liberal", "fascist", "hitler"), Ending)
    tasks = (Task("secret_hitler", 14, position_spread=0.87),)
    remarks = explanations("a Liberal", "a Fascist or Hitler")

    @cached_property
    def grader(self) -> SecretHitlerGrader:
        return SecretHitlerGrader(SecretHitlerPlayOuts(self.game), min(self._play_out_cost, 8))

    @cached_property
    def luck_remover(self) -> SecretHitlerLuckRemover | None:
        """More talk means more moves to value, each with fewer play-outs and its own noise."""
        cost = self._play_out_cost * self._length
        if cost * self._length > 10:
            return None
        play_outs = SecretHitlerPlayOuts(self.game)
        return SecretHitlerLuckRemover.within_budget(play_outs, self.judge.votes, cost)

    @property
    def _length(self) -> float:
        """Of a game, beside one with one round of talk."""
        return float(1 + self.game.options.talk) / 2

    @property
    def _play_out_cost(self) -> float:
        """Beside the default table's. At that table, half of a move's cost is its 35 teams."""
        seats = self.game.seats
        return self._length * seats / 7 * (1 + new_inference(seats).count / 35) / 2
