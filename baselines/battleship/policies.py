"""The Battleship players. Each scores the cells and fires at the best."""

from abc import abstractmethod

import numpy as np

from llm_envs.baselines.battleship.density import TUNED_WEIGHTS, density
from llm_envs.baselines.battleship.hunt import hunt_and_target
from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Float64s, Int8s
from llm_envs.compiled.rng import Stream, pick
from llm_envs.core.types import Mask
from llm_envs.games.battleship.fleets.posterior import posterior
from llm_envs.games.battleship.game import Battleship


class ShotPolicy(CompiledPolicy):
    """A player that fires at its best-scored cell. It breaks ties and places ships at random."""

    def __init__(self, game: Battleship, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self.fleet = np.array(game.options.fleet)
        self.announce = game.announce.value

    @abstractmethod
    def scores(self, view: Int8s) -> Float64s:
        """A number for each cell, higher for a better shot."""

    def choose(self, view: Int8s, mask: Mask) -> int:
        return best_shot(self.scores(view), mask, self.stream)


class Hunt(ShotPolicy):
    """Hunt and target with parity."""

    def scores(self, view: Int8s) -> Float64s:
        return hunt_and_target(view)


class Density(ShotPolicy):
    """Counts each ship's possible positions through each cell."""

    weights = np.array(TUNED_WEIGHTS)

    def scores(self, view: Int8s) -> Float64s:
        return density(view, self.fleet, self.announce, self.weights)


class Posterior(ShotPolicy):
    """Fires at the likeliest cell, over whole fleets that agree with the evidence."""

    samples = 256

    def scores(self, view: Int8s) -> Float64s:
        return posterior(view, self.fleet, self.announce, self.samples, self.stream)[0]


@compiled
def best_shot(scores: Float64s, mask: Mask, stream: Stream) -> int:
    """A random one of the legal actions with the best score. Placing a ship has no score."""
    best = -1.0
    for cell in range(len(scores)):
        best = max(best, scores[cell] if mask[cell] else -1.0)
    tied = np.empty(len(mask), np.int8)
    for action in range(len(mask)):
        tied[action] = mask[action]
    for cell in range(len(scores)):
        tied[cell] &= scores[cell] >= best * (1 - 1e-9)
    return pick(stream, tied)
