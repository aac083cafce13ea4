"""Games that a seat cannot tell from its own, for search and for grades.

Rivals keep the cards that counting shows them to hold. The other cards that are out of the bank
are dealt among them at random, as are the development cards that have not been seen.
"""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import as_bytes, copy_record, size_of, view_as
from llm_envs.compiled.rng import Stream, randint, random_bits, seed_stream
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.core.state import ALL_SEEING, OVER
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan.board import CORNERS, EDGES
from llm_envs.games.catan.building import mark_building, mark_road
from llm_envs.games.catan.deal import index_numbers, shuffle
from llm_envs.games.catan.hands import card_at
from llm_envs.games.catan.pieces import (
    BANK_STOCK,
    CARD_COUNTS,
    CARD_KINDS,
    CITY,
    RESOURCES,
    VICTORY_POINT,
)
from llm_envs.games.catan.state import (
    ANSWERING,
    FINISHED,
    ONLOOKER,
    REJECTED,
    CatanState,
    Island,
    SeatView,
)
from llm_envs.games.catan.trading import rivals_of


def reconstruct(state: CatanState, view: Array, mask: Mask) -> None:
    _rebuild_bytes(as_bytes(state), view)


@compiled
def _rebuild_bytes(record: Array, view: Array) -> None:
    rebuild(view_as(CatanState, record), view)


@compiled
def rebuild(state: CatanState, view: Array) -> None:
    """Overwrite a state with one in which the view's seat is to move and has that view."""
    seen, memory = view_as(SeatView, view), as_bytes(state)
    seat = seen.seat
    for index in range(size_of(Island), size_of(CatanState)):
        memory[index] = 0
    copy_record(view_as(Island, memory), view)
    state.turn = OVER if state.phase == FINISHED else seat
    if state.phase == ANSWERING:
        state.unanswered = rivals_of(state, state.current)
    _index_pieces(state)
    copy_record(state.hands, seen.known)
    for holder in range(state.players):
        for resource in range(RESOURCES):
            unsure = seen.known[holder, resource] - seen.known_to_all[holder, resource]
            state.unsure[ONLOOKER, holder, resource] = unsure
    copy_record(state.cards[seat], seen.cards)
    copy_record(state.new_cards, seen.new_cards)
    redraw(state, seat)


@compiled
def _index_pieces(state: CatanState) -> None:
    index_numbers(state)
    for corner in range(CORNERS):
        if state.owners[corner] != NONE:
            mark_building(state, state.owners[corner], corner)
        if state.buildings[corner] == CITY:
            state.cities |= 1 << corner
    for edge in range(EDGES):
        if state.roads[edge] != NONE:
            mark_road(state, state.roads[edge], edge)


@compiled
def redraw(state: CatanState, seat: int) -> None:
    seed_stream(state.dice_rng, random_bits(state.rng))
    state.next_dice[0], state.next_steal = 0, NONE
    state.patience = state.idle_turns = 0
    if seat != ALL_SEEING:
        _redraw_hands(state, seat)
        if state.phase == ANSWERING:
            _ask_again(state, seat)
    _redraw_cards(state, seat)


@compiled
def _redraw_hands(state: CatanState, reader: int) -> None:
    """Each rival is left knowing only its own hand and what is public."""
    # For now `hands` holds what the reader is sure of, and the onlooker's row what all are.
    public = state.unsure[ONLOOKER]
    for seat in range(state.players):
        for resource in range(RESOURCES):
            public[seat, resource] = state.hands[seat, resource] - public[seat, resource]
            state.hands[seat, resource] -= state.unsure[reader, seat, resource]
            state.unsure[reader, seat, resource] = 0
    pool = state.pool
    for resource in range(RESOURCES):
        pool[resource] = BANK_STOCK - state.bank[resource]
        for seat in range(state.players):
            pool[resource] -= state.hands[seat, resource]
    for seat in range(state.players):
        for _ in range(state.hand_sizes[seat] - _total(state.hands[seat], RESOURCES)):
            resource = _draw(state.rng, pool, RESOURCES)
            state.hands[seat, resource] += 1
            state.unsure[reader, seat, resource] += 1
        for resource in range(RESOURCES):
            public[seat, resource] = state.hands[seat, resource] - public[seat, resource]
            for rival in range(ONLOOKER):
                if rival != reader:
                    unsure = 0 if rival == seat else public[seat, resource]
                    state.unsure[rival, seat, resource] = unsure


@compiled
def _ask_again(state: CatanState, reader: int) -> None:
    """Withdraw the others' sealed answers."""
    for seat in range(state.players):
        if seat != reader and seat != state.current:
            state.unanswered |= 1 << seat
            state.sealed_answers[seat] = REJECTED
            for resource in range(RESOURCES):
                state.sealed_counters[seat, resource] = 0


@compiled
def _redraw_cards(state: CatanState, reader: int) -> None:
    pool, seen = state.pool, EVERYONE if reader == ALL_SEEING else 1 << reader
    for card in range(CARD_KINDS):
        pool[card] = CARD_COUNTS[card] - state.played[card]
        for seat in range(state.players):
            if seen >> seat & 1:
                pool[card] -= state.cards[seat, card]
    for places in range(state.players):
        seat = (state.current + places) % state.players
        if not seen >> seat & 1:
            _deal_cards(state, seat, pool)
    size = 0
    for card in range(CARD_KINDS):
        for _ in range(pool[card]):
            state.deck[size] = card
            size += 1
    shuffle(state.rng, state.deck, size)


@compiled
def _deal_cards(state: CatanState, seat: int, pool: Array) -> None:
    """Deal a rival's development cards, but not so many points that it would have won."""
    hand = state.cards[seat]
    for card in range(CARD_KINDS):
        hand[card] = 0
        if seat == state.current:
            state.new_cards[card] = 0
    for dealt in range(state.card_counts[seat]):
        would_win = state.points[seat] + hand[VICTORY_POINT] + 1 >= state.target
        no_point = would_win and _total(pool, VICTORY_POINT) > 0
        card = _draw(state.rng, pool, VICTORY_POINT if no_point else CARD_KINDS)
        hand[card] += 1
        if seat == state.current and dealt < state.cards_bought:
            state.new_cards[card] += 1


@compiled
def _total(counts: Array, kinds: int) -> int:
    total = 0
    for kind in range(kinds):
        total += counts[kind]
    return total


@compiled
def _draw(stream: Stream, pool: Array, kinds: int) -> int:
    """Take a random card out of the first `kinds` piles of a pool."""
    kind = card_at(pool, randint(stream, _total(pool, kinds)))
    pool[kind] -= 1
    return kind
