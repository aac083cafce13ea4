"""A simultaneous choice. Until the last voter has chosen, nothing that any seat sees changes."""

from llm_envs.compiled.jit import Record, compiled
from llm_envs.core.types import Mask
from llm_envs.games.social.table import NONE, count_bits, gather, next_among


@compiled
def open_ballot(state: Record, phase: int, voters: int) -> None:
    state.phase, state.voters = phase, voters
    for seat in range(len(state.ballots)):
        state.ballots[seat] = NONE
    state.turn = next_among(voters, NONE)


@compiled
def clear_mask(state: Record, seat: int, mask: Mask) -> bool:
    """True if the seat has a move to be written into it: it is on turn, or has yet to vote."""
    for action in range(len(mask)):
        mask[action] = 0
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
def show_ballots(state: Record, row: int) -> None:
    """Enter them in the public field `votes`."""
    for seat in range(len(state.ballots)):
        state.votes[row, seat] = state.ballots[seat]


@compiled
def chose(state: Record, choice: int) -> int:
    """The seats that made a choice, as a bit mask."""
    return gather(state.ballots, choice)


@compiled
def most_chosen(state: Record, voters: int) -> int:
    """The seats for which most of `voters` chose, as a bit mask. Several mean a tie."""
    seats = most = 0
    for seat in range(state.players):
        votes = count_bits(chose(state, seat) & voters)
        if votes > most:
            seats, most = 0, votes
        seats |= (votes == most) << seat
    return seats
