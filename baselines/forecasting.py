"""Forecasts of a game's result, by a baseline's play in a batch."""

import numpy as np

from llm_envs.compiled.game import CompiledGame
from llm_envs.core.batch import Batch
from llm_envs.core.game import Game
from llm_envs.core.grading import Forecaster
from llm_envs.core.policy import Policy
from llm_envs.core.state import ALL_SEEING, State
from llm_envs.core.state_array import Fork
from llm_envs.core.types import Array, Observation


class BatchForecaster(Forecaster):
    """One baseline plays on in every seat, in a batch. It suits any game."""

    def __init__(self, game: Game, policy: type[Policy]) -> None:
        self.game, self._policy = game, policy

    def from_state(self, state: State, count: int, seed: int) -> Array:
        # Only a compiled game can redraw its chance to come, and keep its secrets as they are.
        seat = ALL_SEEING if isinstance(self.game, CompiledGame) and self.game.worlds else None
        return self.play_out(Fork(state, seat), count, seed)

    def from_observation(self, observation: Observation, count: int, seed: int) -> Array:
        state = self.game.reconstruct(observation)
        return self.play_out(Fork(state, state.turn), count, seed)

    def play_out(self, fork: Fork, count: int, seed: int) -> Array:
        """What each seat earns in each of so many games from the fork."""
        batch, policy = Batch(self.game, count, seed, fork=fork), self._policy(self.game, seed)
        step, going = batch.reset(), np.ones(count, bool)
        earned = np.zeros((count, self.game.seats))
        while going.any():
            actions = batch.sample()  # A game that has restarted no longer counts.
            actions[going] = policy.act_batch(step.observation[going], step.action_mask[going])
            step = batch.step(actions)
            earned[going] += step.rewards[going]
            going &= ~step.done
        return earned
