"""Grading answers against what the clues prove."""

from collections.abc import Sequence

import numpy as np

from llm_envs.core.grading import Grader
from llm_envs.core.moves import Move
from llm_envs.core.types import Array, Observation
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.game import WebOfLies
from llm_envs.games.web_of_lies.observe import answers_in, logic_in
from llm_envs.games.web_of_lies.parse import read_key
from llm_envs.games.web_of_lies.text import as_move


class AnswerGrader(Grader):
    """A move is worth 1 if the puzzle is, or can still be, solved after it, and otherwise 0."""

    unit = "puzzles"
    worst = 1.0
    game: WebOfLies

    def candidates(self, observation: Observation) -> list[Move]:
        """The replies that the wording lists, and the right one if those are too many."""
        moves = [as_move(read_key(name)) for name in self.game.wording.legal_moves(observation)]
        right = as_move(self._key(observation)[len(answers_in(observation["observation"])) :])
        return moves if right in moves else [*moves, right]

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array:
        key, given = self._key(observation), answers_in(observation["observation"])

        def is_right(move: Move) -> bool:
            answers = (*given, move.action, *move.then)
            return move.amount is None and answers == key[: len(answers)]

        return np.tile([float(is_right(move)) for move in moves], (4, 1))

    def kind(self, observation: Observation) -> str:
        return "puzzle"

    def _key(self, observation: Observation) -> tuple[int, ...]:
        return deduce(logic_in(observation["observation"], self.game.view_size))
