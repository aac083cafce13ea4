"""A simultaneous choice. Until the last voter has chosen, nothing that any seat sees changes."""

from llm_envs.core.jit import Record, compiled
from llm_envs.games.social.table import NONE, next_among


@compiled
def open_ballot(state: Record, voters: int) -> None:
    state.voters = voters
    for seat in range(len(state.ballots)):
        state.ballots[seat] = NONE
    state.turn = next_among(voters, NONE)


@compiled
def is_awaited(state: Record, seat: int) -> bool:
    """Whether the seat is on turn, or has yet to vote."""
    return bool(seat == state.turn or state.voters >> seat & 1)


@compiled
def cast(state: Record, choice: int) -> bool:
    """Record the choice of the seat on turn. True if it was the last."""
    state.ballots[state.turn] = choice
    state.voters &= ~(1 << state.turn)
    if state.voters:
        state.turn = next_among(state.voters, state.turn)
    return bool(state.voters == 0)


@compiled
def chose(state: Record, choice: int) -> int:
    """The seats that made a choice, as a bit mask."""
    seats = 0
    for seat in range(len(state.ballots)):
        seats |= (state.ballots[seat] == choice) << seat
    return seats
