"""Tables that a seat cannot tell from the real one, for search and grades."""

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s, copy_record
from llm_envs.compiled.rng import random_bits
from llm_envs.compiled.seats import count_seats
from llm_envs.core.state import ALL_SEEING
from llm_envs.games.poker.dealing import (
    as_set,
    deck_as_set,
    exchange,
    fill_deck,
    random_card,
    sort_hand,
)
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.rebuilding import reconstruct as reconstruct
from llm_envs.games.poker.table import MAX_CARDS, MAX_PLAYERS, NO_CARD, NOT_DRAWN, Table, all_seats

_ALL_CARDS = -1


@compiled
def redraw(state: Table, seat: int) -> None:
    state.session_seed[0] = random_bits(state.rng)
    deck = deck_as_set(state)
    for index in range(len(state.upcoming)):
        if state.upcoming_dealt <= index < state.upcoming_size and state.upcoming[index] != NO_CARD:
            deck |= BITS[state.upcoming[index]]
        state.upcoming[index] = 0
    state.scripted, state.upcoming_size, state.upcoming_dealt = False, 0, 0
    if seat == ALL_SEEING:
        fill_deck(state, deck)
        return

    # Deal the hand again, and then rename the cards so that those which the seat saw are right.
    # That also holds after a reshuffle, when one card may have been in two hands.
    hands = np.empty((MAX_PLAYERS, MAX_CARDS), np.int8)
    discards = np.empty((MAX_PLAYERS, MAX_CARDS), np.int8)
    copy_record(hands, state.hole_cards)
    copy_record(discards, state.discards)
    _deal_again(state)
    _rename_cards(state, seat, hands, discards)


@compiled
def _deal_again(state: Table) -> None:
    """Deal from all but the board, with the same folds and the same numbers of cards drawn."""
    fill_deck(state, ~as_set(state.board, state.board_size))
    state.muck = 0
    for seat in all_seats(state):
        for index in range(state.hand_size):
            state.hole_cards[seat, index] = random_card(state)
            state.discards[seat, index] = 0
        has_folded = state.starting_stacks[seat] > 0 and not state.live >> seat & 1
        if has_folded and state.drew[seat] == NOT_DRAWN:
            state.muck |= as_set(state.hole_cards[seat], state.hand_size)
    for place in all_seats(state):
        seat = (state.button + 1 + place) % state.players
        if state.drew[seat] > 0:
            exchange(state, seat, (1 << state.drew[seat]) - 1)


@compiled
def _rename_cards(state: Table, seat: int, hands: Int8s, discards: Int8s) -> None:
    """Give the cards that the seat has seen their true names, and the others random ones."""
    names = np.empty(52, np.int8)
    for card in range(52):
        names[card] = NO_CARD
    seen = state.live if state.turn < 0 and count_seats(state.live) > 1 else 0
    if state.starting_stacks[seat]:
        seen |= 1 << seat
    unused = _name(names, state.board, state.board, state.board_size, _ALL_CARDS)
    unused = _name(names, state.discards[seat], discards[seat], state.drew[seat], unused)
    for other in all_seats(state):
        if seen >> other & 1:
            unused = _name(names, state.hole_cards[other], hands[other], state.hand_size, unused)

    deck, muck = deck_as_set(state), state.muck
    fill_deck(state, unused)
    renamed_deck = state.muck = 0
    for card in range(52):
        if names[card] == NO_CARD:
            names[card] = random_card(state)
        if deck & BITS[card]:
            renamed_deck |= BITS[names[card]]
        if muck & BITS[card]:
            state.muck |= BITS[names[card]]
    fill_deck(state, renamed_deck)

    for other in all_seats(state):
        for index in range(state.hand_size):
            name = names[state.hole_cards[other, index]]
            state.hole_cards[other, index] = hands[other, index] if seen >> other & 1 else name
        for index in range(state.drew[other]):
            state.discards[other, index] = names[state.discards[other, index]]
        sort_hand(state, other)


@compiled
def _name(names: Int8s, cards: Int8s, true_names: Int8s, count: int, unused: int) -> int:
    """Name the first `count` cards, and give the set of names that are still unused."""
    for index in range(count):
        if names[cards[index]] == NO_CARD and unused & BITS[true_names[index]]:
            names[cards[index]] = true_names[index]
            unused &= ~BITS[true_names[index]]
    return unused
