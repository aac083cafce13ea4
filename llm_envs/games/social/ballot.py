"""A simultaneous choice. Until the last voter has chosen, nothing that any seat sees changes."""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8s
from llm_envs.compiled.seats import next_among
from llm_envs.core.types import Mask
from llm_envs.games.social.table import NONE, SocialState


@compiled
def open_ballot(state: SocialState, phase: int, voters: int) -> None:
    state.phase, state.voters = phase, voters
    for seat in range(len(state.ballots)):
        state.ballots[seat] = NONE
    state.turn = next_among(voters, NONE)


@compiled
def reopen_ballot(state: SocialState, voters: int) -> None:
    """Have these seats choose again in the open ballot, after the seat on turn."""
    state.voters |= voters


@compiled
def clear_mask(state: SocialState, seat: int, mask: Mask) -> bool:
    """Empty the mask. True if the seat has a move: it is on turn, or has yet to vote."""
    for action in range(len(mask)):
        mask[action] = 0
    return seat == state.turn or state.voters >> seat & 1 == 1


@compiled
def cast_ballot(state: SocialState, choice: int) -> bool:
    """Record the choice of the seat on turn. True if it was the last."""
    state.ballots[state.turn] = choice
    state.voters &= ~(1 << state.turn)
    if state.voters:
        state.turn = next_among(state.voters, state.turn)
    return state.voters == 0


@compiled
def show_ballots(state: SocialState, votes: Int8s) -> None:
    """Copy the ballots into a row of the public record."""
    for seat in range(len(votes)):
        votes[seat] = state.ballots[seat]
