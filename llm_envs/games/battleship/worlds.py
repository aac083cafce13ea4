"""Oceans that a seat cannot tell from the real one: the same shots, at another fleet."""

import numpy as np

from llm_envs.compiled.events import Log, new_log
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s, as_bytes, copy_record, view_as
from llm_envs.compiled.rng import randint
from llm_envs.core.errors import UsageError
from llm_envs.core.state import ALL_SEEING, NO_AMOUNT
from llm_envs.core.types import Mask
from llm_envs.games.battleship import rules
from llm_envs.games.battleship.fleets.posterior import BOW, LENGTH, STRIDE, SUNK_AS, weigh_fleets
from llm_envs.games.battleship.rules import ENEMY_SHOTS, HIT, OWN_SHIPS, UNTRIED, Ocean

# The fleet is one of so many, by their weights. With more, the draw is nearer to uniform.
_FLEETS_WEIGHED = 64


@compiled
def redraw(state: Ocean, seat: int) -> None:
    if seat == ALL_SEEING:
        return
    owner = state.players - 1 - seat
    if state.fired[seat] == 0:
        placed = state.placed[owner]
        rules.deal(state, owner)
        rules.keep_first_ships(state, owner, placed)
    else:
        rules.keep_first_ships(state, owner, 0)
        _lay_fleet_that_fits(state, seat, owner)


@compiled
def _lay_fleet_that_fits(state: Ocean, seat: int, owner: int) -> None:
    chart = np.empty((OWN_SHIPS, state.size, state.size), np.int8)
    copy_record(chart, state.charts[seat])
    lengths, drawn = np.empty(state.ships, np.int64), np.empty((state.ships, 4), np.int64)
    for ship in range(state.ships):
        lengths[ship] = state.lengths[ship]
    if not weigh_fleets(chart, lengths, state.announce, _FLEETS_WEIGHED, state.rng, drawn)[1]:
        raise UsageError("With so many ships, no fleet that fits the shots could be found.")

    state.sinkings[seat] = 0
    for ship in range(state.ships):
        # Ships of one length are alike, unless one was sunk by name.
        sunk_as = 0
        for row in range(state.ships):
            if drawn[row, SUNK_AS] == ship + 1:
                sunk_as = ship + 1
        row = randint(state.rng, state.ships)
        while drawn[row, LENGTH] != lengths[ship] or drawn[row, SUNK_AS] != sunk_as:
            row = randint(state.rng, state.ships)
        drawn[row, LENGTH] = 0
        rules.lay(state, owner, drawn[row, BOW], drawn[row, STRIDE])
        hits = 0
        for part in range(lengths[ship]):
            cell = drawn[row, BOW] + part * drawn[row, STRIDE]
            hits += chart[HIT, cell // state.size, cell % state.size]
        state.damage[owner, ship] = hits
        state.sinkings[seat] += hits == lengths[ship]


def reconstruct(state: Ocean, view: Int8s, mask: Mask) -> None:
    """The view gives no order of the rival's shots, so they are fired row by row."""
    planes = view.reshape(-1, state.size**2)
    fired = int((planes[UNTRIED] == 0).sum())
    seat = 0
    if state.players == 2:
        enemy_shots = np.flatnonzero(planes[ENEMY_SHOTS])
        seat = int(len(enemy_shots) > fired)
        rival_planes = state.charts[1 - seat, : len(view)].reshape(planes.shape)
        rival_planes[UNTRIED] = 1
        for ship in range(planes[OWN_SHIPS].max()):
            bow, *rest = np.flatnonzero(planes[OWN_SHIPS] == ship + 1).tolist()
            rules.lay_scripted(as_bytes(state), seat, bow, rest[0] - bow if rest else 1)
        _fire(as_bytes(state), new_log(listening=False), 1 - seat, enemy_shots)
        state.placed[1 - seat] = state.placed[seat]
        rival_planes[ENEMY_SHOTS] = 1 - planes[UNTRIED]
    else:
        state.placed[seat] = state.ships
    state.charts[seat, : len(view)] = view
    state.turn, state.fired[seat] = seat, fired


@compiled
def _fire(record: Int8s, log: Int8s, seat: int, cells: np.ndarray) -> None:
    state = view_as(Ocean, record)
    for cell in cells:
        state.turn = seat
        rules.step(state, view_as(Log, log), cell, NO_AMOUNT)
