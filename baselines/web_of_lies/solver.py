"""The baseline that reads the printed puzzle and nothing else."""

from llm_envs.core.errors import UsageError
from llm_envs.core.moves import Move
from llm_envs.core.policy import Policy
from llm_envs.core.types import Observation
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.logic import canonical
from llm_envs.games.web_of_lies.reader import read
from llm_envs.games.web_of_lies.text import answered_in, as_move


def solve(puzzle: str) -> str:
    """The answers, as in "yes, no". Raises UsageError for unreadable or contradictory clues."""
    return canonical(deduce(read(puzzle).logic))


class Solver(Policy):
    """Answers all the open questions in one move."""

    reads = "text"

    def act(self, observation: Observation) -> Move:
        if "text" not in observation:
            raise UsageError("The solver reads the text: make the env without text=False.")
        text = observation["text"]
        return as_move(deduce(read(text).logic)[answered_in(text) :])
