"""The baselines that give one answer to every question."""

from llm_envs.core.policy import Policy
from llm_envs.core.types import Observation
from llm_envs.games.web_of_lies.logic import Answer


class AlwaysYes(Policy):
    def act(self, observation: Observation) -> int:
        return Answer.YES.value


class AlwaysNo(Policy):
    def act(self, observation: Observation) -> int:
        return Answer.NO.value
