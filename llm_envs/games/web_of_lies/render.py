"""A puzzle: who is where, the clues, and each question with its answer.

The right answers are worked out from the text. They show at the end, and to one who sees all.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from llm_envs.core.drawing.inks import GREEN, MUTED, PANEL, RED, RULE, Ink, tint
from llm_envs.core.drawing.lettering import width_of, wrapped
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.core.drawing.targets import rectangle
from llm_envs.games.web_of_lies.deduction import deduce
from llm_envs.games.web_of_lies.game import WebOfLies
from llm_envs.games.web_of_lies.languages import LANGUAGES
from llm_envs.games.web_of_lies.logic import Answer, canonical
from llm_envs.games.web_of_lies.position import Position
from llm_envs.games.web_of_lies.reader import ParsedPuzzle, read
from llm_envs.games.web_of_lies.text import question_label

_ANSWERS = [canonical([answer]) for answer in Answer]


class _Labels(NamedTuple):
    places: str
    clues: str
    questions: str
    given: str
    key: str
    punctuation: dict[int, str]
    """A table that restores the punctuation, which the reader made ASCII."""


_ENGLISH = _Labels("Who is where", "Clues", "Questions", "given", "correct", {})
_CHINESE = _Labels(
    *("地点", "线索", "问题", "回答", "答案"),
    {ord(mark): chr(ord(mark) + 0xFEE0) for mark in ",:?"},
)


@lru_cache(maxsize=16)
def _solved(text: str) -> tuple[ParsedPuzzle, Sequence[int]]:
    parsed = read(text)
    return parsed, deduce(parsed.logic)


def draw(game: WebOfLies, sight: Sight) -> Picture:
    position = Position()
    for event in sight.events:
        position.hear(event)
    parsed, key = _solved(position.puzzle)
    language, given = position.language, position.answers
    painter = _PuzzlePainter(position, key if position.result or sight.reader is None else ())
    painter.places(parsed.places)
    painter.clues(parsed.clues)
    questions = [f"{question}?" for question in parsed.questions]
    if len(questions) != len(key):  # One sentence may ask about several people.
        names = (parsed.people[target] for target in parsed.logic.targets)
        questions = list(map(language.phrases.question.format, names))
    painter.questions(questions)

    picture = painter.picture
    result = language.messages.result.format(*position.result) if position.result else ""
    picture.text(WIDTH / 2, painter.y + 14, result, 12, bold=True)
    picture.height = painter.y + 30
    picture.frame_height = min(900, 200 + 80 * game.view_size.questions)
    so_far = f" {language.messages.so_far}{language.spell(given)}." if given else ""
    labels = painter.labels
    counts = f"{labels.clues}: {len(parsed.clues)}. {labels.questions}: {len(key)}."
    picture.label = f"Web of Lies. {counts}{so_far} {result}".rstrip()
    return picture


class _PuzzlePainter:
    """Draws a puzzle's parts from the top down, as its height is known only at the end."""

    def __init__(self, position: Position, key: Sequence[int]) -> None:
        language = position.language
        self.labels = _CHINESE if language is LANGUAGES["zh"] else _ENGLISH
        self.picture, self.y = Picture(0, ""), 0.0
        self._answers = language.messages.answers
        self._given, self._key = position.answers, key
        self._is_over = position.result is not None

    def places(self, places: Sequence[tuple[str, str]]) -> None:
        if not places:
            return
        self._title(self.labels.places)
        fits = all(width_of(name, 9, True) <= 60 and width_of(at, 9) <= 106 for name, at in places)
        columns, name_room, place_room = (2, 60, 106) if fits else (1, 110, 224)
        for index, (name, place) in enumerate(places):
            x, y = 12 + index % columns * 172, self.y + 7 + index // columns * 14
            self.picture.text(x, y, name, 10, anchor="start", bold=True, room=name_room)
            self.picture.text(x + name_room + 2, y, place, 10, anchor="start", room=place_room)
        self.y += math.ceil(len(places) / columns) * 14

    def clues(self, clues: Sequence[str]) -> None:
        self._title(self.labels.clues)
        for number, clue in enumerate(clues, 1):
            self._item(number, clue.translate(self.labels.punctuation), WIDTH - 42)
            self.y += 3

    def questions(self, questions: Sequence[str]) -> None:
        self._title(self.labels.questions)
        picture = self.picture
        picture.text(263, self.y - 12, self.labels.given, 9, MUTED)
        if self._key:
            picture.text(322, self.y - 12, self.labels.key, 9, MUTED)
        for index, question in enumerate(questions):
            top, self.y = self.y, self.y + 2
            self._item(index + 1, question.translate(self.labels.punctuation), 188)
            self.y += 11
            y, ink = (top + self.y - 9) / 2, self._verdict(index)
            picture.box(234, y - 9, 58, 18, tint(ink) if ink else PANEL, 9)
            picture.target(question_label(index), rectangle(232, y - 12, 62, 24), *_ANSWERS)
            if index < len(self._given):
                picture.text(263, y, self._answers[self._given[index]], 10, bold=True, room=54)
            if ink:
                (picture.tick if ink == GREEN else picture.cross)(227, y, 3.5, ink)
            if self._key:
                picture.text(322, y, self._answers[self._key[index]], 10, bold=True, room=54)

    def _verdict(self, index: int) -> Ink | None:
        if index >= len(self._given):
            return RED if self._is_over else None
        if not self._key:
            return None
        return GREEN if self._given[index] == self._key[index] else RED

    def _title(self, title: str) -> None:
        if self.y:
            self.picture.line((12, self.y + 5), (WIDTH - 12, self.y + 5), stroke=RULE, weight=0.7)
        self.picture.text(12, self.y + 18, title, 12, anchor="start", bold=True)
        self.y += 30

    def _item(self, number: int, sentence: str, room: float) -> None:
        self.picture.text(25, self.y + 7, number, 9, MUTED, "end")
        for line in wrapped(sentence, 10.5, room, len(sentence)):
            self.picture.text(31, self.y + 7, line, 10.5, anchor="start")
            self.y += 13
