"""Why an action is not legal, in words from which a player can mend its reply."""

from llm_envs.compiled.views import NONE
from llm_envs.core.types import Mask
from llm_envs.games.catan import actions, pieces, state
from llm_envs.games.catan.names import NAMES, bundle
from llm_envs.games.catan.pieces import CARD_NAMES, COSTS, RESOURCE_NAMES
from llm_envs.games.catan.questions import Sites
from llm_envs.games.catan.state import SeatView

WHAT_IS_DUE = {
    state.FIRST_SETTLEMENTS: "you must place a settlement",
    state.FIRST_ROADS: "you must place a road from your new settlement",
    state.BEFORE_ROLL: "you must roll first, or play a development card",
    state.DISCARDING: "you must discard",
    state.MOVING_ROBBER: "you must move the robber",
    state.BUILDING: "you have rolled, and may now trade, buy or end your turn",
    state.FREE_ROADS: "you must place a free road",
    state.ANSWERING: "you must answer the offer",
    state.CHOOSING: "you must choose a partner, or reject",
}


def why_not(action: int, view: SeatView, mask: Mask) -> str:
    phase, reason = view.phase, None
    if actions.FIRST_ROBBER <= action < actions.FIRST_OFFER and phase == state.MOVING_ROBBER:
        reason = _robber(action, mask)
    elif actions.FIRST_DISCARD <= action < actions.FIRST_PARTNER and phase == state.DISCARDING:
        reason = f"you have too little {RESOURCE_NAMES[action - actions.FIRST_DISCARD]}"
    elif actions.FIRST_PARTNER <= action < actions.FIRST_BANK and phase == state.CHOOSING:
        reason = "that player has named no terms that you can meet"
    elif action == actions.ACCEPT and phase == state.ANSWERING:
        reason = "you do not have the cards"
    elif actions.FIRST_SETTLEMENT <= action < actions.FIRST_CITY and phase in (
        state.FIRST_SETTLEMENTS,
        state.BUILDING,
    ):
        reason = _settlement(action - actions.FIRST_SETTLEMENT, view)
    elif actions.FIRST_ROAD <= action < actions.FIRST_ROBBER and phase in (
        state.FREE_ROADS,
        state.BUILDING,
    ):
        reason = _road(action - actions.FIRST_ROAD, view)
    elif phase in (state.BEFORE_ROLL, state.BUILDING):
        reason = (
            _card(action, view) or (phase == state.BUILDING and _purchase(action, view)) or None
        )
    return reason or WHAT_IS_DUE[phase]


def _robber(action: int, mask: Mask) -> str:
    first = action - (action - actions.FIRST_ROBBER) % actions.ROBBER_CHOICES
    legal = [NAMES[each] for each in range(first, first + actions.ROBBER_CHOICES) if mask[each]]
    return f"on that hex you may play {' or '.join(legal)}" if legal else "the robber must move"


def _settlement(corner: int, view: SeatView) -> str | None:
    sites = Sites(view)
    if not sites.is_open(corner):
        return "there is a building on that corner or next to it"
    if not view.settlements_left[view.seat]:
        return "you have no settlement left"
    if not sites.is_reached(corner):
        return "none of your roads reaches that corner"
    return _shortfall(pieces.SETTLEMENT, view)


def _road(edge: int, view: SeatView) -> str:
    if view.roads[edge] != NONE:
        return "there is a road there already"
    if not view.roads_left[view.seat]:
        return "you have no road left"
    shortfall = view.phase == state.BUILDING and _shortfall(pieces.ROAD, view)
    return shortfall or "it must join your road or building, and not through a rival's building"


def _purchase(action: int, view: SeatView) -> str | None:
    if action == actions.BUY_CARD:
        return _shortfall(pieces.CARD, view) if view.deck_size else "the deck is empty"
    if actions.FIRST_CITY <= action < actions.FIRST_ROAD:
        corner = action - actions.FIRST_CITY
        if (view.owners[corner], view.buildings[corner]) != (view.seat, pieces.SETTLEMENT):
            return "you have no settlement there"
        return _shortfall(pieces.CITY, view) or "you have no city left"
    if actions.FIRST_BANK <= action < actions.FIRST_SETTLEMENT:
        given, taken = actions.BANK_PAIRS[action - actions.FIRST_BANK]
        if not view.bank[taken]:
            return f"the bank has no {RESOURCE_NAMES[taken]}"
        rate = view.rates[view.seat, given]
        return f"the bank asks {rate} {RESOURCE_NAMES[given]}, and you have {view.hand[given]}"
    return None


def _card(action: int, view: SeatView) -> str | None:
    if actions.FIRST_PLENTY <= action < actions.FIRST_DISCARD:
        card = pieces.YEAR_OF_PLENTY if action < actions.FIRST_MONOPOLY else pieces.MONOPOLY
    elif action in (actions.PLAY_KNIGHT, actions.PLAY_ROAD_BUILDING):
        card = pieces.KNIGHT if action == actions.PLAY_KNIGHT else pieces.ROAD_BUILDING
    else:
        return None
    if not view.cards[card]:
        return f"you have no {CARD_NAMES[card]} card"
    if view.card_played:
        return "you have played a development card this turn"
    if view.cards[card] == view.new_cards[card]:
        return "you bought that card this turn"
    return "the bank lacks those"  # Only a year of plenty can fail for another reason.


def _shortfall(purchase: int, view: SeatView) -> str | None:
    lacking = bundle((COSTS[purchase] - view.hand).tolist(), " and ")
    return f"you lack {lacking}" if lacking else None
