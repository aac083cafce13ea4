"""How Avalon players are measured."""

from collections.abc import Collection, Sequence
from functools import cached_property

from llm_envs.baselines.avalon.grading import AvalonGrader, play_out_cost, play_outs
from llm_envs.baselines.social.judge import SocialJudge
from llm_envs.baselines.social.luck import SocialLuckRemover
from llm_envs.baselines.social.scoring import SocialScoring, explanations, social_metrics
from llm_envs.compiled.record import view_as
from llm_envs.core.events import Event
from llm_envs.core.scoring import Task
from llm_envs.core.teams import Stance
from llm_envs.core.types import Observation
from llm_envs.games.avalon.game import Avalon
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import CAST, VOTE, Ending, Phase, Vote


class AvalonJudge(SocialJudge):
    cast = CAST
    count_event = Vote
    endings = Ending
    votes = range(VOTE, VOTE + 2)
    told = ("merlin",)

    def proposed(self, observation: Observation) -> Collection[int]:
        team = view_as(View, observation["observation"]).team
        return [seat for seat, flag in enumerate(team) if flag == 1]


class AvalonScoring(SocialScoring):
    game: Avalon
    judge = AvalonJudge
    eval_opponent = "impulsive"
    blind = ("random", "last")
    metrics = social_metrics(CAST.roles, Ending)
    tasks = (Task("avalon", 30, position_spread=0.80),)
    remarks = explanations("a Servant or Percival", "an Evil player")

    @cached_property
    def grader(self) -> AvalonGrader:
        return AvalonGrader(play_outs(self.game), play_out_cost(self.game))

    @cached_property
    def luck_remover(self) -> SocialLuckRemover | None:
        cost = play_out_cost(self.game)
        return SocialLuckRemover.within_budget(play_outs(self.game), self.judge.votes, cost)

    def stances(self, observation: Observation, events: Sequence[Event]) -> list[Stance]:
        """When Evil confers, it names Merlin and suspects nobody."""
        if self.game.named(observation["observation"])["phase"] == Phase.CONFERENCE:
            return []
        return super().stances(observation, events)
