"""Where the cards come from."""

import numpy as np

from llm_envs.compiled.jit import Record, compiled, copy_bytes, inlined
from llm_envs.compiled.rng import randint, seed_stream
from llm_envs.core.types import Array
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.table import CARD_BITS, NO_CARD, all_seats, up_to

_DECK = np.arange(52, dtype=np.int8)


@compiled
def deal_hands(state: Record) -> None:
    """Each hand has its own stream, and empty seats get cards too, so no deal depends on play."""
    seed_stream(state.rng, state.seed + np.uint64(state.hand))
    copy_bytes(state.deck, _DECK, 52)
    state.deck_size, state.board_size, state.muck = 52, 0, 0
    scripted = state.scripted and state.hand == 1
    if scripted:
        _set_aside_scripted(state)
    else:
        state.upcoming_size = 0
    for seat in all_seats(state):
        for index in up_to(state.hand_size, 5):
            if not scripted or state.holes[seat, index] == NO_CARD:
                state.holes[seat, index] = _random_card(state)
        _sort(state.holes[seat], state.hand_size)
        state.drew[seat] = 0


@compiled
def redraw_hand(state: Record, seat: int) -> None:
    """For a simulation: swap the seat's cards for random ones that are not yet dealt."""
    for index in up_to(state.hand_size, 5):
        state.deck[state.deck_size + index] = state.holes[seat, index]
    state.deck_size += state.hand_size
    for index in up_to(state.hand_size, 5):
        state.holes[seat, index] = _random_card(state)
    _sort(state.holes[seat], state.hand_size)


@compiled
def deal_board(state: Record, count: int) -> None:
    for _ in range(count):
        state.board[state.board_size] = _next_card(state)
        state.board_size += 1


@compiled
def exchange(state: Record, seat: int, chosen: int) -> int:
    """Replace the chosen cards, and return how many they were."""
    count = 0
    for index in up_to(state.hand_size, 5):
        if chosen >> index & 1:
            state.discards[seat, count] = state.holes[seat, index]
            state.holes[seat, index] = _next_card(state)
            count += 1
    _sort(state.holes[seat], state.hand_size)
    # Only now, so that a reshuffle cannot give the seat its own discards back.
    state.muck |= as_set(state.discards[seat], count)
    state.drew[seat] = count + 1
    return count


@inlined
def as_set(cards: Array, count: int) -> int:
    bits = 0
    for index in range(5):  # Of fixed length, lest it be vectorised, which is slower for so few.
        if index == count:
            break
        bits |= BITS[cards[index]]
    return bits


@inlined
def packed(cards: Array, first: int, end: int) -> int:
    """Up to five cards as one number of an event."""
    number = 0
    for index in up_to(end - first, 5):
        number = number << CARD_BITS | cards[first + index] + 1
    return number


@compiled
def _next_card(state: Record) -> int:
    if state.upcoming_dealt < state.upcoming_size:
        state.upcoming_dealt += 1
        card = state.upcoming[state.upcoming_dealt - 1]
        if card != NO_CARD:
            return int(card)
    return _random_card(state)


@inlined
def _random_card(state: Record) -> int:
    if state.deck_size == 0:
        _fill_deck(state, state.muck)
        state.muck = 0
    index = randint(state.rng, state.deck_size)
    card = state.deck[index]
    state.deck_size -= 1
    state.deck[index] = state.deck[state.deck_size]
    return int(card)


@compiled
def _set_aside_scripted(state: Record) -> None:
    taken = 0
    for seat in all_seats(state):
        for card in state.holes[seat][: state.hand_size]:
            taken |= BITS[card] if card != NO_CARD else 0
    for card in state.upcoming[: state.upcoming_size]:
        taken |= BITS[card] if card != NO_CARD else 0
    _fill_deck(state, ~taken)


@compiled
def _fill_deck(state: Record, cards: int) -> None:
    state.deck_size = 0
    for card in range(52):
        if cards & BITS[card]:
            state.deck[state.deck_size] = card
            state.deck_size += 1


@inlined
def _sort(cards: Array, count: int) -> None:
    """Highest first. So few cards sort fastest without a branch."""
    for done in up_to(count - 1, 4):
        for index in up_to(count - 1 - done, 4):
            one, other = cards[index], cards[index + 1]
            cards[index], cards[index + 1] = max(one, other), min(one, other)
