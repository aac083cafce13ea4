"""Events, and who may see them."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

# An audience is a bit mask of seats. The spectator has the bit after the last seat's.
MAX_SEATS = 16
SPECTATOR = MAX_SEATS
EVERYONE = -1
NOBODY = 0

SPEECH = "say"

EventClass = TypeVar("EventClass", bound=type)
EVENT_KINDS: dict[type, str] = {}


def event(kind: str) -> Callable[[EventClass], EventClass]:
    """Mark a NamedTuple as the `data` of the events of one `kind`."""

    def register(cls: EventClass) -> EventClass:
        EVENT_KINDS[cls] = kind
        return cls

    return register


@event(SPEECH)
class Speech(NamedTuple):
    text: str


class Event(NamedTuple):
    """Something that `seat` did, or that happened to it."""

    kind: str
    audience: int
    seat: int
    data: tuple[Any, ...] = ()

    def reaches(self, reader: int) -> bool:
        return bool(self.audience >> reader & 1)


class EventCursor:
    """A place in a game's events, for somebody who follows them as they come."""

    def __init__(self, events: Callable[[], list[Event]]) -> None:
        self._events = events
        self.position = 0

    def read(self) -> list[Event]:
        """The events since the last call."""
        news = self._events()[self.position :]
        self.position += len(news)
        return news


def everyone_but(seat: int) -> int:
    """The audience of the spectator and all other seats."""
    return EVERYONE & ~(1 << seat)


def agent_name(seat: int) -> str:
    return f"player_{seat}"
