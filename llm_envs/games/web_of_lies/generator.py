"""Making a puzzle's logic, which is right by construction.

Everyone's kind is a fair coin, so the answers are too. People stand in levels. Level 0 is given,
and one clue ties each other person to someone on the level before, so a person's level is the
length of the chain that settles them. A compound clue is such a tie with bystanders added, chosen
so that it says as much as the simple clue would once they are known.

People whose answer is unknown are tied in the same way, but only to each other, and none of them is
given. Swapping all their kinds at once leaves every clue as it was.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, combinations, pairwise
from random import Random
from typing import NamedTuple, TypeVar

from llm_envs.games.web_of_lies.logic import (
    NARRATOR,
    ONE_IS,
    ONE_OF_TWO_IS,
    OTHER_KIND,
    SAME_KIND,
    Answer,
    Clue,
    Logic,
)
from llm_envs.games.web_of_lies.options import MAX_DIFFICULTY, Options

MOST_CLUES_PER_PERSON = 2
COUNTING_CLAIMS = [counts for size in (1, 2) for counts in combinations(range(4), size)]

_COMPOUND_SHARE = 0.6
_CROSS_CHECK_SHARE = 0.3
# By the number of truthful bystanders, and whether the claim holds when the third subject is too.
_DECISIVE_CLAIMS = {
    (others, holds): [
        counts
        for counts in COUNTING_CLAIMS
        if (others + 1 in counts) == holds and (others in counts) != holds
    ]
    for others in range(3)
    for holds in (False, True)
}

T = TypeVar("T")


class Web(NamedTuple):
    logic: Logic
    kinds: list[Answer]
    """What the clues say of each person."""

    @property
    def key(self) -> tuple[Answer, ...]:
        return tuple(self.kinds[target] for target in self.logic.targets)


class QuickRandom(Random):
    """`Random` with quicker draws, which have a bias of under 2**-40."""

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        draw = self.random
        return sorted(items, key=lambda _: draw())


def generate(options: Options, seed: int) -> Web:
    return _Generator(options, QuickRandom(seed)).generate()


class _Generator:
    """Builds one web. The `settled` people come before the `open` ones, each in order of level."""

    def __init__(self, options: Options, rng: QuickRandom) -> None:
        self.options, self.rng = options, rng
        self.people = options.num_person
        self.truthful = [rng.random() < 0.5 for _ in range(self.people)]
        self.clues: list[Clue] = []
        unknown = spare = 0
        if options.offers_unknown:
            unknown = sum(rng.random() < 1 / 3 for _ in range(options.questions))
            # The open group starts with people who are not asked about, as the settled one does.
            spare = 2 if self.people - options.questions > 2 else min(unknown, 1)
        self.settled = range(self.people - spare - unknown)
        self.open = range(len(self.settled), self.people)
        self.spare = self.open[:spare]

    def generate(self) -> Web:
        unknown_targets = self.open[len(self.spare) :]
        not_asked = len(self.settled) - (self.options.questions - len(unknown_targets))
        if len(self.spare) == 2:
            # Opposites, so that a count can rely on the pair without settling either.
            first, second = self.spare
            self.truthful[second] = not self.truthful[first]
            self._tie(second, first, range(0))
        levels = self._levels(self.settled, most_first=not_asked)
        for person in levels[0]:
            self._give(person)
        self._tie_levels(levels)
        if unknown_targets:
            self._tie_levels(self._levels(range(self.spare[-1], self.people), most_first=1))
        targets = self.rng.shuffled([*self.settled[not_asked:], *unknown_targets])
        kinds = [Answer.YES if self.truthful[person] else Answer.NO for person in self.settled]
        kinds += [Answer.UNKNOWN] * len(self.open)
        return Web(Logic(self.rng.shuffled(self.clues), targets), kinds)

    def _levels(self, people: range, most_first: int) -> list[range]:
        depth = math.ceil(self.options.difficulty * (len(people) - 1) / MAX_DIFFICULTY)
        sizes = [1] * (depth + 1)
        for _ in range(len(people) - len(sizes)):
            sizes[self.rng.pick(range(sizes[0] >= most_first, depth + 1))] += 1
        return [range(*ends) for ends in pairwise(accumulate(sizes, initial=people.start))]

    def _tie_levels(self, levels: list[range]) -> None:
        rng = self.rng
        for before, level in pairwise(levels):
            # A bystander close to the tie would offer a short cut past the chain.
            earlier = self.settled[: before.start]
            bystanders = earlier[: max(2, len(earlier) // 3)]
            for person in level:
                parent = rng.pick(before)
                self._tie(person, parent, bystanders)
                if rng.random() < _CROSS_CHECK_SHARE and (other := rng.pick(before)) != parent:
                    self._tie(person, other, range(0))

    def _give(self, person: int) -> None:
        truthful = self.truthful[person]
        if self.options.statement_type and self.rng.random() < _COMPOUND_SHARE:
            speaker = (person + self.rng.pick(range(1, self.people))) % self.people
            counts = SAME_KIND if truthful else OTHER_KIND
            self.clues.append(Clue(speaker, (speaker, person), counts))
        else:
            self.clues.append(Clue(NARRATOR, (person,), ONE_IS[truthful]))

    def _tie(self, person: int, parent: int, bystanders: range) -> None:
        rng = self.rng
        speaker, subject = (person, parent) if rng.random() < 0.5 else (parent, person)
        alike = self.truthful[speaker] == self.truthful[subject]
        clue = None
        if bystanders and self.options.statement_type and rng.random() < _COMPOUND_SHARE:
            if self.options.offers_unknown and rng.random() < 0.6:
                clue = self._count(speaker, subject, alike, bystanders)
            else:
                clue = self._at_least_one(speaker, subject, alike, bystanders)
        self.clues.append(clue or Clue(speaker, (subject,), ONE_IS[alike]))

    def _at_least_one(
        self, speaker: int, subject: int, alike: bool, bystanders: range
    ) -> Clue | None:
        """A claim about the subject and a bystander not of the claimed kind, if one is found."""
        for bystander in (self.rng.pick(bystanders), self.rng.pick(bystanders)):
            if self.truthful[bystander] != alike:
                subjects = self.rng.shuffled((subject, bystander))
                return Clue(speaker, tuple(subjects), ONE_OF_TWO_IS[alike])
        return None

    def _count(self, speaker: int, subject: int, alike: bool, bystanders: range) -> Clue | None:
        pair: Sequence[int]
        apart = speaker not in self.spare and subject not in self.spare
        if len(self.spare) == 2 and apart and self.rng.random() < 0.4:
            pair = self.spare
        elif len(bystanders) >= 2:
            pair = self.rng.sample(bystanders, 2)
        else:
            return None
        claims = _DECISIVE_CLAIMS[self.truthful[pair[0]] + self.truthful[pair[1]], alike]
        return Clue(speaker, tuple(self.rng.shuffled((subject, *pair))), self.rng.pick(claims))
