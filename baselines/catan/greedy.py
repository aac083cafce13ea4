"""`greedy`: builds what it can, a city before a settlement before a road or a card.

It looks no further than the move in hand, and makes no offers, so play-outs can afford it.
"""

from typing import Annotated

from llm_envs.baselines.catan.prospects import (
    best_site_worth,
    cards_gained,
    cards_missing,
    corner_pips,
    count_production,
    hex_yield,
    is_near_a_win,
    one_road_on,
    site_worth,
    trade_towards,
)
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float32s, Int8s, Record
from llm_envs.compiled.views import NONE
from llm_envs.core.types import Mask
from llm_envs.games.catan import actions
from llm_envs.games.catan.actions import (
    FIRST_CITY,
    FIRST_OFFER,
    FIRST_ROAD,
    FIRST_ROBBER,
    FIRST_SETTLEMENT,
    PLENTY_PAIRS,
)
from llm_envs.games.catan.board import EDGE_ENDS
from llm_envs.games.catan.building import can_lay_road, city_sites, settlement_sites
from llm_envs.games.catan.pieces import BANK_STOCK, CARD, CITY, COSTS, RESOURCES, ROAD, SETTLEMENT
from llm_envs.games.catan.state import (
    ACCEPTED,
    ANSWERING,
    BEFORE_ROLL,
    BUILDING,
    BY_RESOURCE,
    CHOOSING,
    DISCARDING,
    FIRST_SETTLEMENTS,
    MOVING_ROBBER,
    CatanState,
)

_MONOPOLY_HAUL = 3  # The fewest cards for which it is played.


class Scratch(Record):
    production: Annotated[Float32s, BY_RESOURCE]
    hand: Annotated[Int8s, BY_RESOURCE]


@compiled
def choose(state: CatanState, mask: Mask, scratch: Scratch) -> int:
    """The move of the seat on turn. It reads no hidden card, so `state` may be the real one."""
    phase = state.phase
    if phase == BEFORE_ROLL:
        return before_roll(state, mask)
    if phase == BUILDING:
        return _build(state, mask, scratch)
    if phase == ANSWERING:
        welcome = mask[actions.ACCEPT] and _welcomes_offer(state, scratch)
        return actions.ACCEPT if welcome else actions.REJECT
    if phase == CHOOSING:
        return _first_to_accept(state, mask)
    if phase == DISCARDING:
        return actions.FIRST_DISCARD + _most_spare(state)
    if phase == MOVING_ROBBER:
        return _robber(state, mask)
    if phase == FIRST_SETTLEMENTS:
        return _settlement(state, mask, scratch)
    return _road(state, mask, scratch)


@inlined
def before_roll(state: CatanState, mask: Mask) -> int:
    """A knight, to free a hex. Any other card does as much after the roll, with more known."""
    blocked = hex_yield(state, state.turn, state.robber) > 0
    return actions.PLAY_KNIGHT if blocked and mask[actions.PLAY_KNIGHT] else actions.ROLL


@compiled
def _build(state: CatanState, mask: Mask, scratch: Scratch) -> int:
    seat = state.turn
    hand = state.hands[seat]
    card = _card(state, mask) if state.card_counts[seat] else NONE
    if card != NONE:
        return card
    for purchase in (CITY, SETTLEMENT, ROAD, CARD):
        if not _wants(state, purchase):
            continue
        if cards_missing(hand, purchase):
            action = trade_towards(hand, state.rates[seat], state.bank, purchase)
        elif purchase == CITY:
            action = _city(state, mask)
        elif purchase == SETTLEMENT:
            action = _settlement(state, mask, scratch)
        else:
            action = actions.BUY_CARD if purchase == CARD else _road(state, mask, scratch)
        if action != NONE:
            return action
    return actions.END_TURN


@compiled
def _wants(state: CatanState, purchase: int) -> bool:
    """Whether there is a place for a purchase. Roads wait while there is a site to settle."""
    seat = state.turn
    if purchase == CITY:
        return city_sites(state, seat) != 0
    if purchase == CARD:
        return state.deck_size > 0
    has_site = settlement_sites(state, seat) != 0
    return has_site if purchase == SETTLEMENT else not has_site and can_lay_road(state, seat)


@compiled
def _goal(state: CatanState) -> int:
    """The wanted purchase for which the fewest cards are missing, a building if possible."""
    goal, fewest = CARD, 100
    for purchase in (CITY, SETTLEMENT, ROAD):
        missing = cards_missing(state.hands[state.turn], purchase)
        if missing < fewest and _wants(state, purchase):
            goal, fewest = purchase, missing
    return goal


@compiled
def _card(state: CatanState, mask: Mask) -> int:
    if mask[actions.PLAY_KNIGHT]:
        return actions.PLAY_KNIGHT
    if mask[actions.PLAY_ROAD_BUILDING]:
        return actions.PLAY_ROAD_BUILDING
    hand, goal = state.hands[state.turn], _goal(state)
    best, most = NONE, 0
    for row in range(len(PLENTY_PAIRS)):
        if mask[actions.FIRST_PLENTY + row]:
            first, second = PLENTY_PAIRS[row, 0], PLENTY_PAIRS[row, 1]
            useful = int(hand[first] < COSTS[goal, first])
            useful += hand[second] + int(first == second) < COSTS[goal, second]
            if useful > most:
                best, most = actions.FIRST_PLENTY + row, useful
    most = _MONOPOLY_HAUL - 1
    for resource in range(RESOURCES):
        # Whatever is neither in the bank nor in this hand is in a rival's.
        haul = BANK_STOCK - state.bank[resource] - hand[resource]
        if mask[actions.FIRST_MONOPOLY + resource] and haul > most:
            best, most = actions.FIRST_MONOPOLY + resource, haul
    return best


@compiled
def _city(state: CatanState, mask: Mask) -> int:
    best, most = NONE, -1
    for action in range(FIRST_CITY, FIRST_ROAD):
        pips = corner_pips(state, action - FIRST_CITY) if mask[action] else -1
        if pips > most:
            best, most = action, pips
    return best


@compiled
def _settlement(state: CatanState, mask: Mask, scratch: Scratch) -> int:
    count_production(state, state.turn, scratch.production)
    best, most = NONE, -1.0
    for action in range(FIRST_SETTLEMENT, FIRST_CITY):
        if mask[action]:
            worth = site_worth(state, state.turn, scratch.production, action - FIRST_SETTLEMENT)
            if worth > most:
                best, most = action, worth
    return best


@compiled
def _road(state: CatanState, mask: Mask, scratch: Scratch) -> int:
    """The road that leads to the best site, each further road halving its worth."""
    seat, production = state.turn, scratch.production
    count_production(state, seat, production)
    held = state.reached[seat] | state.settled[seat]
    best, most = NONE, -1.0
    for action in range(FIRST_ROAD, FIRST_ROBBER):
        if mask[action]:
            ends = EDGE_ENDS[action - FIRST_ROAD]
            end = (1 << ends[0] | 1 << ends[1]) & ~held & ~state.occupied
            beyond = one_road_on(state, end) & ~held
            worth = max(
                best_site_worth(state, seat, production, end & ~state.crowded),
                best_site_worth(state, seat, production, beyond & ~state.crowded) / 2,
                0.1 if beyond else 0.0,
            )
            if worth > most:
                best, most = action, worth
    return best


@compiled
def _robber(state: CatanState, mask: Mask) -> int:
    """The hex that pays rivals most, counting the leader's for more, and a card of the leader's."""
    best, most = NONE, -1e9
    for action in range(FIRST_ROBBER, FIRST_OFFER):
        if mask[action]:
            tile, victim = actions.robber_target(action)
            harm = 0.0 if victim == NONE else 10.0 + state.points[victim]
            for seat in range(state.players):
                weight = -20 if seat == state.turn else state.points[seat]
                harm += weight * hex_yield(state, seat, tile)
            if harm > most:
                best, most = action, harm
    return best


@compiled
def _most_spare(state: CatanState) -> int:
    hand, goal = state.hands[state.turn], _goal(state)
    best, most = NONE, -100
    for resource in range(RESOURCES):
        if hand[resource] and hand[resource] - COSTS[goal, resource] > most:
            best, most = resource, hand[resource] - COSTS[goal, resource]
    return best


@compiled
def _welcomes_offer(state: CatanState, scratch: Scratch) -> bool:
    """Whether the open offer brings its goal nearer, costs no more cards than it pays, and is not
    from a seat about to win."""
    hand, goal = state.hands[state.turn], _goal(state)
    for resource in range(RESOURCES):
        scratch.hand[resource] = hand[resource] - state.offer[resource]
    helps = cards_missing(scratch.hand, goal) < cards_missing(hand, goal)
    return helps and cards_gained(state.offer) <= 0 and not is_near_a_win(state, state.current)


@inlined
def _first_to_accept(state: CatanState, mask: Mask) -> int:
    """It makes no offers, but may play on after another player's."""
    for partner in range(state.players):
        if mask[actions.FIRST_PARTNER + partner] and state.answers[partner] == ACCEPTED:
            return actions.FIRST_PARTNER + partner
    return actions.REJECT
