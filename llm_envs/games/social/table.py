"""The seats of a social game, and the records that hold its state and its numeric view.

A game's state begins with its public fields, and so does each seat's view. Showing them is then
one copy, and a function that reads only public fields takes a state or a view alike.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import offset, pay
from llm_envs.compiled.rng import randint
from llm_envs.core.game import OVER
from llm_envs.core.types import Array, Stream

NONE = -1
"""In any field: nobody, not yet, or not known."""


class Field(NamedTuple):
    """Part of a numeric view: `int8` numbers from NONE to `high`."""

    name: str
    high: int
    shape: tuple[int, ...] = ()


def table_fields(most_seats: int) -> list[Field]:
    """The public fields that the table, ballots and talk need."""
    return [
        Field("players", most_seats),
        Field("alive", 1, (most_seats,)),
        Field("remarks", 2 * most_seats, (most_seats,)),  # each seat's latest, as its action
        Field("stances", 1, (most_seats, most_seats)),  # the latest, by speaker and target
    ]


def view_dtype(fields: Sequence[Field]) -> np.dtype[Any]:
    return np.dtype([(name, np.int8, shape) for name, _, shape in fields])


def view_space(fields: Sequence[Field]) -> Box:
    highs = [np.full(shape, high, np.int8).ravel() for _, high, shape in fields]
    return Box(NONE, np.concatenate(highs), dtype=np.int8)


def state_dtype(
    public: Sequence[Field], hidden: Sequence[tuple[Any, ...]], private: Sequence[Field] = ()
) -> np.dtype[Any]:
    """The given fields and the shared hidden ones. `secrets` has `private` for each seat.

    The fields `public` and `private` are the same memory as bytes.
    """
    shown = view_dtype(public)
    most_seats = shown["alive"].shape
    shared: list[tuple[Any, ...]] = [
        ("rng", np.uint64, (1,)),
        ("turn", np.int8),
        ("talk", np.int8),
        ("remarks_left", np.int16),
        ("ballot_phase", np.int8),
        ("voters", np.int32),  # a bit for each seat that has yet to vote
        ("ballots", np.int8, most_seats),
        ("roles", np.int8, most_seats),
        ("roles_scripted", np.bool_),
    ]
    if private:
        shared.append(("secrets", view_dtype(private), most_seats))
    whole = np.dtype([*shown.descr, *shared, *hidden], align=True)
    fields: dict[str, Any] = {
        name: (whole[name], offset(whole, name)) for name in whole.names or ()
    }
    fields["public"] = (np.int8, shown.itemsize), 0
    if private:
        each = view_dtype(private).itemsize
        fields["private"] = (np.int8, (*most_seats, each)), offset(whole, "secrets")
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets}
    dtype: np.dtype[Any] = np.dtype(layout | {"itemsize": whole.itemsize}, align=True)
    return dtype


def seats_in(seats: int) -> list[int]:
    """The members of a bit mask."""
    return [seat for seat in range(seats.bit_length()) if seats >> seat & 1]


@compiled
def deal_roles(state: Record) -> None:
    """A script takes as many random numbers as a shuffle, so it changes nothing else."""
    for seat in range(state.players - 1, 0, -1):
        other = randint(state.rng, seat + 1)
        if not state.roles_scripted:
            state.roles[seat], state.roles[other] = state.roles[other], state.roles[seat]


@compiled
def living(table: Record) -> int:
    """As a bit mask."""
    seats = 0
    for seat in range(len(table.alive)):
        seats |= table.alive[seat] << seat
    return seats


@compiled
def holders(state: Record, first_role: int, last_role: int) -> int:
    """The seats, dead or alive, whose role's number is in a range, as a bit mask."""
    seats = 0
    for seat in range(state.players):
        seats |= (first_role <= state.roles[seat] <= last_role) << seat
    return seats


@compiled
def spread(seats: int, flags: Array, players: int) -> None:
    """Write a bit mask as a 0 or 1 for each seat."""
    for seat in range(players):
        flags[seat] = seats >> seat & 1


@compiled
def gather(values: Array, value: int) -> int:
    """The seats that have a value, as a bit mask."""
    seats = 0
    for seat in range(len(values)):
        seats |= (values[seat] == value) << seat
    return seats


@compiled
def count_bits(bits: int) -> int:
    count, rest = 0, np.int64(bits)
    while rest:
        rest &= rest - 1
        count += 1
    return count


@compiled
def next_among(seats: int, seat: int) -> int:
    """The first member of a bit mask, which is not empty, after `seat` round the table."""
    following = seat + 1 if seats >> (seat + 1) else 0
    while not seats >> following & 1:
        following += 1
    return following


@compiled
def any_of(stream: Stream, seats: int) -> int:
    """A random member of a bit mask, which is not empty. It always takes one random number."""
    seat = NONE
    for _ in range(randint(stream, count_bits(seats)) + 1):
        seat = next_among(seats, seat)
    return seat


@compiled
def finish(state: Record, log: Record, winners: int) -> None:
    """End the game. The living and the dead are paid alike."""
    state.turn = OVER
    for seat in range(state.players):
        pay(log, seat, 1.0 if winners >> seat & 1 else -1.0)
