"""The Werewolf players."""

from llm_envs.baselines.social.policies import HabitPolicy, RulePolicy
from llm_envs.baselines.social.styles import BAYES
from llm_envs.baselines.werewolf import bayes, loyal
from llm_envs.core.game import Game


class Loyal(RulePolicy):
    """Believes every report, and otherwise joins the most accusers. A seer reports its findings,
    and a werewolf who is reported answers in kind."""

    code = loyal


class Bayes(HabitPolicy):
    """Keeps a posterior over the werewolves and the seers. As a werewolf it may pose as a seer."""

    code = bayes
    style = BAYES

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.model = (bayes.Habits(game.wording.has_speech),)
