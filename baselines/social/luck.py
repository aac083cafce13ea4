"""A social game's results without the luck of the deal, of the table, or of a blind guess."""

from collections.abc import Sequence
from copy import copy
from math import ceil
from typing import Self

from llm_envs.baselines.luck import Decision, PlayOutLuckRemover
from llm_envs.baselines.social import styles as known
from llm_envs.baselines.social.particles import ParticleFilter
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.moves import GameRecord
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array

# Beyond this cost, the noise of the few play-outs would be about as large as the luck.
_DEAREST = 15


class SocialLuckRemover(PlayOutLuckRemover):
    """Values an unknown player's move over the roles that it could not rule out."""

    # `bayes` alone would leave twice the noise in a weak player's results.
    stand_ins: Sequence[int] = (known.BAYES, known.CARELESS, known.LOYAL)
    deals = 2000
    pairs = 500
    """Of play-outs, for each move."""
    particles = 3000
    _filter: ParticleFilter | None = None

    @classmethod
    def within_budget(cls, play_outs: PlayOuts, cost: float) -> Self | None:
        """A remover whose counts suit play-outs of that cost, or None if they would be too few.

        `cost` is in play-outs of five-player Avalon, each of which takes about 0.1 ms.
        """
        if cost > _DEAREST:
            return None
        remover, cost = cls(play_outs), max(cost, 1)
        remover.deals, remover.pairs = ceil(cls.deals / cost), ceil(cls.pairs / cost)
        remover.particles = ceil(cls.particles / cost)
        return remover

    def style_of(self, policy: Policy) -> int:
        return known.style_of(policy)

    def world_count(self, decision: Decision) -> int:
        return self.pairs

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        # Threads share a remover, and a filter follows one game.
        remover = copy(self)
        if UNKNOWN in styles and not record.setup:
            size, seed = 1 + ceil(self.particles * effort), derive(record.seed, "particles")
            remover._filter = ParticleFilter(self.play_outs, styles, size, seed)
        return PlayOutLuckRemover.rewards(remover, record, styles, effort)

    def worlds(
        self, history: Sequence[Decision], styles: Sequence[int], count: int, seed: int
    ) -> Array:
        if self._filter is None:
            return super().worlds(history, styles, count, seed)
        return self._filter.worlds(history, count, derive(seed, "worlds"))
