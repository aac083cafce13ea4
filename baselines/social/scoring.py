"""What the scoring of every social game shares."""

from collections.abc import Sequence

from llm_envs.baselines.social.judge import SocialJudge
from llm_envs.core.env import GameEnv
from llm_envs.core.scoring import Part, Scoring


class SocialScoring(Scoring):
    judge: type[SocialJudge]
    strongest = "bayes"

    def parts(self, env: GameEnv) -> Sequence[Part]:
        cast = self.judge.cast
        return [Part(cast.sides[role], role) for role in cast.dealt(env.all_events())]
