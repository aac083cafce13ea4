"""Grades for poker moves, in big blinds, against the ranges that the rivals' play shows."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil

import numpy as np

from llm_envs.baselines.grading import PlayOutGrader
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, holding_of
from llm_envs.baselines.poker.cfr.situations import BIG_BLIND, BUTTON
from llm_envs.baselines.poker.policies import CFR, cfr_plays
from llm_envs.baselines.poker.retracing import retraced
from llm_envs.baselines.poker.simulator import Chain, Simulator, deal_from_range
from llm_envs.baselines.poker.styles import PlayingStyle
from llm_envs.core.moves import Move
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array, Observation
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.table import CALL, Table
from llm_envs.games.poker.text import STREET_NAMES, place_name

_ROWS = 64
_FEWEST_ROWS = 4
_PLAY_OUTS = 20_000
"""For all the moves of a bet together. A draw, with its 32 moves, has twice as many."""
_CHAIN_STEPS = 8


class PokerGrader(PlayOutGrader):
    """A move's value is what it wins from here on, so a fold's is 0.

    The table's strongest baseline plays on for the seat. In the first opinion the rivals are that
    baseline too, and in the second they are loose and passive.
    """

    unit = "big blinds"
    opinions = 2
    version = 2
    game: Poker
    play_outs: Simulator

    def __init__(self, game: Poker) -> None:
        super().__init__(Simulator(game))
        self.game = game
        self.worst = game.seats * game.options.stack / game.options.big_blind
        self.position_effort = 0.5 if game.name == "holdem" else 0.35
        self._strongest = PlayingStyle.CFR if cfr_plays(game) else PlayingStyle.SHARK

    @cached_property
    def _cfr(self) -> CFR:
        return CFR(self.play_outs.game, 0)

    def kind(self, observation: Observation) -> str:
        street = observation["observation"][layout.STREET : layout.HANDS_LEFT].argmax()
        return STREET_NAMES[self.play_outs.game.hand_size][street].lower()

    def role(self, observation: Observation) -> str:
        table = self._table(observation)
        dealt_in = np.roll(table.starting_stacks[: table.players] > 0, -1 - table.button)
        before = dealt_in[: (table.turn - table.button - 1) % table.players]
        return place_name(int(before.sum()), int(dealt_in.sum()))

    def styles(self, seat: int, opinion: int) -> Sequence[int]:
        rival = PlayingStyle.LOOSE if opinion else self._strongest
        return [self._strongest if each == seat else rival for each in range(self.game.seats)]

    def world_count(self, observation: Observation) -> int:
        return _ROWS * _row_length(observation)

    def worlds(
        self, observation: Observation, record: Array, count: int, seed: int, opinion: int
    ) -> Array:
        """In runs that are independent of each other. Each run makes one row of values."""
        simulator, game = self.play_outs, self.play_outs.game
        table, length = game.fields_of(record), _row_length(observation)
        seat, rows = table.turn, max(ceil(count / length), _FEWEST_ROWS)
        starts, seed = game.redrawn(record, seat, rows, seed), derive(seed, "ranges")
        if CFR.plays(game) and not opinion:
            weights = self._cfr.ranges(observation)[BIG_BLIND if seat == table.button else BUTTON]
            free = HOLDING_BITS & HOLDING_BITS[holding_of(observation["observation"])] == 0
            worlds = starts.repeat(length, axis=0)
            deal_from_range(worlds, 1 - seat, weights * free, length, seed)
            return worlds
        styles = np.array(self.styles(seat, opinion))
        chain = Chain(table.live & ~(1 << seat), styles, _CHAIN_STEPS, False)
        return simulator.chained_worlds(starts, length, retraced(game, record), chain, seed)

    def sample_values(
        self,
        observation: Observation,
        moves: Sequence[Move],
        seed: int,
        effort: float = 1.0,
        opinion: int = 0,
    ) -> Array:
        table, plain = self._table(observation), self.play_outs.plain(observation)
        rewards = super().sample_values(plain, moves, seed, effort, opinion)
        assert rewards is not None
        rows = rewards.reshape(-1, _row_length(observation), len(moves)).mean(axis=1)
        values: Array = rows + table.committed[table.turn] / table.big_blind
        return values

    def _table(self, observation: Observation) -> Table:
        return self.game.fields_of(self.game.reconstructed(observation))


def _row_length(observation: Observation) -> int:
    mask = observation["action_mask"]
    play_outs = _PLAY_OUTS if mask[CALL] else 2 * _PLAY_OUTS
    return ceil(play_outs / _ROWS / max(int(mask.sum()), 4))
