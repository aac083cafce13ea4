"""What a move is worth in one world: the game is played on a little, and then appraised.

A whole game is too long and too lucky to tell moves apart in few play-outs. There are two ways to
play on, which share little but the value network at their ends:

- `SEARCH` finishes the turn by `planner`'s search. A rival takes a trade that raises its chance to
  win, unless it would lose cards by it or help a seat that is near a win.
- `PLAY_OUT` has `greedy` play every seat for three rounds.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from llm_envs.baselines.catan import greedy
from llm_envs.baselines.catan.mind import Mind, new_mind
from llm_envs.baselines.catan.prospects import cards_gained, is_near_a_win
from llm_envs.baselines.catan.search import best_line
from llm_envs.baselines.catan.value import appraise
from llm_envs.compiled.jit import compiled, inlined, long_running
from llm_envs.compiled.record import Int8s, Record, Shape, copy_record, size_of, view_as
from llm_envs.compiled.views import NONE
from llm_envs.core.moves import Move
from llm_envs.core.state import NO_AMOUNT, NO_MOVE, OVER
from llm_envs.core.types import Array
from llm_envs.games.catan import actions, rules
from llm_envs.games.catan.moves import rule_steps
from llm_envs.games.catan.pieces import MAX_PLAYERS
from llm_envs.games.catan.state import (
    ACCEPTED,
    ANSWERING,
    BEFORE_ROLL,
    BUILDING,
    CHOOSING,
    COUNTERED,
    DISCARDING,
    FINISHED,
    FIRST_ROADS,
    FIRST_SETTLEMENTS,
    CatanState,
)
from llm_envs.games.catan.trading import trade_with

SEARCH, PLAY_OUT = range(2)
ROUNDS = 3


class Sandbox(Record):
    """Room to play on."""

    state: CatanState
    traded: CatanState
    mask: Annotated[Int8s, Shape(actions.ACTIONS)]


def chances_after(worlds: Array, moves: Sequence[Move], way: int) -> Array:
    """The chances to win after a move of the seat on turn: by world, move and seat."""
    chances = np.zeros((len(worlds), len(moves), MAX_PLAYERS))
    sandbox = np.empty(size_of(Sandbox), np.uint8)
    _value_moves(worlds, _step_table(moves), way, sandbox, new_mind(), chances)
    return chances


def _step_table(moves: Sequence[Move]) -> Array:
    """The action and the amount of each step of each move, padded with NO_MOVE."""
    table = np.full((len(moves), 1 + max(len(move.then) for move in moves), 2), NO_MOVE)
    for row, move in zip(table, moves, strict=True):
        row[: 1 + len(move.then)] = rule_steps([move])
    return table


@long_running
def _value_moves(
    worlds: Array, steps: Array, way: int, sandbox_bytes: Array, mind_bytes: Array, chances: Array
) -> None:
    sandbox, mind = view_as(Sandbox, sandbox_bytes), view_as(Mind, mind_bytes)
    state = sandbox.state
    for row in range(len(worlds)):
        world, first_to_lapse = view_as(CatanState, worlds[row]), NONE
        for move in range(len(steps)):
            copy_record(state, world)
            made = _make_move(sandbox, mind, steps[move])
            is_offer = made == 1 and world.phase == BUILDING and state.phase == ANSWERING
            # Most offers come to nothing, and all that do leave the same game.
            if not _settle_offer(sandbox, mind, way) and is_offer:
                if first_to_lapse != NONE:
                    copy_record(chances[row, move], chances[row, first_to_lapse])
                    continue
                first_to_lapse = move
            state.offers = state.offers_left = 0
            if way == SEARCH:
                _finish_turn(sandbox, mind, world, chances[row, move])
            else:
                _play_rounds(sandbox, mind, world, chances[row, move])


@compiled
def _make_move(sandbox: Sandbox, mind: Mind, steps: Array) -> int:
    """Gives the number of steps made: one that counted on a draw may not fit this world."""
    state, seat = sandbox.state, sandbox.state.turn
    for made in range(len(steps)):
        action = steps[made, 0]
        rules.legal(state, seat, sandbox.mask)
        if action == NO_MOVE or not sandbox.mask[action]:
            return made
        rules.step(state, mind.search.log, action, steps[made, 1])
    return len(steps)


@compiled
def _greedy_step(sandbox: Sandbox, mind: Mind) -> int:
    state = sandbox.state
    rules.legal(state, state.turn, sandbox.mask)
    action = greedy.choose(state, sandbox.mask, mind.scratch)
    rules.step(state, mind.search.log, action, NO_AMOUNT)
    return action


@compiled
def _settle_offer(sandbox: Sandbox, mind: Mind, way: int) -> bool:
    """Play until no offer is open, and say whether there was a trade."""
    state, action = sandbox.state, actions.REJECT
    while state.phase in (ANSWERING, CHOOSING):
        if way == PLAY_OUT:
            action = _greedy_step(sandbox, mind)
            continue
        rules.legal(state, state.turn, sandbox.mask)
        action = _answer(sandbox, mind) if state.phase == ANSWERING else _partner(sandbox, mind)
        rules.step(state, mind.search.log, action, NO_AMOUNT)
    return action != actions.REJECT


@compiled
def _answer(sandbox: Sandbox, mind: Mind) -> int:
    state, seat = sandbox.state, sandbox.state.turn
    if not sandbox.mask[actions.ACCEPT] or not _is_thinkable(state, state.offer, state.current):
        return actions.REJECT
    gains = _chance_after_trade(sandbox, mind, seat, seat) > _chance(state, mind, seat)
    return actions.ACCEPT if gains else actions.REJECT


@compiled
def _partner(sandbox: Sandbox, mind: Mind) -> int:
    """The best partner. A proposer stands by its own terms, and takes a counter if it gains."""
    state, seat = sandbox.state, sandbox.state.turn
    best, most = actions.REJECT, -1.0
    for partner in range(state.players):
        if sandbox.mask[actions.FIRST_PARTNER + partner]:
            chance = _chance_after_trade(sandbox, mind, partner, seat)
            if is_near_a_win(state, seat) and _can_win(sandbox.traded, mind):
                return actions.FIRST_PARTNER + partner
            if state.answers[partner] == COUNTERED and not (
                _is_thinkable(state, state.counters[partner], partner)
                and chance > _chance(state, mind, seat)
            ):
                continue
            if chance > most:
                best, most = actions.FIRST_PARTNER + partner, chance
    return best


@inlined
def _can_win(state: CatanState, mind: Mind) -> bool:
    return best_line(mind.search, state).state.phase == FINISHED


@inlined
def _is_thinkable(state: CatanState, terms: Array, author: int) -> bool:
    """Whether a seat would consider another's terms."""
    return cards_gained(terms) <= 0 and not is_near_a_win(state, author)


@compiled
def _chance_after_trade(sandbox: Sandbox, mind: Mind, partner: int, seat: int) -> float:
    """It leaves the state after the trade in `sandbox.traded`."""
    traded = sandbox.traded
    copy_record(traded, sandbox.state)
    if traded.answers[partner] == NONE:
        traded.answers[partner] = ACCEPTED
    trade_with(traded, mind.search.log, partner)
    return _chance(traded, mind, seat)


@compiled
def _chance(state: CatanState, mind: Mind, seat: int) -> float:
    appraise(state, mind.search.appraiser)
    return float(mind.search.appraiser.chances[seat])


@compiled
def _finish_turn(sandbox: Sandbox, mind: Mind, world: CatanState, chances: Array) -> None:
    """All moves are valued at one point, the end of the turn, since a search flatters a move."""
    state, seat = sandbox.state, world.turn
    is_set_up = world.phase <= FIRST_ROADS
    while not is_set_up and state.turn != OVER and state.current == world.current:
        if state.phase == DISCARDING and world.phase == DISCARDING and state.turn == seat:
            copy_record(state, best_line(mind.search, state).state)
        elif state.phase == BUILDING or (world.phase == BUILDING and state.turn == seat):
            break  # The search takes in the robber and the free roads of a card just played.
        else:
            _greedy_step(sandbox, mind)
    if state.phase in (BEFORE_ROLL, FIRST_SETTLEMENTS, FINISHED):
        appraise(state, mind.search.appraiser)
        copy_record(chances, mind.search.appraiser.chances)
    else:
        copy_record(chances, best_line(mind.search, state).chances)


@compiled
def _play_rounds(sandbox: Sandbox, mind: Mind, world: CatanState, chances: Array) -> None:
    state = sandbox.state
    has_ended_turn = world.phase > FIRST_ROADS and state.current != world.current
    turns = ROUNDS * state.players - int(has_ended_turn)
    while turns and state.turn != OVER:
        turns -= _greedy_step(sandbox, mind) == actions.END_TURN
    appraise(state, mind.search.appraiser)
    copy_record(chances, mind.search.appraiser.chances)
