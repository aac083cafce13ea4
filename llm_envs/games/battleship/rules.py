"""Battleship's rules. Cells count from 0 along the rows.

Action `cell` fires there. With placement by the players, `cells + bow` lays the next ship across
from `bow`, and `2 * cells + bow` lays it down.
"""

from enum import IntEnum

import numpy as np

from llm_envs.compiled.jit import Record, compiled, copy_bytes
from llm_envs.compiled.log import emit, pay
from llm_envs.compiled.rng import randint, seed_stream
from llm_envs.core.events import EVERYONE, NOBODY
from llm_envs.core.game import OVER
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
    HIT_MISS = 0
    SUNK = 1
    NAMED = 2


class Result(IntEnum):
    MISS = 0
    HIT = 1
    SUNK = 2


class Kind(IntEnum):
    SHIP = 0  # ship, bow, stride
    NO_ROOM = 1  # the ship that did not fit
    SHOT = 2  # cell, result, the sunk ship or UNNAMED
    WIN = 3  # shots fired


STATE = np.dtype(
    [
        ("rng", np.uint64, 1),
        ("hit_reward", np.float64),
        ("turn", np.int16),
        ("players", np.int16),
        ("size", np.int16),
        ("ships", np.int16),
        ("announce", np.int16),
        ("players_place", np.int16),
        ("placed", np.int16, 2),
        ("fired", np.int16, 2),
        ("sinkings", np.int16, 2),
        ("lengths", np.int8, MAX_SHIPS),
        # By the fleet's owner.
        ("damage", np.int8, (2, MAX_SHIPS)),
        ("bows", np.int16, (2, MAX_SHIPS)),
        ("strides", np.int8, (2, MAX_SHIPS)),
        ("charts", np.int8, (2, PLANES * MAX_CELLS)),
    ],
    align=True,
)


@compiled
def start(state: Record, log: Record) -> None:
    for owner in range(state.players):
        for cell in range(state.size * state.size):
            _write(state, owner, UNTRIED, cell, 1)
        if state.placed[owner] == 0 and not state.players_place:
            _deal(state, owner)
        _show_ships(state, log, owner, 0)
    state.turn = _next_to_place(state)


@compiled
def legal(state: Record, seat: int, mask: Mask) -> None:
    cells = state.size * state.size
    placing = min(state.placed[0], state.placed[state.players - 1]) < state.ships
    may_fire = seat == state.turn and not placing
    if may_fire:
        copy_bytes(mask, state.charts[seat], cells)
    else:
        mask[:cells] = 0
    if state.players_place:
        # Both lay their next ship at the same time.
        may_place = placing and state.placed[seat] <= state.placed[1 - seat]
        for bow in range(cells):
            mask[cells + bow] = may_place and _fits(state, seat, bow, 1)
            mask[2 * cells + bow] = may_place and _fits(state, seat, bow, state.size)


@compiled
def step(state: Record, log: Record, action: int, amount: int) -> None:
    cells = state.size * state.size
    if action < cells:
        _fire(state, log, state.turn, action)
    else:
        _place(state, log, state.turn, action % cells, 1 if action < 2 * cells else state.size)


@compiled
def _fire(state: Record, log: Record, seat: int, cell: int) -> None:
    owner = state.players - 1 - seat
    ship = _read(state, owner, OWN_SHIPS, cell) - 1
    result, named = Result.MISS, UNNAMED
    state.fired[seat] += 1
    if ship >= 0:
        result = Result.HIT
        state.damage[owner, ship] += 1
        if state.announce != Announce.HIT_MISS:
            _write(state, seat, SINKINGS_BEFORE, cell, state.sinkings[seat])
        if state.damage[owner, ship] == state.lengths[ship]:
            state.sinkings[seat] += 1
            if state.announce != Announce.HIT_MISS:
                result = Result.SUNK
                named = ship if state.announce == Announce.NAMED else UNNAMED
                _write(state, seat, SUNK, cell, max(named, 0) + 1)
    _write(state, seat, UNTRIED, cell, 0)
    _write(state, seat, HIT if ship >= 0 else MISS, cell, 1)
    _write(state, owner, ENEMY_SHOTS, cell, 1)
    emit(log, Kind.SHOT, EVERYONE, seat, cell, result, named)
    if state.players == 1:
        pay(log, seat, state.hit_reward if ship >= 0 else -1.0)
    state.turn = owner
    if state.sinkings[seat] == state.ships:
        state.turn = OVER
        emit(log, Kind.WIN, EVERYONE, seat, state.fired[seat], 0, 0)
        if state.players == 2:
            pay(log, seat, 1.0)
            pay(log, owner, -1.0)


@compiled
def _place(state: Record, log: Record, seat: int, bow: int, stride: int) -> None:
    lay(state, seat, bow, stride)
    _show_ships(state, log, seat, state.placed[seat] - 1)
    if state.placed[seat] < state.ships and not _has_room(state, seat):
        emit(log, Kind.NO_ROOM, 1 << seat, seat, state.placed[seat], 0, 0)
        _deal(state, seat)
        _show_ships(state, log, seat, 0)
    state.turn = _next_to_place(state)


@compiled
def _next_to_place(state: Record) -> int:
    """The seat with fewer ships laid. Once all are, that is player 0, who fires first."""
    return 1 if state.placed[state.players - 1] < state.placed[0] else 0


@compiled
def _show_ships(state: Record, log: Record, owner: int, first: int) -> None:
    audience = 1 << owner if state.players == 2 else NOBODY
    for ship in range(first, state.placed[owner]):
        bow, stride = state.bows[owner, ship], state.strides[owner, ship]
        emit(log, Kind.SHIP, audience, owner, ship, bow, stride)


@compiled
def _deal(state: Record, owner: int) -> None:
    # Each fleet has its own stream, so that neither depends on how the other came about.
    seed = state.rng[0]
    seed_stream(state.rng, seed + np.uint64(owner))
    # Starting over on any overlap is what makes every fleet equally likely.
    while not _try_fleet(state, owner):
        pass
    state.rng[0] = seed


@compiled
def _try_fleet(state: Record, owner: int) -> bool:
    for ship in range(state.placed[owner]):
        _paint(state, owner, ship, 0)
    state.placed[owner] = 0
    for ship in range(state.ships):
        line = randint(state.rng, state.size)
        offset = randint(state.rng, state.size - state.lengths[ship] + 1)
        across = randint(state.rng, 2) == 0
        bow = line * state.size + offset if across else offset * state.size + line
        stride = 1 if across else state.size
        if not _is_water(state, owner, bow, stride):
            return False
        lay(state, owner, bow, stride)
    return True


@compiled
def deals_within(records: Record, fleets: int, tries: int) -> bool:
    """Whether so many random fleets are found in so many tries."""
    for _ in range(tries):
        fleets -= _try_fleet(records[0], 0)
        if fleets == 0:
            return True
    return False


@compiled
def lay(state: Record, owner: int, bow: int, stride: int) -> None:
    """Add the owner's next ship."""
    ship = state.placed[owner]
    state.bows[owner, ship] = bow
    state.strides[owner, ship] = stride if state.lengths[ship] > 1 else 1
    _paint(state, owner, ship, ship + 1)
    state.placed[owner] += 1


@compiled
def _paint(state: Record, owner: int, ship: int, value: int) -> None:
    for part in range(state.lengths[ship]):
        cell = state.bows[owner, ship] + part * state.strides[owner, ship]
        _write(state, owner, OWN_SHIPS, cell, value)


@compiled
def _has_room(state: Record, owner: int) -> bool:
    for bow in range(state.size * state.size):
        if _fits(state, owner, bow, 1) or _fits(state, owner, bow, state.size):
            return True
    return False


@compiled
def _fits(state: Record, owner: int, bow: int, stride: int) -> bool:
    """Whether the owner's next ship stays on the board and in open water."""
    offset = bow % state.size if stride == 1 else bow // state.size
    length = state.lengths[state.placed[owner]]
    return bool(offset + length <= state.size) and _is_water(state, owner, bow, stride)


@compiled
def _is_water(state: Record, owner: int, bow: int, stride: int) -> bool:
    taken = 0
    for part in range(state.lengths[state.placed[owner]]):
        taken |= _read(state, owner, OWN_SHIPS, bow + part * stride)
    return taken == 0


@compiled
def _read(state: Record, seat: int, plane: int, cell: int) -> int:
    return int(state.charts[seat, plane * state.size * state.size + cell])


@compiled
def _write(state: Record, seat: int, plane: int, cell: int, value: int) -> None:
    state.charts[seat, plane * state.size * state.size + cell] = value
