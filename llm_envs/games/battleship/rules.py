"""Battleship's rules. Cells count from 0 along the rows.

Action `cell` fires there. `placement` adds the moves by which players lay their own ships.
"""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from llm_envs.compiled.events import Log, emit, event, pay
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.prefetch import CACHE_LINE, prefetch
from llm_envs.compiled.record import (
    Bool,
    Float64,
    Int8s,
    Int16,
    Int16s,
    Record,
    Shape,
    copy_record,
    view_as,
)
from llm_envs.compiled.rng import Stream, randint, seed_stream
from llm_envs.core.events import EVERYONE, NOBODY
from llm_envs.core.state import OVER
from llm_envs.core.types import Mask

MAX_SIZE = 26
MAX_CELLS = MAX_SIZE**2
MAX_SHIPS = 100
UNNAMED = -1

# A seat's chart is all that it knows, as planes of one number per cell.
UNTRIED = 0
MISS = 1
HIT = 2
SUNK = 3  # at a sinking shot: the ship's index + 1, or 1 if ships are not named
SINKINGS_BEFORE = 4  # at a hit: how many sinkings had been announced before it
OWN_SHIPS = 5  # the ship's index + 1
ENEMY_SHOTS = 6
PLANES = 7


class Announce(IntEnum):
    """How much the shooter is told of a shot that sinks a ship."""

    HIT_MISS = 0
    SUNK = 1
    NAMED = 2


class ShotResult(IntEnum):
    MISS = 0
    HIT = 1
    SUNK = 2


@event("ship")
class ShipPlaced(NamedTuple):
    """One of the seat's ships, by its index in the fleet. `bow` is its left or top end."""

    ship: int
    bow: int
    stride: int  # from one of its cells to the next: 1 across, the board's side down


@event("no_room")
class NoRoom(NamedTuple):
    """The seat left no room for this ship, so a random fleet replaces the ships that it placed."""

    ship: int


@event("shot")
class Shot(NamedTuple):
    cell: int
    result: ShotResult
    sunk_ship: int  # UNNAMED unless a sinking was announced by name


@event("win")
class FleetSunk(NamedTuple):
    """The seat has won, with this many shots."""

    shots: int


class Ocean(Record):
    """The state of a game. Each array but `lengths` has a row for each seat."""

    rng: Stream
    hit_reward: Float64
    turn: Int16
    players: Int16
    size: Int16
    ships: Int16
    announce: Int16
    players_place: Bool
    placed: Annotated[Int16s, Shape(2)]
    fired: Annotated[Int16s, Shape(2)]
    sinkings: Annotated[Int16s, Shape(2)]  # of the ships that the seat fires at
    lengths: Annotated[Int8s, Shape(MAX_SHIPS)]
    damage: Annotated[Int8s, Shape(2, MAX_SHIPS)]
    bows: Annotated[Int16s, Shape(2, MAX_SHIPS)]
    strides: Annotated[Int8s, Shape(2, MAX_SHIPS)]
    charts: Annotated[Int8s, Shape(2, PLANES * MAX_CELLS)]


STATE = Ocean


@compiled
def start(state: Ocean, log: Log) -> None:
    for owner in range(state.players):
        for cell in range(state.size * state.size):
            _write(state, owner, UNTRIED, cell, 1)
        if state.placed[owner] == 0 and not state.players_place:
            deal(state, owner)
        show_ships(state, log, owner, 0)
    state.turn = next_to_place(state)


@compiled
def legal(state: Ocean, seat: int, mask: Mask) -> None:
    if seat == state.turn:
        copy_record(mask, state.charts[seat])  # A chart begins with the untried cells.
    else:
        for cell in range(len(mask)):
            mask[cell] = 0


@compiled
def step(state: Ocean, log: Log, cell: int, amount: int) -> None:
    """Fire at the cell."""
    seat = state.turn
    owner = state.players - 1 - seat
    ship = _read(state, owner, OWN_SHIPS, cell) - 1
    state.fired[seat] += 1
    _write(state, seat, UNTRIED, cell, 0)
    _write(state, seat, HIT if ship >= 0 else MISS, cell, 1)
    _write(state, owner, ENEMY_SHOTS, cell, 1)
    shot = _hit(state, seat, ship, cell) if ship >= 0 else Shot(cell, ShotResult.MISS, UNNAMED)
    emit(log, EVERYONE, seat, shot)
    if state.players == 1:
        pay(log, seat, state.hit_reward if ship >= 0 else -1.0)
    state.turn = owner
    if state.sinkings[seat] == state.ships:
        state.turn = OVER
        emit(log, EVERYONE, seat, FleetSunk(shots=state.fired[seat]))
        if state.players == 2:
            pay(log, seat, 1.0)
            pay(log, owner, -1.0)


@inlined
def prefetch_step(state: Ocean, cell: int) -> None:
    """What a shot and the next view touch, of a record that has room for the largest board."""
    seat, cells = max(state.turn, 0), state.size * state.size
    owner = state.players - 1 - seat
    prefetch(state.charts[owner], PLANES * cells + CACHE_LINE)
    prefetch(state.damage[owner], 1)
    for plane in (UNTRIED, MISS, HIT, SINKINGS_BEFORE):
        prefetch(state.charts[seat][plane * cells + cell :], 1)


@compiled
def _hit(state: Ocean, seat: int, ship: int, cell: int) -> Shot:
    """Damage the ship, and return what is announced."""
    owner = state.players - 1 - seat
    announces_sinkings = state.announce != Announce.HIT_MISS
    if announces_sinkings:
        _write(state, seat, SINKINGS_BEFORE, cell, state.sinkings[seat])
    state.damage[owner, ship] += 1
    if state.damage[owner, ship] == state.lengths[ship]:
        state.sinkings[seat] += 1
        if announces_sinkings:
            named = state.announce == Announce.NAMED
            _write(state, seat, SUNK, cell, ship + 1 if named else 1)
            return Shot(cell, ShotResult.SUNK, ship if named else UNNAMED)
    return Shot(cell, ShotResult.HIT, UNNAMED)


@compiled
def next_to_place(state: Ocean) -> int:
    """The seat with fewer ships laid, or else player 0, who also fires first."""
    return 1 if state.placed[state.players - 1] < state.placed[0] else 0


@compiled
def show_ships(state: Ocean, log: Log, owner: int, first: int) -> None:
    audience = 1 << owner if state.players == 2 else NOBODY
    for ship in range(first, state.placed[owner]):
        bow, stride = state.bows[owner, ship], state.strides[owner, ship]
        emit(log, audience, owner, ShipPlaced(ship, bow, stride))


@compiled
def deal(state: Ocean, owner: int) -> None:
    """Give the owner a random fleet."""
    # Each fleet has its own stream, so that neither depends on how the other came about.
    seed = state.rng[0]
    seed_stream(state.rng, seed + np.uint64(owner))
    # Starting over on any overlap is what makes every fleet equally likely.
    while not _try_fleet(state, owner):
        pass
    state.rng[0] = seed


@compiled
def _try_fleet(state: Ocean, owner: int) -> bool:
    """Lay the owner's ships anew at random, and give up at the first overlap."""
    keep_first_ships(state, owner, 0)
    for ship in range(state.ships):
        line = randint(state.rng, state.size)
        offset = randint(state.rng, state.size - state.lengths[ship] + 1)
        across = randint(state.rng, 2) == 0
        bow = line * state.size + offset if across else offset * state.size + line
        stride = 1 if across else state.size
        if not is_water(state, owner, bow, stride):
            return False
        lay(state, owner, bow, stride)
    return True


@compiled
def keep_first_ships(state: Ocean, owner: int, count: int) -> None:
    """Take the owner's other ships off the board."""
    for ship in range(count, state.placed[owner]):
        _paint(state, owner, ship, 0)
    state.placed[owner] = count


@compiled
def deals_within(record: Int8s, fleets: int, tries: int) -> bool:
    """Whether so many random fleets are found in so many tries, in the bytes of a spare state."""
    state = view_as(Ocean, record)
    for _ in range(tries):
        fleets -= _try_fleet(state, 0)
        if fleets == 0:
            return True
    return False


@compiled
def lay_scripted(record: Int8s, owner: int, bow: int, stride: int) -> None:
    """`lay` for the set-up, which has the state as bytes."""
    lay(view_as(Ocean, record), owner, bow, stride)


@compiled
def lay(state: Ocean, owner: int, bow: int, stride: int) -> None:
    """Add the owner's next ship."""
    ship = state.placed[owner]
    state.bows[owner, ship] = bow
    state.strides[owner, ship] = stride if state.lengths[ship] > 1 else 1
    _paint(state, owner, ship, ship + 1)
    state.placed[owner] += 1


@compiled
def _paint(state: Ocean, owner: int, ship: int, value: int) -> None:
    """Write `value` at the ship's cells on its owner's chart."""
    for part in range(state.lengths[ship]):
        cell = state.bows[owner, ship] + part * state.strides[owner, ship]
        _write(state, owner, OWN_SHIPS, cell, value)


@compiled
def is_water(state: Ocean, owner: int, bow: int, stride: int) -> bool:
    taken = 0
    for part in range(state.lengths[state.placed[owner]]):
        taken |= _read(state, owner, OWN_SHIPS, bow + part * stride)
    return taken == 0


@compiled
def _read(state: Ocean, seat: int, plane: int, cell: int) -> int:
    value: int = state.charts[seat, plane * state.size * state.size + cell]
    return value


@compiled
def _write(state: Ocean, seat: int, plane: int, cell: int, value: int) -> None:
    state.charts[seat, plane * state.size * state.size + cell] = value
