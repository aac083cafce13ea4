"""Development cards: buying one, and playing each kind."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.core.events import EVERYONE
from llm_envs.games.catan.awards import add_knight
from llm_envs.games.catan.building import can_lay_road
from llm_envs.games.catan.dice import resume_turn
from llm_envs.games.catan.events import CardBought, CardDrawn, CardPlayed, Monopolised, PlentyTaken
from llm_envs.games.catan.hands import buy, hand_over, take_from_bank
from llm_envs.games.catan.pieces import (
    CARD,
    CARD_KINDS,
    KNIGHT,
    MONOPOLY,
    ROAD_BUILDING,
    YEAR_OF_PLENTY,
)
from llm_envs.games.catan.state import FREE_ROADS, MOVING_ROBBER, CatanState


@compiled
def buy_card(state: CatanState, log: Log) -> None:
    seat = state.current
    buy(state, seat, CARD)
    state.deck_size -= 1
    card = state.deck[state.deck_size]
    state.cards[seat, card] += 1
    state.new_cards[card] += 1
    state.card_counts[seat] += 1
    state.cards_bought += 1
    emit(log, EVERYONE, seat, CardBought(state.deck_size))
    emit(log, 1 << seat, seat, CardDrawn(card))


@inlined
def age_new_cards(state: CatanState) -> None:
    state.cards_bought = 0
    for card in range(CARD_KINDS):
        state.new_cards[card] = 0


@inlined
def can_play(state: CatanState, card: int) -> bool:
    """One card a turn, and not one that was bought in it."""
    return bool(state.cards[state.current, card] > state.new_cards[card] and not state.card_played)


@compiled
def _show(state: CatanState, log: Log, card: int) -> None:
    seat = state.current
    state.cards[seat, card] -= 1
    state.card_counts[seat] -= 1
    state.played[card] += 1
    state.card_played = 1
    emit(log, EVERYONE, seat, CardPlayed(card))


@compiled
def play_knight(state: CatanState, log: Log) -> None:
    _show(state, log, KNIGHT)
    add_knight(state, log, state.current)
    state.phase = MOVING_ROBBER


@compiled
def play_road_building(state: CatanState, log: Log) -> None:
    _show(state, log, ROAD_BUILDING)
    grant_roads(state, 2)


@compiled
def grant_roads(state: CatanState, roads: int) -> None:
    """Ask for this many more free roads. They are lost when pieces or places run out."""
    if roads and can_lay_road(state, state.current):
        state.phase, state.free_roads = FREE_ROADS, roads
    else:
        state.free_roads = 0
        resume_turn(state)


@compiled
def play_year_of_plenty(state: CatanState, log: Log, first: int, second: int) -> None:
    _show(state, log, YEAR_OF_PLENTY)
    take_from_bank(state, state.current, first, 1)
    take_from_bank(state, state.current, second, 1)
    emit(log, EVERYONE, state.current, PlentyTaken(first=first, second=second))


@compiled
def play_monopoly(state: CatanState, log: Log, resource: int) -> None:
    _show(state, log, MONOPOLY)
    seat = state.current
    for victim in range(state.players):
        if victim != seat:
            amount = state.hands[victim, resource]
            hand_over(state, victim, seat, resource, amount)
            emit(log, EVERYONE, seat, Monopolised(victim=victim, resource=resource, amount=amount))
