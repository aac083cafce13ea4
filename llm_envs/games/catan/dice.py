"""A roll and what follows: production, or on a seven the discards and the robber."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.rng import randint
from llm_envs.compiled.seats import count_seats as count_bits
from llm_envs.compiled.views import NONE
from llm_envs.core.events import EVERYONE
from llm_envs.games.catan.board import HEX_CORNER_SETS
from llm_envs.games.catan.events import (
    BankRanShort,
    DiceRolled,
    MustDiscard,
    Produced,
    ResourceDiscarded,
    RobberMoved,
    Stole,
)
from llm_envs.games.catan.hands import card_at, hand_over_unseen, pay_bank, take_from_bank
from llm_envs.games.catan.pieces import MAX_PLAYERS
from llm_envs.games.catan.state import (
    BEFORE_ROLL,
    BUILDING,
    DISCARDING,
    MOVING_ROBBER,
    CatanState,
)


@inlined
def resume_turn(state: CatanState) -> None:
    """Go back to where the turn stood before a card, the robber or an offer."""
    state.phase = BUILDING if state.roll else BEFORE_ROLL
    state.turn = state.current


@compiled
def roll(state: CatanState, log: Log) -> None:
    first, second = 1 + randint(state.dice_rng, 6), 1 + randint(state.dice_rng, 6)
    if state.next_dice[0]:
        first, second = state.next_dice[0], state.next_dice[1]
        state.next_dice[0] = 0
    state.roll = first + second
    emit(log, EVERYONE, state.current, DiceRolled(first=first, second=second))
    if state.roll == 7:
        _demand_discards(state, log)
    else:
        _produce(state, log)
        state.phase = BUILDING


@compiled
def _produce(state: CatanState, log: Log) -> None:
    one, other = state.producers[state.roll, 0], state.producers[state.roll, 1]
    if other != NONE and state.resources[one] == state.resources[other]:
        _pay_out(state, log, state.resources[one], _yielding(state, one), _yielding(state, other))
        return
    _pay_out(state, log, state.resources[one], _yielding(state, one), 0)
    if other != NONE:
        _pay_out(state, log, state.resources[other], _yielding(state, other), 0)


@inlined
def _yielding(state: CatanState, tile: int) -> int:
    """The set of corners that a hex pays."""
    return 0 if tile == state.robber else int(HEX_CORNER_SETS[tile])


@inlined
def _claim(state: CatanState, buildings: int, one: int, other: int) -> int:
    """The cards that a set of buildings earns from the corners of two hexes."""
    singles = count_bits(buildings & one) + count_bits(buildings & other)
    cities = buildings & state.cities
    return singles + count_bits(cities & one) + count_bits(cities & other)


@compiled
def _pay_out(state: CatanState, log: Log, resource: int, one: int, other: int) -> None:
    """Pay one resource. A bank that is short pays nobody, but a sole claimant gets what it has."""
    claimed, stock = _claim(state, state.occupied, one, other), state.bank[resource]
    if claimed > stock:
        emit(log, EVERYONE, NONE, BankRanShort(resource))
    for seat in range(MAX_PLAYERS):
        amount = _claim(state, state.settled[seat], one, other)
        if claimed > stock:
            amount = stock if amount == claimed else 0
        take_from_bank(state, seat, resource, amount)
        if log.listening and amount:
            emit(log, EVERYONE, seat, Produced(resource=resource, amount=amount))


@compiled
def _demand_discards(state: CatanState, log: Log) -> None:
    for seat in range(state.players):
        if state.hand_sizes[seat] > state.discard_limit:
            state.to_discard[seat] = state.hand_sizes[seat] // 2
            emit(log, EVERYONE, seat, MustDiscard(state.to_discard[seat]))
    _next_discard(state)


@compiled
def _next_discard(state: CatanState) -> None:
    """Pass the turn to the first seat from the roller that owes cards, or else to the robber."""
    for places in range(state.players):
        seat = (state.current + places) % state.players
        if state.to_discard[seat]:
            state.phase, state.turn = DISCARDING, seat
            return
    state.phase, state.turn = MOVING_ROBBER, state.current


@compiled
def discard(state: CatanState, log: Log, resource: int) -> None:
    seat = state.turn
    pay_bank(state, seat, resource, 1)
    state.to_discard[seat] -= 1
    emit(log, EVERYONE, seat, ResourceDiscarded(resource))
    if not state.to_discard[seat]:
        _next_discard(state)


@compiled
def move_robber(state: CatanState, log: Log, tile: int, victim: int) -> None:
    thief = state.current
    state.robber = tile
    emit(log, EVERYONE, thief, RobberMoved(tile=tile, victim=victim))
    if victim != NONE:
        resource = _random_card(state, victim)
        hand_over_unseen(state, victim, thief, resource)
        emit(log, 1 << thief | 1 << victim, thief, Stole(victim=victim, resource=resource))
    resume_turn(state)


@compiled
def _random_card(state: CatanState, seat: int) -> int:
    resource = card_at(state.hands[seat], randint(state.rng, state.hand_sizes[seat]))
    if state.next_steal != NONE:
        resource, state.next_steal = state.next_steal, NONE
    return resource
