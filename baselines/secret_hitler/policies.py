"""The Secret Hitler players."""

from functools import cache

from llm_envs.baselines.secret_hitler import bayes, loyal
from llm_envs.baselines.secret_hitler.heuristics import Weights
from llm_envs.baselines.secret_hitler.posterior import hypotheses
from llm_envs.baselines.social.policies import BayesPolicy, RulePolicy
from llm_envs.core.game import Game

_hypotheses = cache(hypotheses)


class Loyal(RulePolicy):
    """Plays its party's cards and never vetoes. It claims the truth as a Liberal, covers up as a
    Fascist, and is otherwise random."""

    code = loyal


class Bayes(BayesPolicy):
    """Keeps a posterior over all role assignments. As a Fascist it passes for a Liberal."""

    code = bayes

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.model = _hypotheses(game.seats), Weights()
