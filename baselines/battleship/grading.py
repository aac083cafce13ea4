"""Grading shots by the chance that they hit."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from llm_envs.baselines.battleship.policies import Posterior
from llm_envs.core.grading import Grader
from llm_envs.core.moves import Move
from llm_envs.core.types import Array, Observation
from llm_envs.games.battleship.fleets.posterior import posterior
from llm_envs.games.battleship.game import Battleship
from llm_envs.games.battleship.rules import HIT, SUNK, UNTRIED, Announce

_ESTIMATES, _FLEETS_IN_EACH = 8, 128


class ShotGrader(Grader):
    """A shot's value is its chance of a hit over the best cell's. Laying a ship has none."""

    unit = "of the best shot's chance"
    worst = 1.0
    position_effort = 16
    game: Battleship

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array | None:
        view, cells = observation["observation"], [move.action for move in moves]
        untried = view[UNTRIED].ravel()
        if max(cells) >= len(untried):
            return None
        player, estimates = Posterior(self.game, seed), []
        for _ in range(max(ceil(effort * _ESTIMATES), 4)):
            chances, found = posterior(
                view, player.fleet, player.announce, _FLEETS_IN_EACH, player.stream
            )
            if not found:
                return None
            estimates.append(chances * untried)
        samples = np.array(estimates)
        values: Array = samples[:, cells] / samples.mean(axis=0).max()
        return values

    def kind(self, observation: Observation) -> str:
        """Only ships that are named when sunk show whether a hit is still open."""
        if self.game.announce != Announce.NAMED:
            return "shot"
        view, fleet = observation["observation"], self.game.options.fleet
        sunk_cells = sum(fleet[mark - 1] for mark in view[SUNK][view[SUNK] > 0])
        return "targeting" if view[HIT].sum() > sunk_cells else "hunting"
