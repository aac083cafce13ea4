"""Grades for Catan's moves, in points of the chance to win."""

from collections.abc import Sequence
from math import ceil

from llm_envs.baselines.catan.continuations import PLAY_OUT, SEARCH, chances_after
from llm_envs.baselines.catan.forecasting import CatanForecaster
from llm_envs.core.grading import Forecaster, Grader, seed_of
from llm_envs.core.moves import Move
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array, Observation
from llm_envs.games.catan import state
from llm_envs.games.catan.actions import FIRST_OFFER
from llm_envs.games.catan.game import Catan
from llm_envs.games.catan.observe import named

_KINDS = {
    state.FIRST_SETTLEMENTS: "placement",
    state.FIRST_ROADS: "road",
    state.FREE_ROADS: "road",
    state.BEFORE_ROLL: "build",
    state.DISCARDING: "discard",
    state.MOVING_ROBBER: "robber",
    state.BUILDING: "build",
    state.ANSWERING: "answer",
    state.CHOOSING: "answer",
}
_WORLDS = {SEARCH: 24, PLAY_OUT: 600}
_FEWEST_WORLDS = 4
_GLANCES = ((SEARCH, 1), (PLAY_OUT, 48), (SEARCH, 5), (PLAY_OUT, 200))
"""Each is a way and a number of worlds. The cheap ones turn most decisions down."""
_CLEAR_LEAD = 0.4  # In points.
_MOST_TIED = 0.25  # As a share of the moves.


class CatanGrader(Grader):
    """Its first opinion is a search of the turn, and its second is `greedy`'s play-outs."""

    game: Catan
    unit = "points of win chance"
    worst = 100.0
    opinions = 2

    def forecaster(self) -> Forecaster:
        return CatanForecaster(self.game)

    def stake(self, observation: Observation) -> float:
        """The seat's chance to win, as a multiple of an even share."""
        chances = self.forecaster().from_observation(observation, 1, seed_of(observation))
        seat = self.game.turn_of(self.game.reconstructed(observation))
        return self.game.seats * float(chances[:, seat].mean())

    def kind(self, observation: Observation) -> str:
        phase = named(observation["observation"]).phase
        may_offer = phase == state.BUILDING and observation["action_mask"][FIRST_OFFER:].any()
        return "offer" if may_offer else _KINDS[phase]

    def candidates(self, observation: Observation) -> list[Move]:
        """Counters are left out, and valued if played: nearly all are only a way to reject."""
        if named(observation["observation"]).phase != state.ANSWERING:
            return super().candidates(observation)
        return [move for move in super().candidates(observation) if move.action < FIRST_OFFER]

    def has_clear_answer(self, observation: Observation) -> bool:
        """Whether, at a glance, the same few moves lead the rest in both opinions.

        Most robberies and offers are near ties, so this is far cheaper than screening each. It
        also passes over a turn with no offer worth making, where any refused one would score.
        """
        moves, seed = self.candidates(observation), derive(seed_of(observation), "glance")
        top = None
        for way, count in _GLANCES:
            values = self._chances(observation, moves, seed, way, count).mean(axis=0)
            top = values == values.max() if top is None else top
            if top.sum() > max(1, _MOST_TIED * len(moves)) or _lead(values, top) < _CLEAR_LEAD:
                return False
        return True

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array:
        way = (SEARCH, PLAY_OUT)[opinion]
        count = max(ceil(effort * _WORLDS[way]), _FEWEST_WORLDS)
        return self._chances(observation, moves, seed, way, count)

    def _chances(
        self, observation: Observation, moves: Sequence[Move], seed: int, way: int, count: int
    ) -> Array:
        record = self.game.reconstructed(observation)
        seat = self.game.turn_of(record)
        worlds = self.game.redrawn(record, seat, count, derive(seed, "worlds"))
        return self.worst * chances_after(worlds, moves, way)[:, :, seat]


def _lead(values: Array, top: Array) -> float:
    return float(values[top].min() - values[~top].max())
