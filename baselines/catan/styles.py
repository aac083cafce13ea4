"""Catan's compiled players behind the one `choose` that play-outs call, and their memory."""

from collections.abc import Mapping

import numpy as np

from llm_envs.baselines.catan import greedy, planner
from llm_envs.baselines.catan.opening import Opening
from llm_envs.baselines.catan.search import Search, best_line
from llm_envs.baselines.catan.trading import Bargain
from llm_envs.baselines.catan.value import appraise, shipped_weights
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Record, copy_record, size_of, view_as
from llm_envs.compiled.rng import Stream, pick, seed_stream
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan.actions import ROLL
from llm_envs.games.catan.board import HEXES
from llm_envs.games.catan.dice import resume_turn
from llm_envs.games.catan.state import (
    ANSWERING,
    BEFORE_ROLL,
    CHOOSING,
    CatanState,
    SeatView,
)
from llm_envs.games.catan.worlds import rebuild, redraw

RANDOM, GREEDY, PLANNER = range(3)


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
def choose(style: int, view: Array, mask: Mask, stream: Stream, memory: Array) -> int:
    if style == GREEDY:
        return choose_greedily(view, mask, memory)
    return choose_by_plan(view, mask, memory) if style == PLANNER else pick(stream, mask)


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


@compiled
def win_chance(state: CatanState, seat: int, memory: Array) -> float:
    """A seat's chance with every hand open, as if a turn that has had its roll ended now."""
    appraiser = view_as(Mind, memory).search.appraiser
    appraise(state, appraiser)
    return float(appraiser.chances[seat])


@compiled
def chances_after_turn(state: CatanState, memory: Array) -> Array:
    """Each seat's chance with every hand open, once the seat on turn has played its best line.

    An open offer counts as withdrawn. The array is good until the memory is next used.
    """
    mind = view_as(Mind, memory)
    copy_record(mind.world, state)
    if state.phase == ANSWERING or state.phase == CHOOSING:
        resume_turn(mind.world)
    chances: Array = best_line(mind.search, mind.world).chances
    return chances
