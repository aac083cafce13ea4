"""A seat's legal actions. They depend on its own cards and on public facts, and nothing else."""

from itertools import product

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import copy_record
from llm_envs.compiled.seats import lowest_seat as lowest_bit
from llm_envs.compiled.views import NONE
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan import actions
from llm_envs.games.catan.actions import MENU, OFFER_TERMS, PLENTY_PAIRS
from llm_envs.games.catan.board import (
    ALL_CORNERS,
    CORNER_DEGREES,
    CORNER_EDGES,
    HEX_CORNER_SETS,
    HEXES,
)
from llm_envs.games.catan.building import city_sites, road_starts, settlement_sites
from llm_envs.games.catan.cards import can_play
from llm_envs.games.catan.hands import can_afford, can_meet
from llm_envs.games.catan.pieces import (
    CARD,
    CITY,
    KNIGHT,
    MONOPOLY,
    RESOURCES,
    ROAD,
    ROAD_BUILDING,
    SETTLEMENT,
    YEAR_OF_PLENTY,
)
from llm_envs.games.catan.state import (
    ACCEPTED,
    ANSWERING,
    BEFORE_ROLL,
    BUILDING,
    CHOOSING,
    COUNTERED,
    DISCARDING,
    FIRST_ROADS,
    FIRST_SETTLEMENTS,
    FREE_ROADS,
    MOVING_ROBBER,
    REFUSALS_KEPT,
    CatanState,
)

_MOST_A_SIDE = 2
_HANDS = np.array(list(product(range(_MOST_A_SIDE + 1), repeat=RESOURCES)))
_AFFORDABLE_OFFERS = (_HANDS[:, None] + OFFER_TERMS >= 0).all(axis=2).astype(np.int8)
"""The menu's mask for each hand. Cards past the second of a resource make no difference."""

_BASE = 2 * _MOST_A_SIDE + 1
_MENU_ROWS = np.full(_BASE**RESOURCES, NONE, np.int16)
_MENU_ROWS[np.ravel_multi_index(OFFER_TERMS.T + _MOST_A_SIDE, [_BASE] * RESOURCES)] = range(MENU)


@compiled
def menu_action(terms: Array) -> int:
    """The action that offers these terms, or NONE if the menu lacks them."""
    index = 0
    for resource in range(RESOURCES):
        if abs(terms[resource]) > _MOST_A_SIDE:
            return NONE
        index = index * _BASE + terms[resource] + _MOST_A_SIDE
    return NONE if _MENU_ROWS[index] == NONE else int(actions.FIRST_OFFER + _MENU_ROWS[index])


@compiled
def legal(state: CatanState, seat: int, mask: Mask) -> None:
    for action in range(actions.ACTIONS):
        mask[action] = 0
    phase = state.phase
    if phase == ANSWERING:
        if state.unanswered >> seat & 1:
            _allow_answers(state, seat, mask)
    elif seat != state.turn:
        return
    elif phase == BUILDING:
        mask[actions.END_TURN] = 1
        _allow_purchases(state, seat, mask)
        _allow_bank_trades(state, seat, mask)
        _allow_cards(state, mask)
        if state.offers_left:
            _allow_offers(state, seat, mask)
            _forbid_refused_offers(state, mask)
    elif phase == BEFORE_ROLL:
        mask[actions.ROLL] = 1
        _allow_cards(state, mask)
    elif phase == CHOOSING:
        _allow_partners(state, seat, mask)
    elif phase == MOVING_ROBBER:
        _allow_robber(state, seat, mask)
    elif phase == DISCARDING:
        for resource in range(RESOURCES):
            mask[actions.FIRST_DISCARD + resource] = state.hands[seat, resource] > 0
    elif phase == FREE_ROADS:
        _allow_roads(state, road_starts(state, seat), mask)
    elif phase == FIRST_SETTLEMENTS:
        _allow_corners(ALL_CORNERS & ~state.crowded, actions.FIRST_SETTLEMENT, mask)
    elif phase == FIRST_ROADS:
        _allow_roads(state, 1 << state.last_settlement, mask)


@inlined
def _allow_corners(corners: int, first_action: int, mask: Mask) -> None:
    while corners:
        mask[first_action + lowest_bit(corners)] = 1
        corners &= corners - 1


@compiled
def _allow_roads(state: CatanState, starts: int, mask: Mask) -> None:
    while starts:
        corner = lowest_bit(starts)
        starts &= starts - 1
        for way in range(CORNER_DEGREES[corner]):
            edge = CORNER_EDGES[corner, way]
            mask[actions.FIRST_ROAD + edge] = state.roads[edge] == NONE


@inlined
def _allow_purchases(state: CatanState, seat: int, mask: Mask) -> None:
    if can_afford(state, seat, ROAD):
        _allow_roads(state, road_starts(state, seat), mask)
        if can_afford(state, seat, SETTLEMENT):
            _allow_corners(settlement_sites(state, seat), actions.FIRST_SETTLEMENT, mask)
    if can_afford(state, seat, CITY):
        _allow_corners(city_sites(state, seat), actions.FIRST_CITY, mask)
    mask[actions.BUY_CARD] = can_afford(state, seat, CARD) & (state.deck_size > 0)


@inlined
def _allow_bank_trades(state: CatanState, seat: int, mask: Mask) -> None:
    for given in range(RESOURCES):
        enough = state.hands[seat, given] >= state.rates[seat, given]
        for taken in range(RESOURCES):
            if taken != given:
                mask[actions.bank_action(given, taken)] = enough & (state.bank[taken] > 0)


@compiled
def _allow_cards(state: CatanState, mask: Mask) -> None:
    mask[actions.PLAY_KNIGHT] = can_play(state, KNIGHT)
    mask[actions.PLAY_ROAD_BUILDING] = can_play(state, ROAD_BUILDING)
    if can_play(state, MONOPOLY):
        for resource in range(RESOURCES):
            mask[actions.FIRST_MONOPOLY + resource] = 1
    if can_play(state, YEAR_OF_PLENTY):
        for row in range(len(PLENTY_PAIRS)):
            first, second = PLENTY_PAIRS[row, 0], PLENTY_PAIRS[row, 1]
            fewest = min(state.bank[first], state.bank[second])
            mask[actions.FIRST_PLENTY + row] = fewest >= (2 if first == second else 1)


@compiled
def _allow_robber(state: CatanState, thief: int, mask: Mask) -> None:
    """Any other hex. A rival with a building there and a card in hand must be robbed."""
    for tile in range(HEXES):
        moves, robs = tile != state.robber, False
        for victim in range(state.players):
            exposed = (state.settled[victim] & HEX_CORNER_SETS[tile] != 0) & (victim != thief)
            exposed &= state.hand_sizes[victim] > 0
            mask[actions.robber_action(tile, victim)] = moves & exposed
            robs |= exposed
        mask[actions.robber_action(tile, NONE)] = moves & (not robs)


@inlined
def _allow_offers(state: CatanState, seat: int, mask: Mask) -> None:
    row = 0
    for resource in range(RESOURCES):
        row = row * (_MOST_A_SIDE + 1) + min(state.hands[seat, resource], _MOST_A_SIDE)
    copy_record(mask[actions.FIRST_OFFER :], _AFFORDABLE_OFFERS[row])


@inlined
def _forbid_refused_offers(state: CatanState, mask: Mask) -> None:
    for row in range(min(state.refusals, REFUSALS_KEPT)):
        action = menu_action(state.refused[row])
        if action != NONE:
            mask[action] = 0


@inlined
def _allow_answers(state: CatanState, seat: int, mask: Mask) -> None:
    """A seat that cannot pay can only reject."""
    mask[actions.REJECT] = 1
    if can_meet(state, seat, state.offer):
        mask[actions.ACCEPT] = 1
        _allow_offers(state, seat, mask)


@inlined
def _allow_partners(state: CatanState, seat: int, mask: Mask) -> None:
    mask[actions.REJECT] = 1
    for partner in range(state.players):
        answer = state.answers[partner]
        payable = (answer == COUNTERED) & can_meet(state, seat, state.counters[partner])
        mask[actions.FIRST_PARTNER + partner] = (answer == ACCEPTED) | payable
