"""The Battleship players. Each scores the cells and fires at the best."""

from abc import abstractmethod

import numpy as np

from llm_envs.baselines.battleship.density import Weights, density
from llm_envs.baselines.battleship.hunt import hunt_and_target
from llm_envs.baselines.battleship.posterior import posterior
from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import pick
from llm_envs.core.types import Array, Mask, Stream
from llm_envs.games.battleship.game import Battleship


class Gunner(CompiledPolicy):
    """Breaks ties at random, and places its own ships at random."""

    def __init__(self, game: Battleship, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.fleet = np.array(game.options.fleet)
        self.announce = game.announce.value

    @abstractmethod
    def scores(self, view: Array) -> Array:
        """A number for each cell, higher for a better shot."""

    def choose(self, view: Array, mask: Mask) -> int:
        return best_shot(self.scores(view), mask, self.stream)


class Hunt(Gunner):
    """Hunt and target with parity."""

    def scores(self, view: Array) -> Array:
        return hunt_and_target(view)


class Density(Gunner):
    """Counts each ship's possible positions through each cell."""

    weights = np.array(Weights())

    def scores(self, view: Array) -> Array:
        return density(view, self.fleet, self.announce, self.weights)


class Posterior(Gunner):
    """Fires at the likeliest cell, over whole fleets that agree with the evidence."""

    samples = 256

    def scores(self, view: Array) -> Array:
        return posterior(view, self.fleet, self.announce, self.samples, self.stream)[0]


@compiled
def best_shot(scores: Array, mask: Mask, stream: Stream) -> int:
    best = -1.0
    for cell, score in enumerate(scores):
        best = max(best, score if mask[cell] else -1.0)
    tied = mask.copy()
    for cell, score in enumerate(scores):
        tied[cell] &= score >= best * (1 - 1e-9)
    return pick(stream, tied)
