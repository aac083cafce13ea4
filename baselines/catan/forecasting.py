"""Each seat's chance to win a game of Catan in play, for its review."""

import numpy as np

from llm_envs.baselines.catan.mind import Mind, new_mind
from llm_envs.baselines.catan.value import appraise
from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.core.grading import Forecaster
from llm_envs.core.state import State
from llm_envs.core.types import Array, Observation
from llm_envs.games.catan.game import Catan
from llm_envs.games.catan.state import CatanState

_WORLDS = 32


class CatanForecaster(Forecaster):
    """Asks the planner's value network, which is far quicker and steadier than play-outs."""

    gives_chances = True

    def __init__(self, game: Catan) -> None:
        self._game = game

    def from_state(self, state: State, count: int, seed: int) -> Array:
        assert isinstance(state, CompiledState)
        return self._chances(state.record[None])

    def from_observation(self, observation: Observation, count: int, seed: int) -> Array:
        game, record = self._game, self._game.reconstructed(observation)
        return self._chances(game.redrawn(record, game.turn_of(record), _WORLDS, seed))

    def _chances(self, worlds: Array) -> Array:
        chances = np.empty((len(worlds), self._game.seats))
        _appraise_each(worlds, new_mind(), chances)
        return chances


@compiled
def _appraise_each(worlds: Array, memory: Array, chances: Array) -> None:
    appraiser = view_as(Mind, memory).search.appraiser
    for world in range(len(worlds)):
        appraise(view_as(CatanState, worlds[world]), appraiser)
        for seat in range(chances.shape[1]):
            chances[world, seat] = appraiser.chances[seat]
