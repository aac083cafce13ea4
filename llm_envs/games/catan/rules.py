"""The course of a game of Catan: the set-up, each turn, and the end."""

from llm_envs.compiled.events import Log, emit, pay
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.core.state import OVER
from llm_envs.games.catan import actions, cards, dice, trading
from llm_envs.games.catan.actions import BANK_PAIRS, PLENTY_PAIRS
from llm_envs.games.catan.awards import total_points
from llm_envs.games.catan.board import CORNER_HEXES
from llm_envs.games.catan.building import place_city, place_road, place_settlement
from llm_envs.games.catan.deal import deal
from llm_envs.games.catan.events import GameStalled, GameWon, Produced, TurnBegan
from llm_envs.games.catan.hands import buy, take_from_bank
from llm_envs.games.catan.legal import legal as legal
from llm_envs.games.catan.pieces import (
    CITY,
    DESERT,
    ROAD,
    SETTLEMENT,
    VICTORY_POINT,
)
from llm_envs.games.catan.state import (
    ANSWERING,
    BEFORE_ROLL,
    BUILDING,
    FINISHED,
    FIRST_ROADS,
    FIRST_SETTLEMENTS,
    FREE_ROADS,
    CatanState,
)

STATE = CatanState


@compiled
def start(state: CatanState, log: Log) -> None:
    deal(state, log)
    state.phase = FIRST_SETTLEMENTS
    state.turn = state.current = 0


@compiled
def step(state: CatanState, log: Log, action: int, amount: int) -> None:
    """`amount` is NO_AMOUNT, an offer's `packed_terms`, or the rate of a trade with the bank."""
    if state.phase == ANSWERING:
        trading.answer_offer(state, log, action, amount)
    elif action == actions.ROLL:
        dice.roll(state, log)
    elif action == actions.END_TURN:
        _end_turn(state, log)
    elif action >= actions.FIRST_OFFER:
        trading.make_offer(state, log, action, amount)
    elif action >= actions.FIRST_ROBBER:
        tile, victim = actions.robber_target(action)
        dice.move_robber(state, log, tile, victim)
    elif action >= actions.FIRST_ROAD:
        _build_road(state, log, action - actions.FIRST_ROAD)
    elif action >= actions.FIRST_CITY:
        buy(state, state.current, CITY)
        place_city(state, log, state.current, action - actions.FIRST_CITY)
    elif action >= actions.FIRST_SETTLEMENT:
        _build_settlement(state, log, action - actions.FIRST_SETTLEMENT)
    elif action >= actions.FIRST_BANK:
        pair = BANK_PAIRS[action - actions.FIRST_BANK]
        trading.trade_with_bank(state, log, pair[0], pair[1], amount)
    elif action >= actions.FIRST_PARTNER:
        trading.trade_with(state, log, action - actions.FIRST_PARTNER)
    elif action >= actions.FIRST_DISCARD:
        dice.discard(state, log, action - actions.FIRST_DISCARD)
    elif action >= actions.FIRST_MONOPOLY:
        cards.play_monopoly(state, log, action - actions.FIRST_MONOPOLY)
    elif action >= actions.FIRST_PLENTY:
        pair = PLENTY_PAIRS[action - actions.FIRST_PLENTY]
        cards.play_year_of_plenty(state, log, pair[0], pair[1])
    elif action == actions.REJECT:
        trading.drop_offer(state, log)
    elif action == actions.BUY_CARD:
        cards.buy_card(state, log)
    elif action == actions.PLAY_KNIGHT:
        cards.play_knight(state, log)
    else:
        cards.play_road_building(state, log)
    # Only the seat whose turn it is can win, and it does so at once.
    if total_points(state, state.current) >= state.target:
        _finish(state, log)


@compiled
def _build_settlement(state: CatanState, log: Log, corner: int) -> None:
    seat, free = state.current, state.phase == FIRST_SETTLEMENTS
    if not free:
        buy(state, seat, SETTLEMENT)
    place_settlement(state, log, seat, corner, free)
    if free:
        state.phase, state.last_settlement = FIRST_ROADS, corner
        if state.points[seat] == 2:
            _take_first_cards(state, log, corner)


@compiled
def _take_first_cards(state: CatanState, log: Log, corner: int) -> None:
    for tile in CORNER_HEXES[corner]:
        if tile != NONE and state.resources[tile] != DESERT:
            take_from_bank(state, state.current, state.resources[tile], 1)
            emit(log, EVERYONE, state.current, Produced(resource=state.resources[tile], amount=1))


@compiled
def _build_road(state: CatanState, log: Log, edge: int) -> None:
    free = state.phase != BUILDING
    if not free:
        buy(state, state.current, ROAD)
    place_road(state, log, state.current, edge, free)
    if state.phase == FREE_ROADS:
        cards.grant_roads(state, state.free_roads - 1)
    elif state.phase == FIRST_ROADS:
        _continue_set_up(state, log)


@compiled
def _continue_set_up(state: CatanState, log: Log) -> None:
    """The set-up runs forwards through the seats, and then backwards."""
    seat, forwards = state.current, state.points[state.current] == 1
    state.last_settlement = NONE
    if seat == 0 and not forwards:
        _begin_turn(state, log, 0)
    else:
        state.phase = FIRST_SETTLEMENTS
        state.turn = state.current = min(seat + 1, state.players - 1) if forwards else seat - 1


@compiled
def _end_turn(state: CatanState, log: Log) -> None:
    if 0 < state.patience <= state.idle_turns:
        _call_off(state, log)
    else:
        _begin_turn(state, log, state.current + 1 if state.current + 1 < state.players else 0)


@compiled
def _begin_turn(state: CatanState, log: Log, seat: int) -> None:
    state.phase = BEFORE_ROLL
    state.turn = state.current = seat
    state.roll = state.card_played = 0
    state.offers_left = state.offers
    state.idle_turns += 1
    cards.age_new_cards(state)
    trading.forget_refusals(state)
    emit(log, EVERYONE, seat, TurnBegan(state.offers))


@compiled
def _finish(state: CatanState, log: Log) -> None:
    """The winner shows its victory point cards, and gets +1. The others share -1."""
    winner = state.current
    shown = state.cards[winner, VICTORY_POINT]
    cards.age_new_cards(state)
    state.cards[winner, VICTORY_POINT] = 0
    state.card_counts[winner] -= shown
    state.played[VICTORY_POINT] = shown
    state.points[winner] += shown
    state.phase, state.turn = FINISHED, OVER
    emit(log, EVERYONE, winner, GameWon(points=state.points[winner], victory_cards=shown))
    for seat in range(state.players):
        pay(log, seat, 1.0 if seat == winner else -1.0 / (state.players - 1))


@compiled
def _call_off(state: CatanState, log: Log) -> None:
    """The game is going nowhere. Nobody wins, and everybody gets 0."""
    state.phase, state.turn = FINISHED, OVER
    emit(log, EVERYONE, NONE, GameStalled(turns=state.idle_turns))
    for seat in range(state.players):
        pay(log, seat, 0.0)
