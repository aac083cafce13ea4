"""How Avalon players are measured."""

from collections.abc import Collection

from llm_envs.baselines.social.judge import SocialJudge
from llm_envs.baselines.social.scoring import SocialScoring, explanations, social_metrics
from llm_envs.core.scoring import Task
from llm_envs.core.types import Observation
from llm_envs.games.avalon.layout import VIEW, VOTE, Ending
from llm_envs.games.avalon.names import CAST
from llm_envs.games.social.table import gather, seats_in


class AvalonJudge(SocialJudge):
    cast = CAST
    endings = Ending
    votes = range(VOTE, VOTE + 2)
    told = ("merlin",)

    def proposed(self, observation: Observation) -> Collection[int]:
        return seats_in(gather(observation["observation"].view(VIEW)[0]["team"], 1))


class AvalonScoring(SocialScoring):
    judge = AvalonJudge
    metrics = social_metrics(CAST.roles, Ending)
    tasks = (Task("avalon", 30),)
    remarks = explanations("a Servant or Percival", "an Evil player")
