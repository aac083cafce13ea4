"""Making a puzzle's logic, which is right by construction.

Everyone's kind is a fair coin, so the answers are too. People stand in levels. Level 0 is given,
and one clue ties each other person to someone on the level before, so a person's level is the
length of the chain that settles them. A compound clue is such a tie with bystanders added, chosen
so that it says as much as the simple clue would once they are known.

People whose answer is unknown are tied only to each other. Swapping all their kinds at once leaves
every clue as it was.
"""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise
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


class Dice(Random):
    """Quicker draws than the standard ones, with a bias of under 2**-40."""

    def pick(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        draw = self.random
        return sorted(items, key=lambda _: draw())


def generate(options: Options, seed: int) -> Web:
    return _Weaver(options, Dice(seed)).weave()


class _Weaver:
    """People 0 to `settled` - 1 are in order of level. The rest cannot be settled."""

    def __init__(self, options: Options, dice: Dice) -> None:
        self.options, self.dice = options, dice
        self.people = options.num_person
        self.truthful = [dice.random() < 0.5 for _ in range(self.people)]
        self.clues: list[Clue] = []
        self.unknown_targets, self.settled = 0, self.people
        if options.offers_unknown:
            self.unknown_targets = sum(dice.random() < 1 / 3 for _ in range(options.questions))
            # Two stay open even if none is asked about, where that leaves enough to ask about.
            if self.unknown_targets or self.people - 2 > options.questions:
                self.settled -= max(2, self.unknown_targets)
        self.open = range(self.settled, self.people)

    def weave(self) -> Web:
        known_targets = self.options.questions - self.unknown_targets
        if self.open:
            self._tie_open_people()
        self._tie_levels(self._levels(most_given=self.settled - known_targets))
        deepest = range(self.settled - known_targets, self.settled)
        targets = [*deepest, *self.open[len(self.open) - self.unknown_targets :]]
        kinds = [Answer.YES if each else Answer.NO for each in self.truthful[: self.settled]]
        kinds += [Answer.UNKNOWN] * len(self.open)
        return Web(Logic(self.dice.shuffled(self.clues), self.dice.shuffled(targets)), kinds)

    def _levels(self, most_given: int) -> list[range]:
        depth = math.ceil(self.options.difficulty * (self.settled - 1) / MAX_DIFFICULTY)
        sizes = [1] * (depth + 1)
        for _ in range(self.settled - len(sizes)):
            sizes[self.dice.pick(range(sizes[0] >= most_given, depth + 1))] += 1
        levels = [range(sizes[0])]
        for size in sizes[1:]:
            levels.append(range(levels[-1].stop, levels[-1].stop + size))
        return levels

    def _tie_levels(self, levels: list[range]) -> None:
        dice = self.dice
        for person in levels[0]:
            self._give(person)
        for before, level in pairwise(levels):
            # A bystander close to the tie would offer a short cut past the chain.
            bystanders = range(max(min(2, before.start), before.start // 3))
            for person in level:
                parent = dice.pick(before)
                self._tie(person, parent, bystanders)
                if dice.random() < _CROSS_CHECK_SHARE and (other := dice.pick(before)) != parent:
                    self._tie(person, other, range(0))

    def _tie_open_people(self) -> None:
        # The first two are opposites, so that a count can rely on them without settling them.
        first, second = self.open[:2]
        self.truthful[second] = not self.truthful[first]
        self._tie(second, first, range(0))
        for person in self.open[2:]:
            self._tie(person, person - 1, range(self.settled))

    def _give(self, person: int) -> None:
        truthful = self.truthful[person]
        if self.options.statement_type and self.dice.random() < _COMPOUND_SHARE:
            speaker = (person + self.dice.pick(range(1, self.people))) % self.people
            counts = SAME_KIND if truthful else OTHER_KIND
            self.clues.append(Clue(speaker, (speaker, person), counts))
        else:
            self.clues.append(Clue(NARRATOR, (person,), ONE_IS[truthful]))

    def _tie(self, person: int, parent: int, bystanders: range) -> None:
        dice = self.dice
        speaker, subject = (person, parent) if dice.random() < 0.5 else (parent, person)
        alike = self.truthful[speaker] == self.truthful[subject]
        clue = None
        if bystanders and self.options.statement_type and dice.random() < _COMPOUND_SHARE:
            if self.options.offers_unknown and dice.random() < 0.6:
                clue = self._count(speaker, subject, alike, bystanders)
            else:
                clue = self._at_least_one(speaker, subject, alike, bystanders)
        self.clues.append(clue or Clue(speaker, (subject,), ONE_IS[alike]))

    def _at_least_one(
        self, speaker: int, subject: int, alike: bool, bystanders: range
    ) -> Clue | None:
        """The bystander must not be of the claimed kind, or the subject would not matter."""
        for bystander in (self.dice.pick(bystanders), self.dice.pick(bystanders)):
            if self.truthful[bystander] != alike:
                subjects = self.dice.shuffled((subject, bystander))
                return Clue(speaker, tuple(subjects), ONE_OF_TWO_IS[alike])
        return None

    def _count(self, speaker: int, subject: int, alike: bool, bystanders: range) -> Clue | None:
        pair: Sequence[int]
        if self.open and subject < self.settled and self.dice.random() < 0.4:
            pair = self.open[:2]
        elif len(bystanders) >= 2:
            pair = self.dice.sample(bystanders, 2)
        else:
            return None
        claims = _DECISIVE_CLAIMS[self.truthful[pair[0]] + self.truthful[pair[1]], alike]
        return Clue(speaker, tuple(self.dice.shuffled((subject, *pair))), self.dice.pick(claims))
