"""The languages, by their codes or from a puzzle's text."""

from llm_envs.games.web_of_lies.chinese import CHINESE
from llm_envs.games.web_of_lies.english import ENGLISH
from llm_envs.games.web_of_lies.language import Language

LANGUAGES = {"en": ENGLISH, "zh": CHINESE}


def language_of(puzzle: str) -> Language:
    """The language of a puzzle's questions. The instructions around them may be in another."""
    return CHINESE if "真话吗" in puzzle else ENGLISH
