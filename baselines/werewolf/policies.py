"""The Werewolf players."""

from llm_envs.baselines.social.policies import BayesPolicy, RulePolicy
from llm_envs.baselines.werewolf import bayes, loyal
from llm_envs.core.game import Game


class Loyal(RulePolicy):
    """Believes every report. A seer reports the werewolves that it finds, and a werewolf who is
    reported answers in kind."""

    code = loyal


class Bayes(BayesPolicy):
    """Keeps a posterior over who is a werewolf and who a seer. As a werewolf it poses as one."""

    code = bayes

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.model = (game.wording.has_speech,)
