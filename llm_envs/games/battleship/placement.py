"""The rules of a duel whose players first lay their own ships. Other games never compile these.

Action `cells + bow` lays the next ship across from `bow`, and `2 * cells + bow` lays it down.
"""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Mask
from llm_envs.games.battleship import rules
from llm_envs.games.battleship.rules import NoRoom, Ocean

STATE, start = Ocean, rules.start


@compiled
def legal(state: Ocean, seat: int, mask: Mask) -> None:
    cells = state.size * state.size
    placing = state.placed[0] < state.ships or state.placed[1] < state.ships
    # Both lay their next ship at the same time.
    may_place = placing and state.placed[seat] <= state.placed[1 - seat]
    rules.legal(state, seat, mask)
    for cell in range(cells):
        if placing:
            mask[cell] = 0
        mask[cells + cell] = may_place and _fits(state, seat, cell, 1)
        mask[2 * cells + cell] = may_place and _fits(state, seat, cell, state.size)


@compiled
def step(state: Ocean, log: Log, action: int, amount: int) -> None:
    cells = state.size * state.size
    if action < cells:
        rules.step(state, log, action, amount)
    else:
        _place(state, log, state.turn, action % cells, 1 if action < 2 * cells else state.size)


@compiled
def _place(state: Ocean, log: Log, seat: int, bow: int, stride: int) -> None:
    rules.lay(state, seat, bow, stride)
    rules.show_ships(state, log, seat, state.placed[seat] - 1)
    if state.placed[seat] < state.ships and not _has_room(state, seat):
        emit(log, 1 << seat, seat, NoRoom(ship=state.placed[seat]))
        rules.deal(state, seat)
        rules.show_ships(state, log, seat, 0)
    state.turn = rules.next_to_place(state)


@compiled
def _has_room(state: Ocean, owner: int) -> bool:
    for bow in range(state.size * state.size):
        if _fits(state, owner, bow, 1) or _fits(state, owner, bow, state.size):
            return True
    return False


@compiled
def _fits(state: Ocean, owner: int, bow: int, stride: int) -> bool:
    """Whether the owner's next ship stays on the board and in open water."""
    offset = bow % state.size if stride == 1 else bow // state.size
    length: int = state.lengths[state.placed[owner]]
    return offset + length <= state.size and rules.is_water(state, owner, bow, stride)
