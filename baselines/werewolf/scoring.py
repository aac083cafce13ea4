"""How Werewolf players are measured."""

from collections.abc import Sequence
from functools import cached_property

from llm_envs.baselines.social.judge import APPROVED, SocialJudge
from llm_envs.baselines.social.luck import SocialLuckRemover
from llm_envs.baselines.social.scoring import SocialScoring, explanations, social_metrics
from llm_envs.baselines.werewolf.grading import WerewolfGrader, play_out_cost, play_outs
from llm_envs.compiled.seats import seats_in
from llm_envs.core.events import Event
from llm_envs.core.scoring import Task
from llm_envs.core.teams import Stance
from llm_envs.core.types import Observation
from llm_envs.games.werewolf.game import Werewolf
from llm_envs.games.werewolf.state import CAST, MAX_PLAYERS, VOTE, Ending, Verdict, VotesAgainst


class WerewolfJudge(SocialJudge):
    cast = CAST
    count_event = Verdict
    endings = Ending
    votes = range(VOTE, VOTE + MAX_PLAYERS)


class WerewolfScoring(SocialScoring):
    game: Werewolf
    judge = WerewolfJudge
    eval_opponent = "bayes"
    metrics = tuple(each for each in social_metrics(CAST.roles, Ending) if each != APPROVED)
    tasks = (Task("werewolf", 119, position_spread=0.72),)
    remarks = explanations("a member of the village", "a werewolf")

    @cached_property
    def grader(self) -> WerewolfGrader:
        return WerewolfGrader(play_outs(self.game), play_out_cost(self.game))

    @cached_property
    def luck_remover(self) -> SocialLuckRemover | None:
        cost = play_out_cost(self.game)
        return SocialLuckRemover.within_budget(play_outs(self.game), self.judge.votes, cost)

    def stances(self, observation: Observation, events: Sequence[Event]) -> list[Stance]:
        """A vote to eliminate a seat accuses it."""
        return super().stances(observation, events) + [
            Stance(voter, event.seat, True)
            for event in events
            if isinstance(event.data, VotesAgainst)
            for voter in seats_in(event.data.voters)
        ]
