"""Poker's winnings with the luck taken out. `baselines/luck.py` has the method.

For an unknown player's move, the baselines' hidden cards are redrawn among those with which they
play as they did: from the exact range of hold'em's `cfr`, and else by a Metropolis chain.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from llm_envs.baselines.luck import Decision, PlayOutLuckRemover
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS
from llm_envs.baselines.poker.cfr.player import is_solved
from llm_envs.baselines.poker.policies import CFR, cfr_plays, style_of
from llm_envs.baselines.poker.simulator import Chain, Simulator, deal_from_range
from llm_envs.baselines.poker.styles import PlayingStyle
from llm_envs.compiled.play_outs import OWN_CHOICE
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.moves import GameRecord, Move
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.table import DISCARD, MIN_RAISE, Table

# Worlds for a move: some, and more for each big blind at stake.
_FEWEST, _PER_BIG_BLIND, _MOST = 600, 60, 4000
_CHAIN_STEPS = 6
_EQUITY_SLOWS = 1.0
"""Each `equity` at the table divides the effort by this much more, as it is so slow."""


class PokerLuckRemover(PlayOutLuckRemover):
    play_outs: Simulator
    deals = 1800

    def __init__(self, game: Poker) -> None:
        super().__init__(Simulator(game))
        best = PlayingStyle.CFR if cfr_plays(game) else PlayingStyle.SHARK
        self.stand_ins = [best, PlayingStyle.QUICK_EQUITY]
        if game.name == "holdem":
            self.stand_ins += [best, PlayingStyle.LOOSE]

    @cached_property
    def _cfr(self) -> CFR:
        return CFR(self.game, 0)

    def style_of(self, policy: Policy) -> int:
        return int(style_of(policy))

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        slow = list(styles).count(PlayingStyle.EQUITY)
        return super().rewards(record, styles, effort / (1 + _EQUITY_SLOWS * slow))

    def world_count(self, decision: Decision) -> int:
        table, move = self._table(decision), decision.move
        at_stake = table.pot + table.to_call
        if MIN_RAISE <= move.action < DISCARD:
            at_stake += move.amount or int(table.raise_sizes[move.action - MIN_RAISE])
        return min(_FEWEST + _PER_BIG_BLIND * at_stake // table.big_blind, _MOST)

    def worlds(
        self, history: Sequence[Decision], styles: Sequence[int], count: int, seed: int
    ) -> Array:
        record, table = history[-1].record, self._table(history[-1])
        rivals = [
            seat
            for seat, style in enumerate(styles)
            if style != UNKNOWN and table.live >> seat & 1 and _could_differ(table)
        ]
        if rivals and table.is_holdem and styles[rivals[0]] == PlayingStyle.CFR:
            worlds = record[None].repeat(count, axis=0)
            self._with_range(worlds, history, rivals[0], seed)
            return worlds
        return self._chained(history, rivals, styles, count, seed)

    def gain(
        self, history: Sequence[Decision], styles: Sequence[int], effort: float, seed: int
    ) -> Array:
        decision = history[-1]
        table = self._table(decision)
        solves = table.is_holdem and is_solved(table.street, table.to_call)
        if styles[decision.seat] != PlayingStyle.CFR or not solves:
            return super().gain(history, styles, effort, seed)
        if styles[0] == styles[1]:
            # Against itself, what `cfr` gains by solving in one seat it loses in the other.
            return np.zeros(self.game.seats)
        return self._gain_by_solving(history, styles, effort, seed)

    def _gain_by_solving(
        self, history: Sequence[Decision], styles: Sequence[int], effort: float, seed: int
    ) -> Array:
        """What `cfr`'s solved move is worth over its table, by which the play-outs go.

        It is the mean over all the holdings and moves that `cfr` might have here.
        """
        decision = history[-1]
        count = self.count(self.world_count(decision), effort)
        seen = self.play_outs.observation(decision)
        worlds, other = decision.record[None].repeat(count, axis=0), 1 - decision.seat
        if _could_differ(self._table(decision)):
            if styles[other] != UNKNOWN:
                worlds = self._chained(history, [other], styles, count, seed)
            holdings = self._with_range(worlds, history, decision.seat, seed)
            chances = self._cfr.holding_probabilities(seen)[holdings]
        else:
            chances = np.tile(self._cfr.probabilities(seen), (count, 1))
        actions = np.flatnonzero(chances.any(axis=0))
        moves = [*map(Move, actions.tolist()), OWN_CHOICE]
        rewards = self.world_rewards(worlds, moves, styles, seed)
        solved = (chances[:, actions, None] * rewards[:, :-1]).sum(axis=1)
        gained: Array = (solved - rewards[:, -1]).mean(axis=0)
        return gained

    def _chained(
        self,
        history: Sequence[Decision],
        seats: list[int],
        styles: Sequence[int],
        count: int,
        seed: int,
    ) -> Array:
        """Worlds from the true one, in which the cards of these seats vary."""
        chain = Chain(sum(1 << seat for seat in seats), np.array(styles), _CHAIN_STEPS, True)
        start = history[-1].record[None]
        return self.play_outs.chained_worlds(start, count, history[:-1], chain, seed)

    def _with_range(
        self, worlds: Array, history: Sequence[Decision], seat: int, seed: int
    ) -> Array:
        """Deal `cfr`'s seat in each world a holding from its exact range. Gives the holdings."""
        table = self._table(history[-1])
        board = BITS[table.board[: table.board_size]].sum()
        weights = (HOLDING_BITS & board == 0).astype(float)
        for decision in history[:-1]:
            if decision.seat == seat:
                seen = self.play_outs.observation(decision)
                weights *= self._cfr.holding_probabilities(seen)[:, decision.move.action]
        return deal_from_range(worlds, seat, weights, len(worlds), derive(seed, "holdings"))

    def _table(self, decision: Decision) -> Table:
        return self.play_outs.game.fields_of(decision.record)


def _could_differ(table: Table) -> bool:
    """Whether hidden cards can be redrawn: not if they are scripted, nor after a reshuffle."""
    used = table.players * table.hand_size + table.drew[: table.players].clip(0).sum()
    return used <= len(BITS) and not (table.scripted and table.hand == 1)
