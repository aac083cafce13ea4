"""Catan's numeric view: the public fields, then the seat's cards and what it knows of others'."""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import copy_record, flat, view_as
from llm_envs.core.types import Array
from llm_envs.games.catan.pieces import CARD_KINDS, MAX_PLAYERS, RESOURCES
from llm_envs.games.catan.state import ONLOOKER, CatanState, Island, SeatView


@compiled
def observe(state: CatanState, seat: int, view: Array) -> None:
    copy_record(view_as(Island, view), state)
    seen = view_as(SeatView, view)
    seen.seat = seat
    copy_record(seen.hand, state.hands[seat])
    copy_record(seen.cards, state.cards[seat])
    for card in range(CARD_KINDS):
        seen.new_cards[card] = state.new_cards[card] if seat == state.current else 0
    _subtract(flat(seen.known), flat(state.hands), flat(state.unsure[seat]))
    _subtract(flat(seen.known_to_all), flat(state.hands), flat(state.unsure[ONLOOKER]))


@compiled
def _subtract(known: Array, hands: Array, unsure: Array) -> None:
    for index in range(MAX_PLAYERS * RESOURCES):
        known[index] = hands[index] - unsure[index]


def named(view: Array) -> SeatView:
    """A numeric view's fields by name, as in `named(view).hand`."""
    return view_as(SeatView, view)
