"""The Avalon players."""

from llm_envs.baselines.avalon import bayes, loyal
from llm_envs.baselines.social.policies import HabitPolicy, RulePolicy
from llm_envs.baselines.social.styles import BAYES, LOOSE


class Loyal(RulePolicy):
    """Shuns those who were on failed quests. Merlin and Evil act openly on what they know, Evil
    always fails, and the assassin guesses."""

    code = loyal


class Bayes(HabitPolicy):
    """Keeps a posterior over who is Evil and who is Merlin. In either part it mostly passes
    for a Servant."""

    code = bayes
    model = (bayes.Habits(),)
    style = BAYES


class Impulsive(Bayes):
    """Infers as `bayes` does, but follows passing hunches, and now and then a whim."""

    model = (bayes.IMPULSIVE,)
    style = LOOSE
