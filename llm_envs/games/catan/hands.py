"""Resource cards changing hands, and what each reader can tell of the hands by counting."""

from llm_envs.compiled.jit import compiled, inlined
from llm_envs.core.types import Array
from llm_envs.games.catan.pieces import COSTS, RESOURCES
from llm_envs.games.catan.state import ONLOOKER, CatanState


@inlined
def gain(state: CatanState, seat: int, resource: int, amount: int) -> None:
    state.hands[seat, resource] += amount
    state.hand_sizes[seat] += amount


@compiled
def spend(state: CatanState, seat: int, resource: int, amount: int) -> None:
    """Take cards from a hand for all to see."""
    gain(state, seat, resource, -amount)
    prove(state, seat, resource, 0)


@inlined
def prove(state: CatanState, seat: int, resource: int, amount: int) -> None:
    """Let everybody know that a seat holds at least this many."""
    others = state.hands[seat, resource] - amount
    for reader in range(ONLOOKER + 1):
        if state.unsure[reader, seat, resource] > others:
            state.unsure[reader, seat, resource] = others


@inlined
def take_from_bank(state: CatanState, seat: int, resource: int, amount: int) -> None:
    state.bank[resource] -= amount
    gain(state, seat, resource, amount)


@inlined
def pay_bank(state: CatanState, seat: int, resource: int, amount: int) -> None:
    state.bank[resource] += amount
    spend(state, seat, resource, amount)


@inlined
def hand_over(state: CatanState, giver: int, taker: int, resource: int, amount: int) -> None:
    spend(state, giver, resource, amount)
    gain(state, taker, resource, amount)


@compiled
def hand_over_unseen(state: CatanState, giver: int, taker: int, resource: int) -> None:
    """Pass one card that only the two seats see. To the others it may have been any."""
    gain(state, giver, resource, -1)
    gain(state, taker, resource, 1)
    for reader in range(ONLOOKER + 1):
        unsure = state.unsure[reader]
        saw_it = (1 << giver | 1 << taker) >> reader & 1
        if not saw_it:
            unsure[taker, resource] += 1
        for each in range(RESOURCES):
            doubted = 0 if saw_it or each == resource else 1
            unsure[giver, each] = min(unsure[giver, each] + doubted, state.hands[giver, each])


@inlined
def can_afford(state: CatanState, seat: int, purchase: int) -> bool:
    enough = True
    for resource in range(RESOURCES):
        enough &= state.hands[seat, resource] >= COSTS[purchase, resource]
    return enough


@compiled
def buy(state: CatanState, seat: int, purchase: int) -> None:
    state.idle_turns = 0
    for resource in range(RESOURCES):
        if COSTS[purchase, resource]:
            pay_bank(state, seat, resource, COSTS[purchase, resource])


@inlined
def can_meet(state: CatanState, seat: int, terms: Array) -> bool:
    """Whether a seat holds what another's terms ask for."""
    enough = True
    for resource in range(RESOURCES):
        enough &= state.hands[seat, resource] >= terms[resource]
    return enough


@compiled
def card_at(counts: Array, place: int) -> int:
    """The kind of the card at a place in a sorted hand, which is given as a count of each kind."""
    kind = 0
    while place >= counts[kind]:
        place -= counts[kind]
        kind += 1
    return kind
