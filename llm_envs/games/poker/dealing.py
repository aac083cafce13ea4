"""The deck, and the cards dealt from it."""

import numpy as np

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Int8s, copy_record
from llm_envs.compiled.rng import randint, seed_stream
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.events import CARD_BITS
from llm_envs.games.poker.table import (
    MAX_CARDS,
    NO_CARD,
    NOT_DRAWN,
    Table,
    all_seats,
    short_range,
)

_FULL_DECK = np.arange(52, dtype=np.int8)


@compiled
def deal_hole_cards(state: Table) -> None:
    """Deal a hand from its own random stream, to empty seats too, so no deal depends on play."""
    seed_stream(state.rng, state.session_seed[0] + np.uint64(state.hand))
    state.board_size = state.muck = 0
    scripted = state.scripted and state.hand == 1
    if scripted:
        fill_deck(state, ~_scripted_cards(state))
    else:
        copy_record(state.deck, _FULL_DECK)
        state.deck_size, state.upcoming_size = 52, 0
    for seat in all_seats(state):
        for index in short_range(state.hand_size, MAX_CARDS):
            if not scripted or state.hole_cards[seat, index] == NO_CARD:
                state.hole_cards[seat, index] = random_card(state)
        sort_hand(state, seat)
        state.drew[seat] = NOT_DRAWN


@compiled
def deal_board(state: Table, count: int) -> None:
    for _ in range(count):
        state.board[state.board_size] = _next_card(state)
        state.board_size += 1


@compiled
def exchange(state: Table, seat: int, chosen: int) -> None:
    """Replace the seat's cards whose bits are set in `chosen`."""
    count = 0
    for index in short_range(state.hand_size, MAX_CARDS):
        if chosen >> index & 1:
            state.discards[seat, count] = state.hole_cards[seat, index]
            state.hole_cards[seat, index] = _next_card(state)
            count += 1
    sort_hand(state, seat)
    # Only now, so that a reshuffle cannot give the seat its own discards back.
    state.muck |= as_set(state.discards[seat], count)
    state.drew[seat] = count


@compiled
def fill_deck(state: Table, cards: int) -> None:
    """Make the deck hold just this set of cards."""
    state.deck_size = 0
    for card in range(52):
        if cards & BITS[card]:
            state.deck[state.deck_size] = card
            state.deck_size += 1


@compiled
def deck_as_set(state: Table) -> int:
    cards = 0
    for index in range(state.deck_size):
        cards |= BITS[state.deck[index]]
    return cards


@inlined
def random_card(state: Table) -> int:
    """Take a card out of the deck. The muck replaces a deck that has run out."""
    if state.deck_size == 0:
        fill_deck(state, state.muck)
        state.muck = 0
    index = randint(state.rng, state.deck_size)
    card: int = state.deck[index]
    state.deck_size -= 1
    state.deck[index] = state.deck[state.deck_size]
    return card


@inlined
def sort_hand(state: Table, seat: int) -> None:
    """Put the seat's highest card first, by a bubble sort."""
    cards = state.hole_cards[seat]
    for done in short_range(state.hand_size - 1, MAX_CARDS - 1):
        for index in short_range(state.hand_size - 1 - done, MAX_CARDS - 1):
            one, other = cards[index], cards[index + 1]
            cards[index], cards[index + 1] = max(one, other), min(one, other)


@inlined
def as_set(cards: Int8s, count: int) -> int:
    """The first `count` cards as the evaluator's set of bits."""
    bits = 0
    for index in short_range(count, MAX_CARDS):
        bits |= BITS[cards[index]]
    return bits


@inlined
def packed(cards: Int8s, first: int, end: int) -> int:
    """`cards[first:end]` as one number, for an event."""
    number = 0
    for index in short_range(end - first, MAX_CARDS):
        number = (number << CARD_BITS) | (cards[first + index] + 1)
    return number


@compiled
def _next_card(state: Table) -> int:
    """The next card of the script, or else a random one."""
    if state.upcoming_dealt < state.upcoming_size:
        card: int = state.upcoming[state.upcoming_dealt]
        state.upcoming_dealt += 1
        if card != NO_CARD:
            return card
    return random_card(state)


@compiled
def _scripted_cards(state: Table) -> int:
    cards = 0
    for seat in all_seats(state):
        for index in short_range(state.hand_size, MAX_CARDS):
            if state.hole_cards[seat, index] != NO_CARD:
                cards |= BITS[state.hole_cards[seat, index]]
    for index in range(state.upcoming_size):
        if state.upcoming[index] != NO_CARD:
            cards |= BITS[state.upcoming[index]]
    return cards
