"""What a seat is asked: its legal moves, each placement with what it would yield."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from llm_envs.compiled.views import NONE
from llm_envs.core.events import agent_name
from llm_envs.core.types import Mask
from llm_envs.games.catan import actions, state
from llm_envs.games.catan.board import (
    CORNER_EDGES,
    CORNER_HARBOURS,
    CORNER_HEXES,
    CORNER_NEIGHBOURS,
    EDGE_ENDS,
    HEX_CORNERS,
    HEX_NAMES,
    HEXES,
    PIPS,
)
from llm_envs.games.catan.names import (
    NAMES,
    bundle,
    exchange,
    given,
    harbour_name,
    hex_yield,
    robber_name,
)
from llm_envs.games.catan.narration import counted
from llm_envs.games.catan.pieces import CARD, CITY, COSTS, RESOURCE_NAMES, ROAD, SETTLEMENT
from llm_envs.games.catan.state import SeatView

_ENDS, _RINGS = EDGE_ENDS.tolist(), HEX_CORNERS.tolist()
_EDGES, _HEXES, _NEIGHBOURS = (
    [[each for each in row if each != NONE] for row in table.tolist()]
    for table in (CORNER_EDGES, CORNER_HEXES, CORNER_NEIGHBOURS)
)
_OFFER = "offer <what you give> for <what you get>, each as <n> <resource> ..."
_PURCHASES = {ROAD: "Road", SETTLEMENT: "Settlement", CITY: "City", CARD: "Card"}
PRICES = " ".join(
    f"{name}: {bundle(COSTS[each].tolist(), ', ')}." for each, name in _PURCHASES.items()
)
"""For a person, who does not read the rules at every turn as a model does."""


@lru_cache(maxsize=256)
def _corner_yields(resources: bytes, numbers: bytes, harbours: bytes) -> list[tuple[int, str]]:
    """For each corner of a board, how many of the 36 throws pay it, and its yield in words."""
    yields = []
    for tiles, harbour in zip(_HEXES, CORNER_HARBOURS.tolist(), strict=True):
        words = [hex_yield(resources[tile], numbers[tile]) for tile in tiles]
        if harbour != NONE:
            words.append(f"harbour {harbour_name(harbours[harbour])}")
        yields.append((sum(int(PIPS[numbers[tile]]) for tile in tiles), ", ".join(words)))
    return yields


class Sites:
    """The board of one view, for saying what a placement would bring."""

    def __init__(self, view: SeatView) -> None:
        self._view, self._seat = view, view.seat
        self._owners, self._roads = view.owners.tolist(), view.roads.tolist()
        board = (view.resources, view.numbers, view.harbours)
        self._yields = _corner_yields(*(part.tobytes() for part in board))

    def note(self, action: int) -> str:
        """What a placement yields, leads to or blocks. It is empty for any other action."""
        if actions.FIRST_SETTLEMENT <= action < actions.FIRST_CITY:
            return self.yield_of(action - actions.FIRST_SETTLEMENT)
        if actions.FIRST_CITY <= action < actions.FIRST_ROAD:
            return self.yield_of(action - actions.FIRST_CITY)
        if actions.FIRST_ROAD <= action < actions.FIRST_ROBBER:
            return self._road_note(action - actions.FIRST_ROAD)
        if actions.FIRST_ROBBER <= action < actions.FIRST_OFFER:
            return self.robber_note((action - actions.FIRST_ROBBER) // actions.ROBBER_CHOICES)
        return ""

    def yield_of(self, corner: int) -> str:
        return self._yields[corner][1]

    def is_open(self, corner: int) -> bool:
        """Whether the distance rule allows a settlement there."""
        owners = self._owners
        return owners[corner] == NONE and all(owners[each] == NONE for each in _NEIGHBOURS[corner])

    def is_reached(self, corner: int) -> bool:
        return self._seat in [self._owners[corner], *(self._roads[edge] for edge in _EDGES[corner])]

    def open_on_own_roads(self) -> list[int]:
        own = (ends for ends, seat in zip(_ENDS, self._roads, strict=True) if seat == self._seat)
        return sorted(filter(self.is_open, {corner for ends in own for corner in ends}))

    def robber_note(self, tile: int) -> str:
        view = self._view
        blocks = ", blocks you" if self._seat in [self._owners[at] for at in _RINGS[tile]] else ""
        return hex_yield(int(view.resources[tile]), int(view.numbers[tile])) + blocks

    def _road_note(self, edge: int) -> str:
        """The open corner at the road's far end, or else the best that one more road reaches."""
        for end in _ENDS[edge]:
            if self.is_reached(end) or self._owners[end] != NONE:
                continue
            if self.is_open(end):
                return f"reaches {end}: {self.yield_of(end)}"
            beyond = [
                corner
                for corner, onward in zip(_NEIGHBOURS[end], _EDGES[end], strict=True)
                if onward != edge and self._roads[onward] == NONE and self.is_open(corner)
            ]
            if beyond:
                best = max(beyond, key=self._yields.__getitem__)
                return f"towards {best}: {self.yield_of(best)}"
        return ""


def task(view: SeatView) -> str:
    """What a seat has to decide, without its moves. An ordinary turn needs no words."""
    match view.phase:
        case state.ANSWERING:
            terms, who = view.offer.tolist(), agent_name(view.current)
            cannot = ", which you cannot pay" if (view.hand < view.offer).any() else ""
            return f"{who} offers you {bundle(given(terms))} for your {bundle(terms)}{cannot}."
        case state.CHOOSING:
            return "Choose a partner, or nobody."
        case state.DISCARDING:
            return f"You must give up {counted(int(view.to_discard[view.seat]), 'card')}."
        case state.MOVING_ROBBER:
            return "Choose the robber's hex, and whom to rob."
        case state.FIRST_SETTLEMENTS:
            return "Choose a corner to settle."
        case state.FIRST_ROADS:
            return "Choose a road from your new settlement."
        case state.FREE_ROADS:
            return f"You have {counted(view.free_roads, 'free road')} to place."
    return ""


def question(view: SeatView, mask: Mask) -> str:
    legal, request = mask.nonzero()[0].tolist(), task(view) or "Your move."
    match view.phase:
        case state.ANSWERING:
            return f"{request}\n{_listed('Your answer.', _answers(mask))}"
        case state.CHOOSING:
            return _listed(request, _partners(view, legal))
        case state.DISCARDING:
            return f"{request} Name them all: discard <n> <resource> ..."
        case state.MOVING_ROBBER:
            return _listed(request, _robberies(view, legal))
        case state.FIRST_SETTLEMENTS:
            request += " You may add its road as a second step."
    sites = Sites(view)
    asked = _listed(request, _turn_moves(view, mask, legal, sites))
    if (
        view.phase == state.BUILDING
        and not mask[actions.FIRST_SETTLEMENT : actions.FIRST_CITY].any()
    ):
        corners = [f"{corner} ({sites.yield_of(corner)})" for corner in sites.open_on_own_roads()]
        if corners and view.settlements_left[view.seat]:
            return f"Corners that you could settle, with the cards: {', '.join(corners)}.\n{asked}"
    return asked


def _listed(request: str, moves: Iterable[str]) -> str:
    return "\n- ".join(["Your options:", *moves]) + f"\n{request}"


def _turn_moves(view: SeatView, mask: Mask, legal: list[int], sites: Sites) -> Iterator[str]:
    for action in legal:
        if actions.FIRST_SETTLEMENT <= action < actions.FIRST_ROBBER:
            note = sites.note(action)
            yield f"{NAMES[action]} ({note})" if note else NAMES[action]
        elif action < actions.FIRST_PLENTY and action != actions.END_TURN:
            yield NAMES[action]
    if mask[actions.FIRST_PLENTY : actions.FIRST_MONOPOLY].any():
        yield "year of plenty <resource> <resource>"
    if mask[actions.FIRST_MONOPOLY]:
        yield "monopoly <resource>"
    trades = mask[actions.FIRST_BANK : actions.FIRST_SETTLEMENT].nonzero()[0]
    for resource in dict.fromkeys(actions.BANK_PAIRS[trades, 0].tolist()):
        yield f"bank {view.rates[view.seat, resource]} {RESOURCE_NAMES[resource]} for 1 <resource>"
    if legal and legal[-1] >= actions.FIRST_OFFER:
        yield f"{_OFFER} ({view.offers_left} left)"
    if mask[actions.END_TURN]:
        yield NAMES[actions.END_TURN]


def _robberies(view: SeatView, legal: list[int]) -> Iterator[str]:
    sites, victims = Sites(view), dict[int, list[int]]()
    for action in legal:
        tile, choice = divmod(action - actions.FIRST_ROBBER, actions.ROBBER_CHOICES)
        victims.setdefault(tile, []).append(choice + NONE)
    for tile in filter(victims.__contains__, range(HEXES)):
        first, *others = victims[tile]
        choices = " or ".join([robber_name(HEX_NAMES[tile], first), *map(str, others)])
        yield f"{choices} ({sites.robber_note(tile)})"


def _answers(mask: Mask) -> list[str]:
    moves = [NAMES[action] for action in (actions.ACCEPT, actions.REJECT) if mask[action]]
    if mask[actions.FIRST_OFFER :].any():
        moves.append(f"{_OFFER} (a counter)")
    return moves


def partner_terms(view: SeatView, seat: int) -> list[int]:
    """The terms on which the proposer may trade with a seat."""
    has_countered = view.answers[seat] == state.COUNTERED
    return given(view.counters[seat].tolist()) if has_countered else list(view.offer.tolist())


def partner_note(view: SeatView, seat: int) -> str:
    return f"you give {exchange(partner_terms(view, seat))}"


def _partners(view: SeatView, legal: list[int]) -> Iterator[str]:
    for action in legal:
        if action != actions.REJECT:
            yield f"{NAMES[action]} ({partner_note(view, action - actions.FIRST_PARTNER)})"
    yield NAMES[actions.REJECT]
