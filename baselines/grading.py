"""Grading the moves of a compiled game by play-outs."""

from abc import abstractmethod
from collections.abc import Sequence
from math import ceil

from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.play_outs import OWN_CHOICE, PlayOuts
from llm_envs.core.grading import Forecaster, Grader
from llm_envs.core.moves import Move
from llm_envs.core.seeds import derive
from llm_envs.core.state import ALL_SEEING, State
from llm_envs.core.types import Array, Observation

_FEWEST_WORLDS = 4


class PlayOutGrader(Grader):
    """A move's value is its mean reward in worlds that the seat cannot tell from the real one."""

    scale = 1.0
    """The value, in the grader's unit, of a reward of 1."""

    def __init__(self, play_outs: PlayOuts) -> None:
        super().__init__(play_outs.game)
        self.play_outs = play_outs

    @abstractmethod
    def styles(self, seat: int, opinion: int) -> Sequence[int]:
        """Who plays on in each seat, when `seat` is the one graded."""

    @abstractmethod
    def world_count(self, observation: Observation) -> int:
        """How many worlds a grade takes at this decision."""

    def worlds(
        self, observation: Observation, record: Array, count: int, seed: int, opinion: int
    ) -> Array:
        """Worlds drawn for the seat on turn in `record`, a state that fits its observation.

        These take no account of how the others have played. Override it to weigh that.
        """
        game = self.play_outs.game
        return game.redrawn(record, game.turn_of(record), count, seed)

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array | None:
        game = self.play_outs.game
        record = game.reconstructed(observation)
        seat = game.turn_of(record)
        count = max(ceil(effort * self.world_count(observation)), _FEWEST_WORLDS)
        worlds = self.worlds(observation, record, count, derive(seed, "worlds"), opinion)
        rewards = self.play_outs.rewards(worlds, moves, self.styles(seat, opinion), seed)
        return self.scale * rewards[:, :, seat]

    def forecaster(self) -> Forecaster:
        return PlayOutForecaster(self)


class PlayOutForecaster(Forecaster):
    """The grader's own players play on, in the worlds that it draws."""

    def __init__(self, grader: PlayOutGrader) -> None:
        self._grader, self._game = grader, grader.play_outs.game

    def from_state(self, state: State, count: int, seed: int) -> Array:
        assert isinstance(state, CompiledState)
        worlds = self._game.redrawn(state.record, ALL_SEEING, count, seed)
        # Each seat plays as the grader's model of another player, so that none is favoured.
        seats = self._game.seats
        styles = [self._grader.styles((seat + 1) % seats, 0)[seat] for seat in range(seats)]
        return self._grader.play_outs.rewards(worlds, [OWN_CHOICE], styles, seed)[:, 0]

    def from_observation(self, observation: Observation, count: int, seed: int) -> Array:
        grader = self._grader
        known = grader.game.reconstruct(observation)
        assert isinstance(known, CompiledState)
        # The play-outs' game may have a plainer view than the one that was played.
        state = CompiledState(self._game, known.record, None)
        seat = state.turn
        seen: Observation = {"observation": state.observe(seat), "action_mask": state.legal(seat)}
        worlds = grader.worlds(seen, state.record, count, seed, 0)
        return grader.play_outs.rewards(worlds, [OWN_CHOICE], grader.styles(seat, 0), seed)[:, 0]
