"""The parts of redrawing a world that games with a public cast share."""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Record, as_bytes, copy_record, size_of
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array
from llm_envs.games.social.table import NONE, SocialState, random_seat
from llm_envs.games.social.talk import RoleState


@compiled
def random_minority(state: RoleState, size: int, members: int, others: int) -> int:
    """A uniformly random set of that many seats, with all of `members` and none of `others`."""
    while count_seats(members) < size:
        members |= 1 << random_seat(state.rng, (1 << state.players) - 1 & ~members & ~others)
    return members


@compiled
def deal_sides(state: RoleState, minority: int, first_role: int, kept: int) -> None:
    """Deal the cast anew: the roles from `first_role` on to `minority`, and the rest to the rest.

    The seats in `kept` keep their roles.
    """
    free = (1 << state.players) - 1 & ~kept
    for role in range(len(state.cast)):
        copies = state.cast[role]
        for seat in range(state.players):
            copies -= kept >> seat & 1 and state.roles[seat] == role
        for _ in range(copies):
            seat = random_seat(state.rng, free & (minority if role >= first_role else ~minority))
            state.roles[seat] = role
            free &= ~(1 << seat)


@compiled
def has_voted(state: SocialState, seat: int) -> bool:
    """Whether a seat that takes part in the ballot has a choice in it that is still hidden."""
    return state.voters != 0 and not state.voters >> seat & 1


def take_view(state: SocialState, own: Record, public_type: type[Record], view: Array) -> None:
    """Copy a view's public fields into a state, and the rest into a seat's secrets."""
    public = size_of(public_type)
    as_bytes(state)[:public] = view[:public]
    copy_record(own, view[public:])
    state.ballots[:] = NONE


def resume_ballot(state: SocialState, voters: int) -> None:
    """Open a ballot in which the voters before the seat on turn have chosen."""
    state.voters = voters >> state.turn << state.turn


def resume_discussion(state: SocialState, first: int, ballot_phase: int) -> None:
    """Take up a discussion at the seat on turn. No view shows the round, so it is the last."""
    speakers = [seat for seat, alive in enumerate(state.alive) if alive]
    state.remarks_left = (speakers.index(first) - speakers.index(state.turn) - 1) % len(
        speakers
    ) + 1
    state.ballot_phase = ballot_phase
