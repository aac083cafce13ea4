"""Web of Lies.

Each person always tells the truth or always lies, and is at a place of their own. From shuffled
clues, the one player says whether each of several people tells the truth: yes, no or, where the
puzzle offers it, unknown. A step answers the next question, and a reply answers all that are open.
The last answer pays 1 if all are right, and otherwise 0.
"""

import math
from pathlib import Path

from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.state_array import Fork, StateArray
from llm_envs.core.types import Array, Observation
from llm_envs.games.web_of_lies.batch import PuzzleArray
from llm_envs.games.web_of_lies.dataset import Dataset, load
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.generator import MOST_CLUES_PER_PERSON
from llm_envs.games.web_of_lies.languages import LANGUAGES
from llm_envs.games.web_of_lies.logic import Answer
from llm_envs.games.web_of_lies.observe import ViewSize, answers_in, logic_in
from llm_envs.games.web_of_lies.options import MAX_PEOPLE, Options, Setup
from llm_envs.games.web_of_lies.puzzle import Puzzle, checked, generated, solved, text_and_key
from llm_envs.games.web_of_lies.rules import GIVE_UP, PuzzleState
from llm_envs.games.web_of_lies.text import PuzzleWording


class WebOfLies(Game):
    """Work out who tells the truth, in English or Chinese."""

    name = "web_of_lies"
    options_type = Options
    setup_type = Setup
    seats = 1
    actions = len(Answer)

    options: Options

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.wording = PuzzleWording(LANGUAGES[options.language])
        self.dataset: Dataset | None = None
        self.view_size = ViewSize(options.questions, MOST_CLUES_PER_PERSON * options.num_person)
        if options.dataset is not None:
            self.dataset = load(Path(options.dataset), options.offers_unknown)
            needs = ((len(puzzle.targets), len(puzzle.clues)) for puzzle in self.dataset.puzzles)
            self.view_size = ViewSize(*map(max, zip(self.view_size, *needs, strict=True)))
        self.view_space = self.view_size.space()
        # A move answers at least one question.
        self.max_moves = 10 * self.view_size.questions

    def start(self, seed: int, setup: Setup) -> PuzzleState:
        if isinstance(setup.puzzle, int):
            puzzle = self._from_dataset(setup.puzzle)
        elif setup.puzzle is not None:
            puzzle = self._scripted(setup.puzzle)
        elif self.dataset:
            puzzle = self._from_dataset(seed % len(self.dataset.puzzles))
        else:
            puzzle = generated(self.options, seed)
        return PuzzleState(puzzle, self.view_size)

    def reconstruct(self, observation: Observation) -> PuzzleState:
        """The view has the clues without their words, so this puzzle has no text."""
        view, offers_unknown = observation["observation"], observation["action_mask"].all()
        logic = logic_in(view, self.view_size)
        state = PuzzleState(solved(logic, deduce(logic), bool(offers_unknown), ""), self.view_size)
        for answer in answers_in(view):
            state.apply(answer, NO_AMOUNT)
        return state

    def state_array(self, count: int, fork: Fork | None = None) -> StateArray:
        if self.dataset or fork:
            return super().state_array(count, fork)
        return PuzzleArray(self.deal, self.options, self.view_size, count)

    def next_seed(self, last: int | None) -> int:
        if not self.dataset:
            return super().next_seed(last)
        return 0 if last is None else (last + 1) % len(self.dataset.puzzles)

    def amount_problem(self, view: Array, action: int, amount: int) -> str | None:
        return None if amount == GIVE_UP.amount else "the only amount is 0, which gives up"

    def _from_dataset(self, index: int) -> Puzzle:
        if not self.dataset:
            raise UsageError("puzzle: an index needs the dataset option.")
        puzzles = self.dataset.puzzles
        if not 0 <= index < len(puzzles):
            raise UsageError(f"puzzle: the index runs from 0 to {len(puzzles) - 1}, not {index}.")
        return puzzles[index]

    def _scripted(self, script: object) -> Puzzle:
        text, key = (script, None) if isinstance(script, str) else text_and_key(script)
        puzzle = checked(text, key, self.options.offers_unknown)
        needs = ViewSize(len(puzzle.targets), len(puzzle.clues))
        if needs.questions > self.view_size.questions or needs.clues > self.view_size.clues:
            people = max(2 * needs.questions, math.ceil(needs.clues / MOST_CLUES_PER_PERSON))
            fix = f"num_person={people} or more" if people <= MAX_PEOPLE else "it in a dataset"
            raise UsageError(
                f"puzzle: its {needs.clues} clues and {needs.questions} questions do not fit this"
                f" env's numeric view. Make the env with {fix}."
            )
        return puzzle


GAME = WebOfLies
