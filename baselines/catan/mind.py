"""The working memory of `greedy` and `planner`, and their way from a view to a move."""

from collections.abc import Mapping

import numpy as np

from llm_envs.baselines.catan import greedy, planner
from llm_envs.baselines.catan.opening import Opening
from llm_envs.baselines.catan.search import Search
from llm_envs.baselines.catan.trading import Bargain
from llm_envs.baselines.catan.value import shipped_weights
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Record, size_of, view_as
from llm_envs.compiled.rng import seed_stream
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan.actions import ROLL
from llm_envs.games.catan.board import HEXES
from llm_envs.games.catan.state import (
    BEFORE_ROLL,
    CatanState,
    SeatView,
)
from llm_envs.games.catan.worlds import rebuild, redraw


class Mind(Record):
    """A player's working memory. Nothing in it carries over from one move to the next."""

    world: CatanState
    scratch: greedy.Scratch
    bargain: Bargain
    opening: Opening
    search: Search


def new_mind(weights: Mapping[str, Array] | None = None) -> Array:
    """The memory of a `Mind`, for one thread, with the shipped value network or another."""
    memory = np.zeros(size_of(Mind), np.uint8)
    for name, values in (weights or shipped_weights()).items():
        setattr(view_as(Mind, memory).search.appraiser, name, values)
    return memory


@compiled
def choose_greedily(view: Array, mask: Mask, memory: Array) -> int:
    mind, seen = view_as(Mind, memory), view_as(SeatView, view)
    if seen.phase == BEFORE_ROLL and not seen.card_counts[seen.seat]:
        return ROLL
    rebuild(mind.world, view)
    return greedy.choose(mind.world, mask, mind.scratch)


@compiled
def choose_by_plan(view: Array, mask: Mask, memory: Array) -> int:
    mind = view_as(Mind, memory)
    imagine(mind.world, view)
    return planner.choose(mind.world, mask, mind.search, mind.bargain, mind.opening)


@compiled
def imagine(world: CatanState, view: Array) -> None:
    """Guess the hidden cards. The guess follows from the view, so a plan holds from one step to the
    next, and a trader gains nothing by asking again."""
    rebuild(world, view)
    seed = 0
    for tile in range(HEXES):
        seed = seed * 7 + world.numbers[tile]
    seed_stream(world.rng, np.uint64(seed + world.robber))
    redraw(world, view_as(SeatView, view).seat)
