"""Sets of seats, as bit masks: seat 0 is the lowest bit."""

from llm_envs.compiled import numba_internals
from llm_envs.compiled.jit import inlined


@numba_internals.population_count
def count_seats(seats: int) -> int:
    return int(seats).bit_count()


@numba_internals.trailing_zeros
def lowest_seat(seats: int) -> int:
    """The first member of a set, which is not empty."""
    return int(seats & -seats).bit_length() - 1


@inlined
def next_among(seats: int, seat: int) -> int:
    """The first member of a set, which is not empty, after `seat` round the table."""
    later = seats >> (seat + 1) << (seat + 1)
    return lowest_seat(later if later else seats)


def seats_in(seats: int) -> list[int]:
    """The members of a set. Compiled code cannot call this."""
    return [seat for seat in range(seats.bit_length()) if seats >> seat & 1]
