"""The records that every social game extends, and the rules about its seats.

A game's state begins with its public fields, and so does each seat's view. Showing them is then
one copy, and a function that reads only public fields takes a state or a view alike.
"""

from typing import Annotated, NamedTuple

from llm_envs.compiled.events import Log, emit, event, pay
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Bool, Int8, Int8s, Int16, Int32, Record, Shape
from llm_envs.compiled.rng import Stream, randint
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.compiled.views import NONE as NONE
from llm_envs.compiled.views import High as High
from llm_envs.core.events import EVERYONE, MAX_SEATS
from llm_envs.core.state import OVER


class Table(Record):
    """The first public fields. A game declares them again, with its own shapes and bounds."""

    players: Int8
    alive: Annotated[Int8s, Shape(MAX_SEATS)]
    remarks: Annotated[Int8s, Shape(MAX_SEATS)]  # each seat's latest, as its action
    stances: Annotated[Int8s, Shape(MAX_SEATS, MAX_SEATS)]  # the latest, by speaker and target


class SocialState(Table):
    """The state that talk and ballots need.

    A game's state names this base first and its public record last, which puts the public fields,
    `phase` among them, at the front.
    """

    phase: Int8
    rng: Stream
    turn: Int8
    talk: Int8  # rounds of discussion before each ballot
    remarks_left: Int16
    ballot_phase: Int8  # the phase that follows the discussion
    voters: Int32  # the seats that have yet to vote
    ballots: Annotated[Int8s, Shape(MAX_SEATS)]
    roles: Annotated[Int8s, Shape(MAX_SEATS)]
    roles_scripted: Bool


@event("end")
class End(NamedTuple):
    ending: int
    """A member of the game's `Ending`."""


@compiled
def deal_roles(state: SocialState) -> None:
    """Shuffle the roles. Scripted roles use up the same random numbers, so the rest is alike."""
    for seat in range(state.players - 1, 0, -1):
        other = randint(state.rng, seat + 1)
        if not state.roles_scripted:
            state.roles[seat], state.roles[other] = state.roles[other], state.roles[seat]


@compiled
def living(table: Table) -> int:
    """The set of living seats."""
    seats = 0
    for seat in range(len(table.alive)):
        seats |= table.alive[seat] << seat
    return seats


@compiled
def role_holders(state: SocialState, first_role: int, last_role: int) -> int:
    """The set of seats, dead or alive, whose role's number is in a range."""
    seats = 0
    for seat in range(state.players):
        seats |= (first_role <= state.roles[seat] <= last_role) << seat
    return seats


@compiled
def flag_seats(seats: int, flags: Int8s, players: int) -> None:
    """Write a set of seats as a 0 or 1 for each player."""
    for seat in range(players):
        flags[seat] = seats >> seat & 1


@compiled
def seats_with(values: Int8s, value: int) -> int:
    """The set of seats whose entry has this value."""
    seats = 0
    for seat in range(len(values)):
        seats |= (values[seat] == value) << seat
    return seats


@compiled
def random_seat(stream: Stream, seats: int) -> int:
    """A random member of a set that is not empty. It always takes one random number."""
    seat = NONE
    for _ in range(randint(stream, count_seats(seats)) + 1):
        seat = next_among(seats, seat)
    return seat


@compiled
def finish(state: SocialState, log: Log, ending: int, winners: int) -> None:
    """End the game. The living and the dead are paid alike."""
    emit(log, EVERYONE, NONE, End(ending))
    state.turn = OVER
    for seat in range(state.players):
        pay(log, seat, 1.0 if winners >> seat & 1 else -1.0)
