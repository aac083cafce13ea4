"""What each language must provide: phrases to write with, and patterns to read with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

Pattern: TypeAlias = re.Pattern[str]
ByKind: TypeAlias = tuple[Sequence[str], Sequence[str]]
"""Ways to put something about a liar, then about a truth-teller."""


@dataclass(frozen=True)
class Phrases:
    """A puzzle's sentences, without their full stops. Fields are filled by position."""

    names: Sequence[str]
    places: Sequence[str]
    districts: Sequence[str]
    """Words to put before a place when there are more people than places."""
    layout: str
    full_stop: str
    space: str
    person_at: str
    locations: Sequence[str]
    verdicts: ByKind
    says: Sequence[str]
    kinship: tuple[str, str]
    at_least_one: tuple[str, str]
    counting: Mapping[tuple[int, ...], str]
    small_talk: Sequence[str]
    hearsay: Sequence[str]
    """Irrelevant sentences that have the word for lying."""
    question: str


@dataclass(frozen=True)
class Messages:
    """What a player is told, apart from the puzzle."""

    rules: str
    answers: tuple[str, str, str]
    choices: tuple[str, str]
    """The answers on offer: without unknown, and with it."""
    ask_one: str
    ask_several: str
    answer_line: str
    so_far: str
    answered: str
    result: str
    no_answer: str
    wrong_number: str
    no_unknown: str
    cut_off: str
    refused: str
    ask_again: str


@dataclass(frozen=True)
class Grammar:
    """Patterns for our sentences and those of the public sets."""

    label: Pattern
    """A heading before a sentence."""
    person: Pattern
    person_at: Pattern
    locations: Sequence[Pattern]
    questions: Sequence[Pattern]
    topic: Pattern
    """The words without which a sentence says nothing about who lies."""
    aside: Pattern
    """The premise, and opinions about outsiders."""
    says: Pattern
    kinship: Pattern
    verdicts: Sequence[Pattern]
    counts: Sequence[Pattern]
    amounts: Mapping[str, Sequence[int]]
    """The counts that each phrase allows, of which -1 is everybody."""
    reversal: Pattern
    """A word that turns a verdict over: "never lies" has two."""
    unknown: Pattern


def expand(source: str, parts: Mapping[str, str]) -> Pattern:
    """Compile `source`, with the name of each part replaced by its pattern, in their order."""
    for name, part in parts.items():
        source = source.replace(name, f"(?:{part})")
    return re.compile(source)


@dataclass(frozen=True)
class Language:
    phrases: Phrases
    messages: Messages
    grammar: Grammar

    def spell(self, answers: Sequence[int]) -> str:
        return ", ".join(map(self.messages.answers.__getitem__, answers))

    def request(self, questions: int, offers_unknown: bool) -> str:
        """The line on how to reply. It holds no example that could be echoed."""
        messages = self.messages
        ask = messages.ask_one if questions == 1 else messages.ask_several
        return ask.format(count=questions, choices=messages.choices[offers_unknown])
