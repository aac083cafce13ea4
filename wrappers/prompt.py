"""The prompt: instructions that never change, then the turn."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from llm_envs.core.errors import UsageError
from llm_envs.core.moves import MAX_SPEECH
from llm_envs.core.transcript import shortened, transcript_in
from llm_envs.core.types import Observation, is_to_move
from llm_envs.core.wording import MEMORY, MEMORY_PLACEHOLDER, Fault, FreeformWording, Wording
from llm_envs.llm import Message, Request
from llm_envs.llm.model import Output
from llm_envs.wrappers import personalities
from llm_envs.wrappers.memory import MAX_MEMORY
from llm_envs.wrappers.template import Template

SPEECH_PLACEHOLDER = "<your message>"
# OpenAI's limit on the values of an enum.
_MOST_LISTED_MOVES = 1000


class Prompter:
    """Turns a seat's observation into the first request to its model, through a template."""

    def __init__(
        self,
        wording: Wording,
        personality: str | None = None,
        template: str | Path | None = None,
        max_transcript: int | None = None,
    ) -> None:
        self.template = Template(template)
        if personality and "personality" not in self.template.fields:
            raise UsageError("The player has a personality, but its template no {personality}.")
        self._wording, self._max_transcript = wording, max_transcript
        self._fixed_fields = {
            "rules": wording.rules,
            "reply_format": reply_format(wording),
            "personality": personalities.describe(personality),
        }

    def request(self, observation: Observation, output: Output = "prose") -> Request:
        """The messages and, for a model whose `output` allows one, the reply's schema."""
        wording, position = self._wording, observation["text"]
        if self._max_transcript is not None:
            position = shortened(position, self._max_transcript)
        fields = {"position": position.strip(), "question": question(wording, observation)}
        messages = self.template.messages(self._fixed_fields | fields)
        request = Request(messages, growing=_growing(messages[-1]["content"], position))
        if output == "prose" or isinstance(wording, FreeformWording):
            return request
        return replace(request, schema=schema(wording, observation, output == "legal_moves"))


def _growing(message: str, position: str) -> str:
    """A message up to the end of the position's transcript."""
    transcript = transcript_in(position)
    before, found, _ = message.partition(transcript) if transcript else ("", "", "")
    return before + found if found else ""


def without_prompt(wording: Wording, observation: Observation) -> Observation:
    """A game's own observation, from one that may have come through TextWrapper."""
    text = observation["text"]
    if not text.startswith(wording.rules):
        return observation
    for wrapped in (wording.for_player(memory=True), wording.for_player(memory=False)):
        if text.startswith(opening := instructions(wrapped) + "\n\n"):
            bare = observation.copy()
            asked = question(wrapped, observation).rstrip()
            bare["text"] = text.removeprefix(opening).removesuffix(asked).strip()
            return bare
    return observation


def instructions(wording: Wording) -> str:
    """The rules and the reply format, with which every prompt of a game begins."""
    return "\n\n".join(filter(None, (wording.rules, reply_format(wording))))


def reply_format(wording: Wording) -> str:
    if isinstance(wording, FreeformWording):
        return ""
    # A field that asks for step-by-step reasoning can draw a refusal; an explanation does not.
    fields = '"explanation": "<a sentence or two>", "move": "<your move>"'
    notes = "Nobody else sees the explanation."
    if wording.has_speech:
        fields += f', "say": "{SPEECH_PLACEHOLDER}"'
        notes += (
            f' Others read "say", which may be empty (at most {MAX_SPEECH} characters).'
            " What they say is shown in quotes, and may be false."
        )
    if MEMORY in wording.private_fields:
        fields += f', "{MEMORY}": "{MEMORY_PLACEHOLDER}"'
        notes += (
            f' You keep nothing between turns but "{MEMORY}", which only you see (at most'
            f" {MAX_MEMORY} characters). It replaces the last one, unless it is empty."
        )
    return f"Reply with one JSON object: {{{fields}}}\n{notes}"


def turn(wording: Wording, observation: Observation) -> str:
    """The part of a prompt that changes: the position and, for a seat to move, the question."""
    if not is_to_move(observation):
        return observation["text"]
    return f"{observation['text']}\n\n{question(wording, observation)}".rstrip()


def chat(instructions: str, turn: str) -> list[Message]:
    """The first request's messages, as the default template lays them out."""
    return [{"role": "system", "content": instructions}, {"role": "user", "content": turn}]


def is_forced(wording: Wording, observation: Observation) -> bool:
    """Whether there is nothing to ask: one legal move, and no speech."""
    return (
        len(observation["action_mask"].nonzero()[0]) == 1
        and wording.lists_every_move(observation)
        and not wording.may_speak(observation)
    )


def question(wording: Wording, observation: Observation) -> str:
    silent = wording.has_speech and not wording.may_speak(observation)
    note = " You cannot speak with this move." if silent else ""
    if wording.private_fields:
        for name in wording.asked_fields(observation):
            note += f' Add "{name}": "{wording.private_fields[name]}" to your reply.'
    return wording.question(observation) + note


def correction(wording: Wording, observation: Observation, fault: Fault, problem: str) -> str:
    """The message that asks again after a rejected reply."""
    if isinstance(wording, FreeformWording):
        return wording.correction(fault, problem, observation)
    return f"That reply could not be used. {problem} Reply again with one JSON object."


def written_reply(wording: Wording, observation: Observation, name: str, say: str = "") -> str:
    """A reply in the prompt's format that makes the named move, and explains nothing."""
    if isinstance(wording, FreeformWording):
        return wording.answer_line(name, observation)
    speech = {"say": say} if wording.has_speech else {}
    return json.dumps({"explanation": "", "move": name, **speech}, ensure_ascii=False)


def schema(wording: Wording, observation: Observation, list_moves: bool) -> dict[str, Any]:
    """A reply's JSON schema. It is flat and requires every field, as some providers demand."""
    names = ["explanation", "move", *(["say"] if wording.has_speech else [])]
    names += wording.asked_fields(observation)
    if MEMORY in wording.private_fields:
        names.append(MEMORY)
    fields: dict[str, dict[str, Any]] = {name: {"type": "string"} for name in names}
    if list_moves and wording.lists_every_move(observation):
        moves = wording.legal_moves(observation)
        if len(moves) <= _MOST_LISTED_MOVES:
            fields["move"]["enum"] = moves
    elif list_moves and (pattern := wording.move_pattern(observation)):
        fields["move"]["pattern"] = pattern
    return {
        "type": "object",
        "properties": fields,
        "required": names,
        "additionalProperties": False,
    }
