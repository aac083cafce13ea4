"""From a puzzle's text to its logic.

A sentence that speaks of truth or lies in words that the grammar lacks is an error. Skipping it
would give a confident answer to a different puzzle.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from llm_envs.core.errors import UsageError
from llm_envs.games.web_of_lies.language import Grammar, Pattern
from llm_envs.games.web_of_lies.languages import language_of
from llm_envs.games.web_of_lies.logic import NARRATOR, ONE_IS, OTHER_KIND, SAME_KIND, Clue, Logic

MAX_PUZZLE = 200_000
_SENTENCE = re.compile(r"([^.?!。\n]+)([.?!。]?)")
_BULLET = re.compile(r"^(?:[-*•]|\(?\d+\)) ")


class ParsedPuzzle(NamedTuple):
    """A text's logic, and the sentences that it came from."""

    logic: Logic
    offers_unknown: bool
    """Whether the text names unknown as an answer."""
    clues: list[str]
    questions: list[str]
    people: list[str]
    """Their names, by their numbers in the logic."""
    places: list[tuple[str, str]]
    """A name and its place."""


def read(text: str) -> ParsedPuzzle:
    if len(text) > MAX_PUZZLE:
        raise UsageError(f"The puzzle is longer than {MAX_PUZZLE:,} characters.")
    grammar = language_of(text).grammar
    sentences = list(_sentences(text, grammar))
    asked = [index for index, (_, is_question) in enumerate(sentences) if is_question]
    if not asked:
        raise UsageError("The puzzle has no question, such as 'Does Ada tell the truth?'.")
    # What follows the last question is about how to reply.
    body, request = sentences[: asked[-1] + 1], sentences[asked[-1] + 1 :]
    statements = [sentence for sentence, is_question in body if not is_question]
    reader = _Reader(grammar, statements)
    telling = [
        sentence
        for sentence in statements
        if grammar.topic.search(sentence) and not grammar.aside.search(sentence)
    ]
    clues = list(map(reader.clue, telling))
    questions = [sentences[index][0] for index in asked]
    targets = [person for question in questions for person in reader.targets(question)]
    places = [(name, place) for place, names in reader.names_at.items() for name in sorted(names)]
    offers_unknown = any(grammar.unknown.search(sentence) for sentence, _ in request)
    return ParsedPuzzle(
        Logic(clues, targets), offers_unknown, telling, questions, list(reader.numbers), places
    )


def _sentences(text: str, grammar: Grammar) -> Iterator[tuple[str, bool]]:
    plain = unicodedata.normalize("NFKC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    for words, ending in _SENTENCE.findall(plain):
        sentence = _BULLET.sub("", " ".join(words.split()))
        yield grammar.label.sub("", sentence), ending == "?"


def _first_match(patterns: Sequence[Pattern], text: str) -> re.Match[str] | None:
    for pattern in patterns:
        if match := pattern.fullmatch(text):
            return match
    return None


def _unreadable(sentence: str) -> UsageError:
    return UsageError(f"This sentence is not understood: {sentence[:200]!r}.")


class _Reader:
    def __init__(self, grammar: Grammar, statements: list[str]) -> None:
        self.grammar = grammar
        self.numbers: dict[str, int] = {}
        self.names_at: defaultdict[str, set[str]] = defaultdict(set)
        for sentence in statements:
            if location := _first_match(grammar.locations, sentence):
                self.names_at[location["place"]].add(location["name"])

    def clue(self, sentence: str) -> Clue:
        if said := self.grammar.says.fullmatch(sentence):
            clue = self._claim(self._person(said["speaker"]), said["claim"])
        else:
            clue = self._claim(NARRATOR, sentence)
        if clue is None:
            raise _unreadable(sentence)
        return clue

    def targets(self, sentence: str) -> tuple[int, ...]:
        question = _first_match(self.grammar.questions, sentence)
        if question is None:
            raise _unreadable(sentence)
        return self._people(question["people"])

    def _claim(self, speaker: int, claim: str) -> Clue | None:
        grammar = self.grammar
        if count := _first_match(grammar.counts, claim):
            return self._count(speaker, count.groupdict())
        if simple := _first_match(grammar.verdicts, claim):
            subjects = (self._person(simple["person"]),)
            return Clue(speaker, subjects, ONE_IS[self._is_truthful(simple["verdict"])])
        if speaker != NARRATOR and (kinship := grammar.kinship.fullmatch(claim)):
            subjects_with_speaker = speaker, self._person(kinship["person"])
            counts = OTHER_KIND if kinship["differs"] else SAME_KIND
            return Clue(speaker, subjects_with_speaker, counts)
        return None

    def _count(self, speaker: int, parts: dict[str, str]) -> Clue:
        subjects = self._people(parts["people"])
        size, counts = len(subjects), set()
        alternatives = [(parts["amount"], parts["verdict"])]
        if parts.get("other"):
            alternatives.append((parts["other"], parts.get("other_verdict") or parts["verdict"]))
        for amount, verdict in alternatives:
            for count in (size if each < 0 else each for each in self.grammar.amounts[amount]):
                if count <= size:
                    counts.add(count if self._is_truthful(verdict) else size - count)
        return Clue(speaker, subjects, tuple(sorted(counts)))

    def _is_truthful(self, verdict: str) -> bool:
        return len(self.grammar.reversal.findall(verdict)) % 2 == 0

    def _people(self, listed: str) -> tuple[int, ...]:
        return tuple(map(self._person, self.grammar.person.findall(listed)))

    def _person(self, reference: str) -> int:
        if at := self.grammar.person_at.fullmatch(reference):
            names = self.names_at[at["place"]]
            if len(names) > 1:
                raise UsageError(f"{reference!r} could be any of {', '.join(sorted(names))}.")
            reference = min(names, default=f"at {at['place']}")
        return self.numbers.setdefault(reference, len(self.numbers))
