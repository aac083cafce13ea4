"""Keeping a set of positions from favouring one answer, one kind of decision or one role."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from llm_envs.core.moves import Move
from llm_envs.core.types import Array

_ALLOWED_SCORE = 0.12
"""It cannot be 0: where one answer, such as all in, is mostly bad, the others must gain."""
_SLACK = 1.0
"""In rewards: the first position of a set cannot but favour some answer."""
EVERY_KIND = ""
_CROWDED = 1.5
"""Times an even share."""


def crowded(labels: Sequence[str]) -> set[str]:
    """The kinds, or roles, that have well over their share of a set's positions."""
    counts = Counter(labels)
    return {
        label for label, count in counts.items() if count > _CROWDED * len(labels) / len(counts)
    }


class Balance:
    """What each fixed answer has gained over random moves, in all and in each kind of decision.

    An answer is fixed by its action, its name, its verb or its place at either end of the list.
    Where it is not on offer, it gains nothing.
    """

    def __init__(self) -> None:
        self._gains: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._best_gains: defaultdict[str, float] = defaultdict(float)

    def allows(self, kind: str, moves: Sequence[Move], values: Array) -> bool:
        """Whether adding the position leaves every answer that it favours within its limit."""
        gains = _gains(values)
        answers = [(answer, gain) for answer, gain in _fixed_answers(moves, gains) if gain > 0]
        for group in (EVERY_KIND, kind):
            limit = _SLACK + _ALLOWED_SCORE * (self._best_gains[group] + gains.max())
            if any(self._gains[group, answer] + gain > limit for answer, gain in answers):
                return False
        return True

    def add(self, kind: str, moves: Sequence[Move], values: Array) -> None:
        gains = _gains(values)
        for group in {EVERY_KIND, kind}:
            self._best_gains[group] += gains.max()
            for answer, gain in _fixed_answers(moves, gains):
                self._gains[group, answer] += gain


def _gains(values: Array) -> Array:
    """Each move's reward less that of a random move."""
    gains: Array = (values - values.mean()) / np.ptp(values)
    return gains


def _fixed_answers(moves: Sequence[Move], gains: Array) -> Iterator[tuple[str, float]]:
    if any(move.then for move in moves):
        # Whole answers to a puzzle, of which a short list is no menu that a player could see.
        yield from zip(map(str, moves), gains, strict=True)
        return
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, move in enumerate(moves):
        for label in (f"action {move.action}", f"name {move}", f"verb {str(move).split()[0]}"):
            places[label].append(place)
    places["list"] = list(range(len(moves)))
    for label, matching in places.items():
        yield f"first of {label}", gains[matching[0]]
        yield f"last of {label}", gains[matching[-1]]
