"""The prompt: instructions that never change, then the turn."""

from typing import Any

from llm_envs.core.moves import MAX_SPEECH
from llm_envs.core.types import Observation
from llm_envs.core.wording import Fault, FreeformWording, Wording

SPEECH_PLACEHOLDER = "<your message>"
# OpenAI's limit on the values of an enum.
_MOST_LISTED_MOVES = 1000


def instructions(wording: Wording) -> str:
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
    for name, placeholder in wording.private_fields.items():
        fields += f', "{name}": "{placeholder}"'
    return f"Reply with one JSON object: {{{fields}}}\n{notes}"


def turn(wording: Wording, observation: Observation) -> str:
    if not observation["action_mask"].any():
        return observation["text"]
    return f"{observation['text']}\n\n{question(wording, observation)}".rstrip()


def is_forced(wording: Wording, observation: Observation) -> bool:
    """Whether there is nothing to ask: one legal move, and no speech."""
    return (
        observation["action_mask"].sum() == 1
        and wording.lists_every_move(observation)
        and not wording.may_speak(observation)
    )


def question(wording: Wording, observation: Observation) -> str:
    silent = wording.has_speech and not wording.may_speak(observation)
    note = " You cannot speak with this move." if silent else ""
    return wording.question(observation) + note


def correction(wording: Wording, observation: Observation, fault: Fault, problem: str) -> str:
    if isinstance(wording, FreeformWording):
        return wording.correction(fault, problem, observation)
    return f"That reply could not be used. {problem} Reply again with one JSON object."


def schema(wording: Wording, observation: Observation, list_moves: bool) -> dict[str, Any]:
    """Flat, with every field required, which is all that every provider accepts."""
    names = ["explanation", "move", *(["say"] if wording.has_speech else [])]
    names += wording.private_fields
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
