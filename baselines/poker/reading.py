"""Reading the numeric view in compiled code. Amounts stay on the view's scale."""

from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.observe import LIVE, SEAT_SIZE, SEATS, STREET
from llm_envs.games.poker.table import STREETS


@compiled
def cards_at(view: Array, start: int) -> int:
    cards = 0
    for card in range(52):
        cards |= BITS[card] * (view[start + card] > 0)
    return cards


@compiled
def street_of(view: Array) -> int:
    street = 0
    for index in range(1, STREETS):
        street += index * (view[STREET + index] > 0)
    return street


@compiled
def seats_of(view: Array) -> int:
    return (len(view) - SEATS) // SEAT_SIZE


@compiled
def of_seat(view: Array, place: int, feature: int) -> float:
    """One feature of the seat that is `place` to the observer's left."""
    return float(view[SEATS + place * SEAT_SIZE + feature])


@compiled
def sum_over_rivals(view: Array, feature: int) -> float:
    total = 0.0
    for place in range(1, seats_of(view)):
        total += of_seat(view, place, feature)
    return total


@compiled
def live_rivals(view: Array) -> int:
    return int(sum_over_rivals(view, LIVE))
