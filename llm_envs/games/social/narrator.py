"""What a reader of a social game is shown: the talk, their notes, the position and the record."""

from abc import abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field

from llm_envs.core.events import Event, Speech
from llm_envs.core.narration import SharedNarrator
from llm_envs.core.transcript import Transcript
from llm_envs.core.wording import speech_line
from llm_envs.games.social.conversation import Conversation
from llm_envs.games.social.phrases import Phrase
from llm_envs.games.social.table import End
from llm_envs.games.social.talk import Remark

_TEAM_TALK = "Private talk of your team:"


@dataclass(slots=True)
class _Notebook:
    """What one reader has made of their private events."""

    heard: int = 0
    notes: str = ""
    talk: Transcript = field(default_factory=lambda: Transcript(heading=_TEAM_TALK))


class SocialNarrator(SharedNarrator):
    def __init__(self, players: int) -> None:
        self.players = players
        self.talk = Conversation(players)
        self._record = self._ending = self._summary = self._shared = ""
        self._notebooks: defaultdict[int, _Notebook] = defaultdict(_Notebook)

    @abstractmethod
    def phrase(self, event: Event) -> Phrase: ...

    @abstractmethod
    def follow(self, event: Event) -> None:
        """Bring the position up to date with a public event, other than a remark or speech."""

    @abstractmethod
    def summary(self) -> str:
        """The public position in words, ending with the heading of the record."""

    def hear(self, event: Event) -> None:
        data = event.data
        self._shared = ""
        if type(data) is Remark:
            self.talk.hear_remark(event.seat, data.stance, data.target)
        elif type(data) is Speech:
            self.talk.hear_line(speech_line(event))
        else:
            sentence, entry, spoken = self.phrase(event)
            self._record += entry
            self.follow(event)
            if spoken:
                self.talk.hear_line(sentence)
            else:
                self._summary = ""
            if type(data) is End:
                self._ending = f"\n\nGame over. {sentence}"

    def text_for(self, reader: int, secrets: list[Event]) -> str:
        if not self._shared:
            self._summary = self._summary or self.summary()
            self._shared = f"{self._summary}{self._record}{self.talk.stances()}"
        transcript = self.talk.transcript.text
        if not secrets:
            return f"{transcript}{self._shared}{self._ending}"
        own = self._notebooks[reader]
        if own.heard < len(secrets):
            self._note(own, secrets)
        return f"{transcript}{own.talk.text}{own.notes}\n\n{self._shared}{self._ending}"

    def _note(self, own: _Notebook, secrets: list[Event]) -> None:
        for event in secrets[own.heard :]:
            said = type(event.data) is Speech
            sentence, entry, spoken = (speech_line(event), "", True) if said else self.phrase(event)
            own.notes += entry
            if spoken:
                own.talk.add(sentence)
        own.heard = len(secrets)
