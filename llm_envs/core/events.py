"""Events, and who may see them."""

from typing import Any, NamedTuple

# An audience is a bit mask of seats. Only EVERYONE includes the spectator.
MAX_SEATS = 16
SPECTATOR = MAX_SEATS
EVERYONE = -1
NOBODY = 0

SPEECH = "say"


class Event(NamedTuple):
    """Something that `seat` did, or that happened to it."""

    kind: str
    audience: int
    seat: int
    data: tuple[Any, ...] = ()

    def reaches(self, reader: int) -> bool:
        return bool(self.audience >> reader & 1)


def agent_name(seat: int) -> str:
    return f"player_{seat}"
