"""A puzzle and its answers so far, which both the text and the picture show."""

from llm_envs.core.events import Event
from llm_envs.games.web_of_lies.english import ENGLISH
from llm_envs.games.web_of_lies.languages import language_of
from llm_envs.games.web_of_lies.rules import AnswerGiven, PuzzleMarked, PuzzlePosed


class Position:
    def __init__(self) -> None:
        self.puzzle = ""
        self.language = ENGLISH
        """The language of the puzzle, which in a dataset need not be that of the options."""
        self.answers: list[int] = []
        self.result: PuzzleMarked | None = None

    def hear(self, event: Event) -> None:
        match event.data:
            case AnswerGiven() as given:
                self.answers.append(given.answer)
            case PuzzlePosed(text=text):
                self.puzzle, self.language = text, language_of(text)
            case PuzzleMarked() as result:
                self.result = result
