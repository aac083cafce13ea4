"""Reading a reply: its move, its speech and its private reasoning, kept apart."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from llm_envs.core.errors import InvalidReply
from llm_envs.core.moves import MAX_SPEECH, Move
from llm_envs.core.types import Observation, is_to_move
from llm_envs.core.wording import MEMORY, FreeformWording, Wording, reader_of
from llm_envs.wrappers.parsing.declaration import declared
from llm_envs.wrappers.parsing.json_reply import Turn, whole_object
from llm_envs.wrappers.parsing.parts import MAX_REPLY, Parts
from llm_envs.wrappers.parsing.thinking import split_thinking
from llm_envs.wrappers.prompt import SPEECH_PLACEHOLDER

MAX_ANSWER = 50_000
_LONGEST_NAME = 80
_ASKED_FOR = frozenset(("explanation", "move", "say"))
_PRIVATE_ASIDE = re.compile(
    r"(?:[\n(\[]|(?<=[.!?]) )[*_]{0,2}"
    r"(?:reasoning|explanation|think|thought|private|secret|internal|beliefs|memory)\w*[*_]{0,2}:"
    r"|[\n(\[](?:private|internal)[\w ]{0,12}:",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Reading:
    """What a reply means."""

    move: Move
    """With the speech, if the seat may speak."""
    reasoning: str
    """For the player's owner alone. It never enters the game."""
    notes: Mapping[str, Any]
    """The private fields that the reply gave, as it gave them."""
    problem: str = ""
    """A message for the model when the move is good but a private field could not be read."""


def read_reply(reply: str, wording: Wording, observation: Observation) -> Reading:
    """The move that a reply declares, or InvalidReply with a reason to show its author."""
    if not is_to_move(observation):
        raise InvalidReply("It is not this player's turn.")
    reply = reply.strip()
    found = _read_exact(reply, wording, observation) or _read_any(reply, wording, observation)
    move, speech, reasoning, notes = found
    if speech and speech != SPEECH_PLACEHOLDER and wording.may_speak_with(move, observation):
        # JSON escapes can hide a thinking mark from the first pass.
        speech, hidden = split_thinking(speech)
        move = replace(move, say=_PRIVATE_ASIDE.split(speech, maxsplit=1)[0][:MAX_SPEECH].rstrip())
        reasoning = f"{reasoning}\n{hidden}".strip()
    problem = ""
    for name in notes:
        if name in wording.asked_fields(observation):
            problem = problem or wording.field_problem(name, notes[name], observation)
    return Reading(move, reasoning, notes, problem)


_Read = tuple[Move, str, str, dict[str, Any]]
"""The move, the speech, the reasoning and the notes."""


def _private_fields(wording: Wording) -> tuple[str, ...]:
    """A memory that nobody asked for is private all the same."""
    return (*wording.private_fields, MEMORY)


def _read_exact(reply: str, wording: Wording, observation: Observation) -> _Read | None:
    """Read a move's exact name, alone or in just the form that the prompt asks for."""
    if reply[:1] != "{":
        if isinstance(wording, FreeformWording) and (
            move := wording.move_on_line(reply, observation)
        ):
            return move, "", reply, {}
        move = wording.exact_move(reply, observation) if len(reply) <= _LONGEST_NAME else None
        return (move, "", "", {}) if move else None
    fields = (len(reply) <= MAX_ANSWER and whole_object(reply)) or {}
    notes: dict[str, Any] = {}
    if not _ASKED_FOR.issuperset(fields):
        notes = {name: fields[name] for name in _private_fields(wording) if name in fields}
        if not _ASKED_FOR.union(notes).issuperset(fields):
            return None
    name, speech, reasoning = (
        fields.get("move"),
        fields.get("say", ""),
        fields.get("explanation", ""),
    )
    if not (isinstance(name, str) and isinstance(speech, str) and isinstance(reasoning, str)):
        return None
    move = wording.exact_move(name, observation)
    return (move, speech, reasoning, notes) if move else None


def _read_any(reply: str, wording: Wording, observation: Observation) -> _Read:
    longest = MAX_REPLY if isinstance(wording, FreeformWording) else MAX_ANSWER
    turn = Turn(
        wording.move_details,
        reader_of(observation.get("text", "")),
        lambda words: any(wording.mentions(words, observation)),
    )
    parts = Parts(reply, turn, _private_fields(wording), longest)
    try:
        declaration = declared(parts.text, wording.mentions(parts.text, observation))
    except InvalidReply:
        if isinstance(wording, FreeformWording):
            raise InvalidReply(wording.no_answer(observation)) from None
        raise
    move = wording.move(declaration.names[0], observation)
    reasoning = "\n".join(filter(None, parts.reasoning))
    return move, parts.speech(declaration), reasoning, parts.notes
