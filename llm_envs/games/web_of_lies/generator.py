"""Making a puzzle's logic, which is right by construction.

Everyone's kind is a fair coin, so the answers are too. People stand in levels. Level 0 is given,
and one clue ties each other person to someone on the level before, so a person's level is the
length of the chain that settles them. A compound clue is such a tie with bystanders added, chosen
so that it says as much as the simple clue would once they are known.

People whose answer is unknown are tied in the same way, but only to each other, and none of them is
given. Swapping all their kinds at once leaves every clue as it was.
"""

from typing import Annotated, NamedTuple

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import (
    Float64s,
    Int8s,
    Int32s,
    Int64,
    Record,
    Shape,
    size_of,
    view_as,
)
from llm_envs.games.web_of_lies.logic import (
    COUNTING_CLAIMS,
    NARRATOR,
    ONE_IS,
    ONE_OF_TWO_IS,
    OTHER_KIND,
    SAME_KIND,
    Answer,
    Logic,
)
from llm_envs.games.web_of_lies.options import MAX_DIFFICULTY, MAX_PEOPLE, Options
from llm_envs.games.web_of_lies.table import (
    CLUE_COLUMNS,
    COUNTS,
    NO_SUBJECT,
    SPEAKER,
    as_bits,
    as_clues,
)
from llm_envs.games.web_of_lies.twister import Twister, random, sample_pair, seed_twister

MOST_CLUES_PER_PERSON = 2
_MOST_CLUES = MOST_CLUES_PER_PERSON * MAX_PEOPLE

_COMPOUND_SHARE = 0.6
_COUNTING_SHARE = 0.6  # of compound clues, where unknown is offered
_SPARE_PAIR_SHARE = 0.4  # of counting clues
_CROSS_CHECK_SHARE = 0.3

# Claims as bits, by whether they hold for a truthful subject.
_ONE_IS = tuple(map(as_bits, ONE_IS))
_ONE_OF_TWO_IS = tuple(map(as_bits, ONE_OF_TWO_IS))
_KINSHIP = as_bits(OTHER_KIND), as_bits(SAME_KIND)


def _decisive_claims(others: int, holds: bool) -> list[int]:
    """The counts that, beside `others` truthful bystanders, `hold` just for a truthful subject."""
    return [
        as_bits(counts)
        for counts in COUNTING_CLAIMS
        if (others + 1 in counts) == holds and (others in counts) != holds
    ]


_DECISIVE_CLAIMS = np.array(
    [[_decisive_claims(others, holds) for holds in (False, True)] for others in range(3)]
)


class Web(NamedTuple):
    """A generated puzzle."""

    clues: Int32s
    targets: Int32s
    kinds: Int8s
    """The Answer that the clues give for each person."""

    @classmethod
    def empty(cls, options: Options) -> "Web":
        """Room for any puzzle under the options."""
        people = options.num_person
        clues = np.empty((MOST_CLUES_PER_PERSON * people, CLUE_COLUMNS), np.int32)
        return cls(clues, np.empty(options.questions, np.int32), np.empty(people, np.int8))

    @property
    def logic(self) -> Logic:
        return Logic(as_clues(self.clues), self.targets.tolist())

    @property
    def key(self) -> tuple[int, ...]:
        return tuple(self.kinds[self.targets].tolist())


class Draft(Record):
    """A puzzle in the making.

    The `settled` people come first. The open ones follow: the `spare` ones, who are not asked
    about, and then the rest. Each group is in order of level.
    """

    rng: Twister
    people: Int64
    difficulty: Int64
    statement_type: Int64
    settled: Int64
    spare: Int64
    clue_count: Int64
    truthful: Annotated[Int8s, Shape(MAX_PEOPLE)]
    level_sizes: Annotated[Int32s, Shape(MAX_PEOPLE)]
    clues: Annotated[Int32s, Shape(_MOST_CLUES, CLUE_COLUMNS)]
    clue_order: Annotated[Int32s, Shape(_MOST_CLUES)]
    sort_keys: Annotated[Float64s, Shape(_MOST_CLUES)]


def generate(options: Options, seed: int) -> Web:
    clues, targets, kinds = Web.empty(options)
    workspace = np.empty(size_of(Draft), np.int8)
    settings = options.difficulty, options.statement_type
    count = generate_into(clues, targets, kinds, workspace, np.uint64(seed), *settings)
    return Web(clues[:count], targets, kinds)


@compiled
def generate_into(
    clues: Int32s,
    targets: Int32s,
    kinds: Int8s,
    workspace: Int8s,
    seed: np.uint64,
    difficulty: int,
    statement_type: int,
) -> int:
    """Fill an empty Web, with the memory for a Draft. Returns the number of clues."""
    draft, people, questions = view_as(Draft, workspace), len(kinds), len(targets)
    seed_twister(draft.rng, seed)
    draft.people, draft.difficulty, draft.statement_type = people, difficulty, statement_type
    unknown = _choose_kinds(draft, questions)
    not_asked = draft.settled - (questions - unknown)
    _write_clues(draft, not_asked, unknown)

    for person in range(people):
        kind = Answer.YES if draft.truthful[person] else Answer.NO
        kinds[person] = (kind if person < draft.settled else Answer.UNKNOWN).value
    for index in range(questions):
        person = not_asked + index
        targets[index] = person if person < draft.settled else person + draft.spare
    _shuffle(draft, targets, questions)
    for index in range(draft.clue_count):
        draft.clue_order[index] = index
    _shuffle(draft, draft.clue_order, draft.clue_count)
    for index in range(draft.clue_count):
        for column in range(CLUE_COLUMNS):
            clues[index, column] = draft.clues[draft.clue_order[index], column]
    return draft.clue_count


@compiled
def _choose_kinds(draft: Draft, questions: int) -> int:
    """Decide who is truthful and who is settled. Returns how many answers are unknown."""
    for person in range(draft.people):
        draft.truthful[person] = random(draft.rng) < 0.5
    unknown = draft.spare = 0
    if draft.statement_type == 2:
        for _ in range(questions):
            unknown += random(draft.rng) < 1 / 3
        # The open group starts with people who are not asked about, as the settled one does.
        draft.spare = 2 if draft.people - questions > 2 else min(unknown, 1)
    draft.settled = draft.people - draft.spare - unknown
    return unknown


@compiled
def _write_clues(draft: Draft, not_asked: int, unknown: int) -> None:
    draft.clue_count = 0
    if draft.spare == 2:
        # Opposites, so that a count can rely on the pair without settling either.
        first, second = draft.settled, draft.settled + 1
        draft.truthful[second] = not draft.truthful[first]
        _tie(draft, second, first, 0)
    levels = _draw_levels(draft, draft.settled, not_asked)
    for person in range(draft.level_sizes[0]):
        _give(draft, person)
    _tie_levels(draft, 0, levels)
    if unknown:
        levels = _draw_levels(draft, unknown + 1, 1)
        _tie_levels(draft, draft.people - unknown - 1, levels)


@compiled
def _draw_levels(draft: Draft, people: int, most_in_first: int) -> int:
    """Share people out into `level_sizes`. Returns the number of levels."""
    depth = (draft.difficulty * (people - 1) + MAX_DIFFICULTY - 1) // MAX_DIFFICULTY
    for level in range(depth + 1):
        draft.level_sizes[level] = 1
    for _ in range(people - depth - 1):
        lowest = 1 if draft.level_sizes[0] >= most_in_first else 0
        draft.level_sizes[_pick(draft, lowest, depth + 1)] += 1
    return depth + 1


@compiled
def _tie_levels(draft: Draft, start: int, levels: int) -> None:
    """Tie each person to someone on the level before. The first level begins at `start`."""
    for level in range(1, levels):
        end = start + draft.level_sizes[level - 1]
        # A bystander close to the tie would offer a short cut past the chain.
        earlier = min(start, draft.settled)
        bystanders = earlier // 3 if earlier >= 6 else min(earlier, 2)
        for person in range(end, end + draft.level_sizes[level]):
            parent = _pick(draft, start, end)
            _tie(draft, person, parent, bystanders)
            if random(draft.rng) < _CROSS_CHECK_SHARE:
                other = _pick(draft, start, end)
                if other != parent:
                    _tie(draft, person, other, 0)
        start = end


@compiled
def _give(draft: Draft, person: int) -> None:
    """Add a clue that settles the person by itself."""
    truthful = 1 if draft.truthful[person] else 0
    if draft.statement_type and random(draft.rng) < _COMPOUND_SHARE:
        speaker = (person + _pick(draft, 1, draft.people)) % draft.people
        _add_clue(draft, speaker, _KINSHIP[truthful], speaker, person, NO_SUBJECT)
    else:
        _add_clue(draft, NARRATOR, _ONE_IS[truthful], person, NO_SUBJECT, NO_SUBJECT)


@compiled
def _tie(draft: Draft, person: int, parent: int, bystanders: int) -> None:
    """Add a clue by which either settles the other. It may name the first `bystanders` people."""
    speaker, subject = (person, parent) if random(draft.rng) < 0.5 else (parent, person)
    alike = 1 if draft.truthful[speaker] == draft.truthful[subject] else 0
    added = False
    if bystanders and draft.statement_type and random(draft.rng) < _COMPOUND_SHARE:
        if draft.statement_type == 2 and random(draft.rng) < _COUNTING_SHARE:
            added = _add_count(draft, speaker, subject, alike, bystanders)
        else:
            added = _add_at_least_one(draft, speaker, subject, alike, bystanders)
    if not added:
        _add_clue(draft, speaker, _ONE_IS[alike], subject, NO_SUBJECT, NO_SUBJECT)


@compiled
def _add_at_least_one(
    draft: Draft, speaker: int, subject: int, alike: int, bystanders: int
) -> bool:
    """Try for a claim about the subject and a bystander who is not of the claimed kind."""
    for bystander in (_pick(draft, 0, bystanders), _pick(draft, 0, bystanders)):
        if draft.truthful[bystander] != alike:
            clue = _add_clue(draft, speaker, _ONE_OF_TWO_IS[alike], subject, bystander, NO_SUBJECT)
            _shuffle(draft, draft.clues[clue], 2)
            return True
    return False


@compiled
def _add_count(draft: Draft, speaker: int, subject: int, alike: int, bystanders: int) -> bool:
    """Try for a claim that counts the truthful among the subject and two others."""
    one, other = draft.settled, draft.settled + 1
    apart = not (one <= speaker <= other or one <= subject <= other)
    if not (draft.spare == 2 and apart and random(draft.rng) < _SPARE_PAIR_SHARE):
        if bystanders < 2:
            return False
        one, other = sample_pair(draft.rng, bystanders)
    clue = _add_clue(draft, speaker, 0, subject, one, other)
    _shuffle(draft, draft.clues[clue], 3)
    others, choice = draft.truthful[one] + draft.truthful[other], _pick(draft, 0, 3)
    draft.clues[clue, COUNTS] = _DECISIVE_CLAIMS[others, alike, choice]
    return True


@compiled
def _add_clue(draft: Draft, speaker: int, counts: int, first: int, second: int, third: int) -> int:
    """Add a row to the clues, and return its index."""
    row = draft.clue_count
    draft.clues[row, 0], draft.clues[row, 1], draft.clues[row, 2] = first, second, third
    draft.clues[row, SPEAKER], draft.clues[row, COUNTS] = speaker, counts
    draft.clue_count += 1
    return row


@compiled
def _pick(draft: Draft, start: int, end: int) -> int:
    """A number from `start` up to `end`, with a bias of under 2**-40."""
    return start + int(random(draft.rng) * (end - start))


@compiled
def _shuffle(draft: Draft, items: Int32s, count: int) -> None:
    """Sort the first `count` items by random keys."""
    for index in range(count):
        item, key, at = items[index], random(draft.rng), index
        while at and draft.sort_keys[at - 1] > key:
            items[at], draft.sort_keys[at] = items[at - 1], draft.sort_keys[at - 1]
            at -= 1
        items[at], draft.sort_keys[at] = item, key
