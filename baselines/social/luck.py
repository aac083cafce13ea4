"""A social game's results without the luck of the deal, of the table, or of a blind guess."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from math import ceil
from typing import Self

import numpy as np

from llm_envs.baselines.luck import Decision, PlayOutLuckRemover, with_stand_in
from llm_envs.baselines.social import styles as known
from llm_envs.baselines.social.mixture import Mixture
from llm_envs.baselines.social.particles import ParticleFilter, by_trial
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.core.events import EVERYONE
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.moves import GameRecord, Move
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array

# Beyond this cost, the noise of the few play-outs would be about as large as the luck.
_DEAREST = 15
_MOST_UNKNOWN = 3
"""Seats. They share a game's play-outs, and their own choices are noise that stays."""
_CHOICES = 128
"""How often each stand-in is asked what it would do."""


class SocialLuckRemover(PlayOutLuckRemover):
    """Values an unknown player's move over the roles that it could not rule out.

    The stand-ins start with equal shares, which then move to those that it plays most like.
    """

    stand_ins: Sequence[int] = (known.BAYES, known.LOOSE, known.CARELESS, known.LOYAL, known.RANDOM)
    deals = 2000
    pairs = 900
    """Of play-outs, for a move that no stand-in would have made."""
    particles = 5000
    _filter: ParticleFilter | None = None
    _mixture: Mixture

    def __init__(self, play_outs: PlayOuts, votes: Collection[int]) -> None:
        """`votes` are the actions of the ballots that are shown when they are counted."""
        super().__init__(play_outs)
        self._votes = votes

    @classmethod
    def within_budget(cls, play_outs: PlayOuts, votes: Collection[int], cost: float) -> Self | None:
        """A remover whose counts suit play-outs of that cost, or None if they would be too few.

        `cost` is in play-outs of five-player Avalon, each of which takes about 0.1 ms.
        """
        if cost > _DEAREST:
            return None
        remover, cost = cls(play_outs, votes), max(cost, 1)
        remover.deals, remover.pairs = ceil(cls.deals / cost), ceil(cls.pairs / cost)
        remover.particles = ceil(cls.particles / cost)
        return remover

    @property
    def likelihood(self) -> Callable[..., float]:
        return by_trial(self.play_outs.choose)

    def audience(self, decision: Decision) -> int:
        state = self.game.fields_of(decision.record)
        if state.voters:
            return EVERYONE if decision.move.action in self._votes else 0
        return self.game.listeners(state)

    def style_of(self, policy: Policy) -> int:
        return known.style_of(policy)

    def suits(self, styles: Sequence[int]) -> bool:
        return list(styles).count(UNKNOWN) <= _MOST_UNKNOWN

    def world_count(self, decision: Decision) -> int:
        return self.pairs

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        # Threads share a remover, and a filter and a mixture follow one game.
        remover = copy(self)
        remover._mixture = Mixture(len(self.stand_ins))
        effort /= max(list(styles).count(UNKNOWN), 1)
        if UNKNOWN in styles and not (record.setup or self.keeps_deal):
            size, seed = 1 + ceil(self.particles * effort), derive(record.seed, "particles")
            remover._filter = ParticleFilter(self, styles, size, seed)
        return PlayOutLuckRemover.rewards(remover, record, styles, effort)

    def gain(
        self, history: Sequence[Decision], styles: Sequence[int], effort: float, seed: int
    ) -> Array:
        decision, play_outs = history[-1], self.play_outs
        gained = np.zeros(self.game.seats)
        if styles[decision.seat] != UNKNOWN or decision.is_forced:
            return gained
        tables = [with_stand_in(styles, stand_in) for stand_in in self.stand_ins]
        choices = [
            play_outs.choices(decision.record, table, _CHOICES, derive(seed, "choices"))
            for table in tables
        ]
        pairs = effort * self.world_count(decision)
        for number, contrast in enumerate(self._mixture.follow(decision.move.action, choices)):
            own_seed = derive(seed, "contrast", number)
            worlds = self.worlds(history, styles, ceil(pairs * contrast.weight), own_seed)
            more, less = (
                play_outs.rewards(worlds, [Move(action)], tables[stand_in], own_seed)
                for stand_in, action in (contrast.more, contrast.less)
            )
            gained += contrast.weight * (more - less).mean(axis=(0, 1))
        return gained

    def worlds(
        self, history: Sequence[Decision], styles: Sequence[int], count: int, seed: int
    ) -> Array:
        if self._filter is None:
            return super().worlds(history, styles, count, seed)
        return self._filter.worlds(history, count, derive(seed, "worlds"))
