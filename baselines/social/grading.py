"""Grades for a social game's moves, in points of win rate."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from llm_envs.baselines.grading import PlayOutGrader
from llm_envs.baselines.social.styles import BAYES, CARELESS, LOOSE, LOYAL, RANDOM
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.core.types import Array, Observation
from llm_envs.games.social.base import SocialGame

# The power to which a second opinion raises the posterior, to make less of how the others play.
_DOUBT = 0.5
# A grade shares out this many play-outs of cost 1 among the legal moves.
_PLAY_OUTS = 1600
_FEWEST_WORLDS = 24
_DEAREST = 8


class SocialGrader(PlayOutGrader):
    """The roles are drawn from the seat's `bayes` posterior, and `bayes` plays on for it.

    In the first opinion the others are a looser `bayes`. Among players who never
    slip, a move that tips a close vote gains tens of points, and such flukes swamp real mistakes.
    In the second they are by turns `loyal` and a careless `bayes`. At a table too large for that,
    `loyal` plays on in place of `bayes`, and `random` in place of the careless one.
    """

    game: SocialGame[Any]
    unit = "points of win rate"
    worst = 100.0
    scale = 50.0
    opinions = 2
    position_effort = 0.5
    # A smaller lead is mostly the work of how the baselines break their ties.
    least_lead = 0.04
    version = 3

    kinds: ClassVar[dict[int, str]]
    """The kind of decision in each phase."""

    def __init__(self, play_outs: PlayOuts, cost: float) -> None:
        """`cost` is that of a `bayes` play-out, in those of five-player Avalon."""
        super().__init__(play_outs)
        self._is_large = cost > _DEAREST
        self.careless = RANDOM if self._is_large else CARELESS
        self._budget = _PLAY_OUTS / (1 if self._is_large else max(cost, 1 / 3))

    @abstractmethod
    def redraw_likely(self, worlds: Array, view: Array, trust: float, stream: Array) -> None:
        """Redraw each row's roles by the posterior to the power `trust`; reopen its ballot."""

    def kind(self, observation: Observation) -> str:
        return self.kinds[self._seen(observation).phase]

    def role(self, observation: Observation) -> str:
        role: str = self.game.cast.roles[self._seen(observation).role]
        return role

    def styles(self, seat: int, opinion: int) -> Sequence[int]:
        own, usual = (LOYAL, LOYAL) if self._is_large else (BAYES, LOOSE)
        others = (LOYAL, self.careless) if opinion else (usual, usual)
        return [own if each == seat else others[each % 2] for each in range(self.game.seats)]

    def world_count(self, observation: Observation) -> int:
        moves = int(observation["action_mask"].sum())
        return max(int(self._budget / moves), _FEWEST_WORLDS)

    def worlds(
        self, observation: Observation, record: Array, count: int, seed: int, opinion: int
    ) -> Array:
        worlds = np.tile(record, (count, 1))
        view = np.ascontiguousarray(observation["observation"], np.int8)
        self.redraw_likely(worlds, view, _DOUBT if opinion else 1.0, np.array([seed], np.uint64))
        return worlds

    def sample_values(self, *arguments: Any, **keywords: Any) -> Array | None:
        values = super().sample_values(*arguments, **keywords)
        return None if values is None else values + self.scale  # A loss is -1, and so 0 points.

    def _seen(self, observation: Observation) -> Any:
        view = np.ascontiguousarray(observation["observation"], np.int8)
        return view_as(self.game.view_type, view)
