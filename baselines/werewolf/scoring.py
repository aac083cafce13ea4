"""How Werewolf players are measured."""

from llm_envs.baselines.social.judge import APPROVED, SocialJudge
from llm_envs.baselines.social.scoring import SocialScoring, explanations, social_metrics
from llm_envs.core.scoring import Task
from llm_envs.games.werewolf.state import CAST, MAX_PLAYERS, VOTE, Ending, Verdict


class WerewolfJudge(SocialJudge):
    cast = CAST
    count_event = Verdict
    endings = Ending
    votes = range(VOTE, VOTE + MAX_PLAYERS)


class WerewolfScoring(SocialScoring):
    judge = WerewolfJudge
    metrics = tuple(each for each in social_metrics(CAST.roles, Ending) if each != APPROVED)
    tasks = (Task("werewolf", 119),)
    remarks = explanations("a member of the village", "a werewolf")
