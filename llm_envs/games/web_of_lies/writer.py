"""From a puzzle's logic to its text."""

from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple, TypeVar

from llm_envs.core.seeds import derive
from llm_envs.games.web_of_lies.languages import LANGUAGES
from llm_envs.games.web_of_lies.logic import NARRATOR, ONE_IS, ONE_OF_TWO_IS, SAME_KIND, Clue, Logic
from llm_envs.games.web_of_lies.options import Options

_BY_PLACE_SHARE = 0.6

T = TypeVar("T")


class WrittenPuzzle(NamedTuple):
    text: str
    statements: list[str]
    names: list[str]
    places: list[str]


class QuickRandom(Random):
    """`Random` with quicker draws, which have a bias of under 2**-40."""

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        draw = self.random
        return sorted(items, key=lambda _: draw())


def write(logic: Logic, options: Options, seed: int) -> WrittenPuzzle:
    """The puzzle in words. They have their own stream, so a seed has one logic in any language."""
    return _Writer(options, QuickRandom(derive(seed, "words"))).write(logic)


@cache
def _places_by_district(language: str) -> list[str]:
    phrases = LANGUAGES[language].phrases
    return [district + place for district in phrases.districts for place in phrases.places]


class _Writer:
    def __init__(self, options: Options, rng: QuickRandom) -> None:
        self.options, self.rng = options, rng
        self.language = LANGUAGES[options.language]
        self.phrases = phrases = self.language.phrases
        people = options.num_person
        few = people <= len(phrases.places)
        self.names = rng.sample(phrases.names, people)
        self.places = rng.sample(
            phrases.places if few else _places_by_district(options.language), people
        )

    def write(self, logic: Logic) -> WrittenPuzzle:
        phrases, rng = self.phrases, self.rng
        others = [
            rng.pick(phrases.locations).format(name, place)
            for name, place in zip(self.names, self.places, strict=True)
        ]
        others += [self._irrelevant() for _ in range(1 + len(self.names) // 5)]
        # The clues are shuffled already, and keep the order that the numeric view has them in.
        clues = map(self._clue, logic.clues)
        slots = rng.shuffled([*others, *[""] * len(logic.clues)])
        sentences = [slot or next(clues) for slot in slots]
        statements = [each[0].upper() + each[1:] + phrases.full_stop for each in sentences]
        questions = [phrases.question.format(self._person(target)) for target in logic.targets]
        text = phrases.layout.format(
            phrases.space.join(statements),
            phrases.space.join(questions),
            self.language.request(len(questions), self.options.offers_unknown),
        )
        return WrittenPuzzle(text, statements, self.names, self.places)

    def _person(self, person: int) -> str:
        if self.rng.random() < _BY_PLACE_SHARE:
            return self.phrases.person_at.format(self.places[person])
        return self.names[person]

    def _clue(self, clue: Clue) -> str:
        phrases = self.phrases
        speaker, subjects, counts = clue
        if len(subjects) == 1:
            verdict = self.rng.pick(phrases.verdicts[counts == ONE_IS[True]])
            claim = verdict.format(self._person(subjects[0]))
        elif subjects[0] == speaker:
            claim = phrases.kinship[counts == SAME_KIND].format(self._person(subjects[1]))
        else:
            pair = len(subjects) == 2
            form = (
                phrases.at_least_one[counts == ONE_OF_TWO_IS[True]]
                if pair
                else phrases.counting[counts]
            )
            # A list of places would be hard to read.
            claim = form.format(*[self.names[subject] for subject in subjects])
        if speaker == NARRATOR:
            return claim
        return self.rng.pick(phrases.says).format(self._person(speaker), claim)

    def _irrelevant(self) -> str:
        rng, people = self.rng, len(self.names)
        # A fair coin, so that whether "lies" occurs an odd number of times tells nothing.
        forms = self.phrases.hearsay if rng.random() < 0.5 else self.phrases.small_talk
        person = rng.pick(range(people))
        other = (person + rng.pick(range(1, people))) % people
        return rng.pick(forms).format(self._person(person), self.names[other])
