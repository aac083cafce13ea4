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
    state.BEFORE_ROLL: "card",
    state.DISCARDING: "discard",
    state.MOVING_ROBBER: "robber",
    state.BUILDING: "build",
    state.ANSWERING: "answer",
    state.CHOOSING: "answer",
}
_WORLDS = {SEARCH: 16, PLAY_OUT: 400}
_FEWEST_WORLDS = 4
_GLANCE = 0.1
_NEAR_BEST = 0.3  # In points.
_MOST_NEAR_BEST = 0.25  # As a share of the moves.


class CatanGrader(Grader):
    """Its first opinion is a search of the turn, and its second is `greedy`'s play-outs."""

    game: Catan
    unit = "points of win chance"
    worst = 100.0
    opinions = 2

    def forecaster(self) -> Forecaster:
        return CatanForecaster(self.game)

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
        """Whether, at a glance, a few moves stand out and both opinions favour one of them.

        Most turns have no offer worth making. A hundred that would be refused then cost nothing,
        and a guess would do well.
        """
        moves, seed = self.candidates(observation), derive(seed_of(observation), "glance")
        searched = self.sample_values(observation, moves, seed, _GLANCE).mean(axis=0)
        near = searched > searched.max() - _NEAR_BEST
        if near.sum() > max(1, _MOST_NEAR_BEST * len(moves)):
            return False
        played = self.sample_values(observation, moves, seed, _GLANCE, opinion=1).mean(axis=0)
        return bool(near[played.argmax()])

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array:
        game, way = self.game, (SEARCH, PLAY_OUT)[opinion]
        record = game.reconstructed(observation)
        count = max(ceil(effort * _WORLDS[way]), _FEWEST_WORLDS)
        seat = game.turn_of(record)
        worlds = game.redrawn(record, seat, count, derive(seed, "worlds"))
        return self.worst * chances_after(worlds, moves, way)[:, :, seat]
