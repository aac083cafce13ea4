"""A stand-in for an unknown player: a mixture of styles, weighed by how well each foresees it.

V is then the weighted mean of the styles' values. The weights change only at the player's own
moves, so a change in V by chance still averages zero. What a move adds to V is a weighted sum of
contrasts, each between two ways to play on. A style that makes the same move needs none.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from llm_envs.core.types import Array

_SLIPS = 0.25
"""The share of its moves that a player may make at random, and still be taken for a style."""
_LEAST_SHIFT = 0.1
"""A smaller shift of weight waits, since each one costs play-outs."""
_LEAST_WEIGHT = 0.03


class Contrast(NamedTuple):
    """One way to play on, less another. Each is a style's place in the mixture, and an action."""

    weight: float
    more: tuple[int, int]
    less: tuple[int, int]


class Mixture:
    """The styles' weights in one game. They start equal."""

    def __init__(self, size: int) -> None:
        self.weights = np.full(size, 1 / size)
        self._posterior = self.weights.copy()

    def follow(self, played: int, choices: Sequence[Array]) -> list[Contrast]:
        """Take in a move, and give what it adds to V. `choices` is a sample of each style's."""
        contrasts = []
        for style, sample in enumerate(choices):
            for action, times in zip(*np.unique(sample, return_counts=True), strict=True):
                weight = self.weights[style] * times / len(sample)
                if weight and action != played:
                    contrasts.append(Contrast(weight, (style, played), (style, int(action))))
        foreseen = np.mean(np.equal(choices, played), axis=1)
        self._posterior *= (1 - _SLIPS) * foreseen + _SLIPS / len(np.unique(choices))
        self._posterior /= self._posterior.sum()
        return contrasts + self._shift(played)

    def _shift(self, played: int) -> list[Contrast]:
        """Move the weights to the posterior, and give what that does to V after the move."""
        wanted = np.where(self._posterior < _LEAST_WEIGHT, 0, self._posterior)
        wanted /= wanted.sum()
        gains, losses = (wanted - self.weights).clip(0), (self.weights - wanted).clip(0)
        if gains.sum() < _LEAST_SHIFT:
            return []
        self.weights = wanted
        moved = np.outer(gains, losses) / gains.sum()
        return [
            Contrast(moved[gainer, loser], (gainer, played), (loser, played))
            for gainer, loser in np.argwhere(moved).tolist()
        ]
