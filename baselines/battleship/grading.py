"""Grading shots by the chance that they hit."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from llm_envs.baselines.battleship.policies import Density, Posterior
from llm_envs.baselines.forecasting import BatchForecaster
from llm_envs.core.grading import Forecaster, Grader
from llm_envs.core.moves import Move
from llm_envs.core.state import State
from llm_envs.core.state_array import Fork
from llm_envs.core.types import Array, Observation
from llm_envs.games.battleship.fleets.posterior import posterior
from llm_envs.games.battleship.game import Battleship
from llm_envs.games.battleship.rules import HIT, SUNK, UNTRIED, Announce

_ESTIMATES, _FLEETS_IN_EACH = 8, 128
_OWN_FLEETS = 8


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

    def forecaster(self) -> Forecaster:
        return ShotForecaster(self.game, Density)

    def kind(self, observation: Observation) -> str:
        """Only ships that are named when sunk show whether a hit is still open."""
        if self.game.announce != Announce.NAMED:
            return "shot"
        view, fleet = observation["observation"], self.game.options.fleet
        sunk_cells = sum(fleet[mark - 1] for mark in view[SUNK][view[SUNK] > 0])
        return "targeting" if view[HIT].sum() > sunk_cells else "hunting"


class ShotForecaster(BatchForecaster):
    """Draws the fleets anew to fit the shots, even for one who sees all.

    Where they truly lie, the chances would jump with the luck of the baseline's order of search.
    """

    def from_state(self, state: State, count: int, seed: int) -> Array:
        last = self.game.seats - 1
        starts = [state.resample(0, seed + fleet) for fleet in range(_OWN_FLEETS if last else 1)]
        share = ceil(count / len(starts))
        forks = enumerate(Fork(start, last) for start in starts)
        return np.concatenate([self.play_out(fork, share, seed + n) for n, fork in forks])
