"""Handing a game's events to its narrators: each event once, and only to its audience."""

from abc import abstractmethod
from collections import defaultdict

from llm_envs.core.events import EVERYONE, SPECTATOR, Event
from llm_envs.core.wording import Narrator, Wording


class SharedNarrator(Narrator):
    """Hears the public events on behalf of all readers, which is faster at a large table."""

    @abstractmethod
    def text_for(self, reader: int, secrets: list[Event]) -> str:
        """The position for a reader who has also seen `secrets`."""

    def hear_all(self, events: list[Event]) -> None:
        """Take in all that has happened since the last text was read."""
        for event in events:
            self.hear(event)

    def text(self) -> str:
        return self.text_for(SPECTATOR, [])


class Narration:
    def __init__(self, wording: Wording, seats: int) -> None:
        self._wording = wording
        public = wording.narrator(SPECTATOR)
        self._shared = public if isinstance(public, SharedNarrator) else None
        self._heard = 0
        self._secrets: defaultdict[int, list[Event]] = defaultdict(list)
        self._readers = (1 << seats) - 1 | 1 << SPECTATOR
        self._own: dict[int, tuple[Narrator, int]] = {}

    def text(self, reader: int, events: list[Event]) -> str:
        if shared := self._shared:
            if self._heard < len(events):
                self._share(shared, events)
            return shared.text_for(reader, self._secrets[reader])
        narrator, heard = self._own.get(reader) or (self._wording.narrator(reader), 0)
        for event in events[heard:]:
            if event.reaches(reader):
                narrator.hear(event)
        self._own[reader] = narrator, len(events)
        return narrator.text()

    def _share(self, narrator: SharedNarrator, events: list[Event]) -> None:
        public = []
        for event in events[self._heard :]:
            audience = event.audience
            if audience == EVERYONE:
                public.append(event)
                continue
            audience &= self._readers
            while audience:
                seat = audience.bit_length() - 1
                self._secrets[seat].append(event)
                audience ^= 1 << seat
        narrator.hear_all(public)
        self._heard = len(events)
