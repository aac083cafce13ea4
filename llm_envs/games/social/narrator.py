"""What a reader of a social game is shown: their notes, the position, the record and the talk."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from llm_envs.core.events import SPEECH, Event
from llm_envs.core.narration import SharedNarrator
from llm_envs.core.wording import speech_line
from llm_envs.games.social.conversation import Conversation

# The same few phrases are needed over and over.
remembered = lru_cache(maxsize=2**14)


class Phrase(NamedTuple):
    sentence: str
    entry: str = ""
    """What the event adds to the public record or, if it is private, to the seat's own notes."""
    spoken: bool = False
    """Whether the sentence is a line of the talk, which is forgotten in time."""


def flat(event: Event) -> tuple[Any, ...]:
    """The kind and the data, for a `match`."""
    return event.kind, *event.data


@dataclass(slots=True)
class _Secrets:
    heard: int = 0
    notes: str = ""
    talk: Conversation | None = None


class SocialNarrator(SharedNarrator):
    def __init__(self, players: int) -> None:
        self.players = players
        self.talk = Conversation(players)
        self._record = self._ending = self._position = self._shared = ""
        self._secrets: defaultdict[int, _Secrets] = defaultdict(_Secrets)

    @abstractmethod
    def phrase(self, event: Event) -> Phrase: ...

    @abstractmethod
    def follow(self, event: Event) -> None:
        """Keep up with a public event that is neither a remark nor speech."""

    @abstractmethod
    def position(self) -> str:
        """Ending with the heading of the record."""

    def hear(self, event: Event) -> None:
        kind, _, seat, data = event
        self._shared = ""
        if kind == "remark":
            self.talk.hear_remark(seat, data[0], data[1])
        elif kind == SPEECH:
            self.talk.hear_line(speech_line(event))
        else:
            sentence, entry, spoken = self.phrase(event)
            self._record += entry
            self.follow(event)
            if spoken:
                self.talk.hear_line(sentence)
            else:
                self._position = ""
            if kind == "end":
                self._ending = f"\n\nGame over. {sentence}"

    def text_for(self, reader: int, secrets: list[Event]) -> str:
        if not self._shared:
            self._position = self._position or self.position()
            self._shared = f"{self._position}{self._record}{self.talk.text()}"
        if not secrets:
            return self._shared + self._ending
        own = self._secrets[reader]
        if own.heard < len(secrets):
            self._note(own, secrets)
        aside = own.talk.text("Private talk of your team") if own.talk else ""
        return f"{own.notes}\n\n{self._shared}{aside}{self._ending}"

    def _note(self, own: _Secrets, secrets: list[Event]) -> None:
        for event in secrets[own.heard :]:
            said = event.kind == SPEECH
            sentence, entry, spoken = (speech_line(event), "", True) if said else self.phrase(event)
            own.notes += entry
            if spoken:
                own.talk = own.talk or Conversation(self.players)
                own.talk.hear_line(sentence)
        own.heard = len(secrets)
