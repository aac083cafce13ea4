"""Results with the luck taken out by play-outs, and no bias put in.

Take a model of the table: each baseline plays as itself, and a stand-in plays for each player whose
policy is unknown, such as an LLM. Let V be a seat's expected reward if the model played on from
here. The result is V before the deal plus every change in V along the way, and a change by chance
or by a baseline's move averages zero.

Leaving those out leaves V before the deal, and what each unknown player's move gained or lost
against the stand-in's choice. Both are estimated by play-outs.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from math import ceil
from typing import NamedTuple, Self

import numpy as np

from llm_envs.compiled.events import new_log
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.play_outs import CARRY_ON, OWN_CHOICE, PlayOuts
from llm_envs.core.grading import UNKNOWN, LuckRemover
from llm_envs.core.moves import GameRecord, Move, as_move
from llm_envs.core.seeds import derive
from llm_envs.core.state import ALL_SEEING, NO_AMOUNT, OVER
from llm_envs.core.types import Array


class Decision(NamedTuple):
    """One step of a finished game."""

    record: Array
    """The true state before it."""
    seat: int
    """On turn, or AGAIN before a further deal."""
    move: Move
    is_forced: bool


def with_stand_in(styles: Sequence[int], stand_in: int) -> list[int]:
    return [stand_in if style == UNKNOWN else style for style in styles]


class PlayOutLuckRemover(LuckRemover):
    """Removes the luck from any compiled game whose baselines can be played out."""

    stand_ins: Sequence[int]
    """The styles that play for an unknown player. V is their mean: the nearer, the less noise."""
    deals: int
    """How many deals are imagined for V before the deal."""
    keeps_deal = False

    def __init__(self, play_outs: PlayOuts) -> None:
        self.play_outs, self.game = play_outs, play_outs.game

    def as_dealt(self) -> Self:
        remover = copy(self)
        remover.keeps_deal = True
        return remover

    @abstractmethod
    def world_count(self, decision: Decision) -> int:
        """How many pairs of play-outs an unknown player's move takes."""

    def worlds(
        self, history: Sequence[Decision], styles: Sequence[int], count: int, seed: int
    ) -> Array:
        """Worlds for the last decision of `history`: the true one, with all chance to come redrawn.

        An override may also vary what the seat on turn cannot see, which takes out the luck of a
        blind guess. That keeps the mean only if each world is as likely as the true one, given what
        the unknown players have seen: a Metropolis chain from the true world has that property.
        """
        return self.game.redrawn(history[-1].record, ALL_SEEING, count, seed)

    def gain(
        self, history: Sequence[Decision], styles: Sequence[int], effort: float, seed: int
    ) -> Array:
        """What the last move of `history` is worth to each seat, over the model's choice."""
        decision = history[-1]
        if styles[decision.seat] != UNKNOWN or decision.is_forced:
            return np.zeros(self.game.seats)
        worlds = self.worlds(history, styles, self.count(self.world_count(decision), effort), seed)
        played, usual = self.mean_rewards(worlds, [decision.move, OWN_CHOICE], styles, seed)
        gained: Array = played - usual
        return gained

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        game, deals = self.game, self.count(self.deals, effort)
        undealt = game.prepared(game.setup_type(**record.setup))
        # The games of one deal share their imagined deals, so that paired results differ by less.
        seed = derive(record.seed, "imagined deals")
        if self.keeps_deal:
            true_deal = next(self._decisions(record, undealt)).record
            dealt, total = (
                game.redrawn(true_deal, ALL_SEEING, deals, seed),
                np.zeros((1, game.seats)),
            )
        else:
            dealt, total = game.dealt(undealt, deals, seed)
        total = total.mean(axis=0) + self.mean_rewards(dealt, [OWN_CHOICE], styles, seed)[0]
        history: list[Decision] = []
        for number, decision in enumerate(self._decisions(record, undealt)):
            seed = derive(record.seed, "luck", number)
            if decision.seat == AGAIN:
                worlds = game.redrawn(decision.record, ALL_SEEING, deals, seed)
                total += self.mean_rewards(worlds, [CARRY_ON], styles, seed)[0]
                history.clear()
            else:
                history.append(decision)
                total += self.gain(history, styles, effort, seed)
        result: Array = total
        return result

    def count(self, usual: int, effort: float) -> int:
        """Of worlds. Each stand-in gets as many, or the changes in V would not add up."""
        return ceil(usual * effort / len(self.stand_ins)) * len(self.stand_ins)

    def mean_rewards(
        self, worlds: Array, moves: Sequence[Move], styles: Sequence[int], seed: int
    ) -> Array:
        """V after each move, by seat."""
        mean: Array = self.world_rewards(worlds, moves, styles, seed).mean(axis=0)
        return mean

    def world_rewards(
        self, worlds: Array, moves: Sequence[Move], styles: Sequence[int], seed: int
    ) -> Array:
        """By world, move and seat. The stand-ins share out the worlds."""
        rewards = []
        for index, share in enumerate(np.split(worlds, len(self.stand_ins))):
            model = with_stand_in(styles, self.stand_ins[index])
            rewards.append(self.play_outs.rewards(share, moves, model, derive(seed, "play", index)))
        return np.concatenate(rewards)

    def _decisions(self, record: GameRecord, undealt: Array) -> Iterator[Decision]:
        game, state, log = self.game, undealt.copy(), new_log(listening=False)
        mask = np.empty(game.actions, np.int8)
        game.kernels.start(state, log, mask, record.seed)
        steps = _single_steps(record.moves)
        while (seat := game.turn_of(state)) != OVER:
            move = CARRY_ON if seat == AGAIN else next(steps)
            yield Decision(state.copy(), seat, move, mask.sum() == 1 and move.amount is None)
            amount = NO_AMOUNT if move.amount is None else move.amount
            game.kernels.step(state, log, mask, move.action, amount)


def _single_steps(moves: Sequence[int | Move]) -> Iterator[Move]:
    for move in map(as_move, moves):
        yield Move(int(move.action), move.amount)
        yield from map(Move, move.then)
