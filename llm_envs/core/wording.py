"""A game's words: what a seat reads, and how its moves are named and recognised.

Nothing here is given a game's state. Text comes from the events that its reader may see, and moves
are named and read from one seat's observation.
"""

import copy
import json
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from llm_envs.core.composers import Composer
from llm_envs.core.errors import IllegalMove, InvalidReply, unknown
from llm_envs.core.events import SPECTATOR, SPEECH, Event, agent_name
from llm_envs.core.moves import Move
from llm_envs.core.types import Observation

Fault: TypeAlias = Literal["invalid", "cut_off", "refused"]
MOST_MENTIONS = 10_000
"""A reply with more mentions of moves is taken for a model stuck in a loop."""

MEMORY = "memory"
"""The private field of a reply that its own seat is shown at its next turn."""
MEMORY_PLACEHOLDER = "<notes for your next turn>"

# Speech is quoted within a line, so no player can write such a line for another.
_READER = re.compile(r"^You are (player_\d+)", re.MULTILINE)


class Narrator(ABC):
    """What turns one reader's events into the text of its position."""

    @abstractmethod
    def hear(self, event: Event) -> None:
        """Take in the next event that the reader may see."""

    @abstractmethod
    def text(self) -> str:
        """The position as the reader knows it, of bounded length however long the game."""


class Mention(NamedTuple):
    """A place in a reply that names a move, legal or not, in a normal form."""

    start: int
    end: int
    name: str
    unmistakable: bool = False
    """It is so unlike prose, as a whole list of answers is, that it needs no label or "I"."""


class Wording(ABC):
    """A game's text: its rules, its events as sentences, and the names of its moves."""

    rules: str
    """The rules in prose: the same for every seat and turn, so that a provider can cache them."""
    has_speech = False
    """Whether a seat may ever speak."""
    private_fields: Mapping[str, str] = MappingProxyType({})
    """Further text fields of a reply, with their placeholders, which no other seat sees."""
    needs_memory = False
    """Whether a model keeps a memory unless told otherwise: where plans span many turns."""

    def for_player(self, speech: bool = True, memory: bool | None = None) -> Self:
        """These words for a player who is not asked to speak, or who keeps a memory."""
        wording = copy.copy(self)
        wording.has_speech = self.has_speech and speech
        if (self.needs_memory if memory is None else memory) and not isinstance(
            self, FreeformWording
        ):
            wording.private_fields = {**self.private_fields, MEMORY: MEMORY_PLACEHOLDER}
        return wording

    def for_one_question(self) -> Self:
        """These words for a decision on its own, where only the move counts."""
        wording = self.for_player(speech=False, memory=False)
        wording.private_fields = {}
        return wording

    def asked_fields(self, observation: Observation) -> list[str]:
        """The game's private fields that this decision asks for."""
        return [name for name in self.private_fields if name != MEMORY]

    def narrator(self, reader: int) -> Narrator:
        """A fresh narrator for a seat or the SPECTATOR."""
        return Chronicle(self, reader)

    @abstractmethod
    def narrate(self, event: Event) -> str:
        """One of the game's own events as a sentence."""

    @abstractmethod
    def move_name(self, action: int, observation: Observation) -> str:
        """The canonical name of an action."""

    def full_name(self, move: Move, observation: Observation) -> str:
        """The canonical name of a whole move. A game whose moves have amounts adds those."""
        return self.move_name(move.action, observation)

    def action_named(self, name: str, observation: Observation) -> int:
        """The legal action that `move_name` gives this name."""
        actions = np.flatnonzero(observation["action_mask"]).tolist()
        named = {self.move_name(action, observation): action for action in reversed(actions)}
        if name not in named:
            raise IllegalMove(unknown("legal action", name, reversed(named)))
        return int(named[name])

    def legal_moves(self, observation: Observation) -> list[str]:
        """The names of the legal moves."""
        actions = np.flatnonzero(observation["action_mask"]).tolist()
        return [self.move_name(action, observation) for action in actions]

    def lists_every_move(self, observation: Observation) -> bool:
        """Whether `legal_moves` is complete. It is not where a reply may name any amount."""
        return True

    def move_pattern(self, observation: Observation) -> str | None:
        """A regular expression for the names of the moves, where they cannot all be listed."""
        return None

    def composers(self, observation: Observation) -> list[Composer]:
        """Forms in which a person may fill in a move, such as a bet or a trade."""
        return []

    def move_note(self, name: str, observation: Observation) -> str:
        """A few words that a person is shown beside a legal move's name, such as its price."""
        return ""

    def question(self, observation: Observation) -> str:
        """What the seat is asked. It shows no move that could be echoed as an answer."""
        return self.offer(", ".join(self.legal_moves(observation)))

    def offer(self, names: str) -> str:
        """The sentence around a list of the legal moves."""
        return f"Your move. Choose one of: {names}."

    def task(self, observation: Observation) -> str:
        """What a person is asked who has the moves as buttons, and so needs no list or format."""
        asked = self.question(observation)
        return "" if asked == Wording.question(self, observation) else asked

    def may_speak(self, observation: Observation) -> bool:
        """Whether the seat may speak with this move."""
        return self.has_speech

    def may_speak_with(self, move: Move, observation: Observation) -> bool:
        """Whether a reply's speech is kept, for a game in which that depends on the move made."""
        return self.may_speak(observation)

    def fallback(self, observation: Observation) -> Move | None:
        """The move for a player who gives none, or None for a random legal one."""
        return None

    def exact_move(self, name: str, observation: Observation) -> Move | None:
        """The legal move with just this name, if any. It is tried first on every reply."""
        for action in observation["action_mask"].nonzero()[0].tolist():
            if self.move_name(action, observation) == name:
                return Move(action, name=name)
        return None

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        """Every move that `text` names, in order, each with its verb, as in "fire at E5".

        The text has no markup. The reader of replies decides which mention, if any, is declared.
        """
        actions = range(len(observation["action_mask"]))
        names = {self.move_name(action, observation).lower() for action in actions}
        choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        for match in re.finditer(rf"(?<![\w-])(?:{choices})(?!\w)", text, re.IGNORECASE):
            yield Mention(*match.span(), match[0].lower())

    def move(self, name: str, observation: Observation) -> Move:
        """The legal move that a mention names, or InvalidReply with the reason."""
        for action in np.flatnonzero(observation["action_mask"]).tolist():
            canonical = self.move_name(action, observation)
            if canonical.lower() == name:
                return Move(action, name=canonical)
        raise InvalidReply(f"{name} is not a legal move now.")

    def move_details(self, fields: Mapping[str, Any]) -> str:
        """The part of a move that a JSON reply gives in this game's own fields, as prose."""
        return ""

    def field_problem(self, name: str, value: object, observation: Observation) -> str:
        """What to tell a player whose private field cannot be read, or "" if it can."""
        return ""


class FreeformWording(Wording):
    """The wording of a game that asks for free text, not JSON.

    `rules` and `question` are then the whole prompt, in any language. There is no speech.
    """

    def answer_line(self, name: str, observation: Observation) -> str:
        """A reply that gives the named move and no more, in the form that the prompt asks for."""
        return name

    def move_on_line(self, reply: str, observation: Observation) -> Move | None:
        """The legal move whose `answer_line` is the whole reply, if any. It spares the search."""
        return None

    def task(self, observation: Observation) -> str:
        # A puzzle may end with its own request.
        return self.question(observation) or observation["text"].rstrip().rpartition("\n")[2]

    @abstractmethod
    def no_answer(self, observation: Observation) -> str:
        """The reason given for a reply that declares no move, in the prompt's language."""

    @abstractmethod
    def correction(self, fault: Fault, problem: str, observation: Observation) -> str:
        """What to tell a player whose reply could not be used."""


class Chronicle(Narrator):
    """The reader's events, a line each. Of a long game it keeps the first and the latest."""

    FIRST, LATEST = 20, 200

    def __init__(self, wording: Wording, reader: int) -> None:
        self._wording = wording
        self._first = [] if reader == SPECTATOR else [f"You are {agent_name(reader)}."]
        self._latest: deque[str] = deque(maxlen=self.LATEST)
        self._dropped = 0

    def hear(self, event: Event) -> None:
        self._dropped += len(self._latest) == self.LATEST
        lines = self._first if len(self._first) < self.FIRST else self._latest
        lines.append(speech_line(event) if event.kind == SPEECH else self._wording.narrate(event))

    def text(self) -> str:
        gap = [f"({self._dropped} events are left out.)"] if self._dropped else []
        return "\n".join([*self._first, *gap, *self._latest])


def quote(text: str) -> str:
    """`text` in quotes on one line, with all that could break out of the line escaped."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)


def reader_of(text: str) -> str:
    """The agent that a seat's text addresses, or "" if it names none."""
    found = _READER.search(text)
    return found[1] if found else ""


def speech_line(event: Event) -> str:
    """A speech event as one line, which shows who spoke."""
    return f"{agent_name(event.seat)} says: {quote(event.data[0])}"
