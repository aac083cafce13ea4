"""Reading a reply: its move, its speech and its private reasoning, kept apart."""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from llm_envs.core.errors import InvalidReply
from llm_envs.core.moves import MAX_SPEECH, Move
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording, Wording
from llm_envs.wrappers.parsing import json_reply, prose
from llm_envs.wrappers.parsing.json_reply import REASONING_KEYS, SPEECH_KEYS
from llm_envs.wrappers.parsing.thinking import split_thinking
from llm_envs.wrappers.prompt import SPEECH_PLACEHOLDER

MAX_REPLY = 500_000
MAX_ANSWER = 50_000

# Speech in prose is a labelled quotation, or the rest of the line up to the next label.
_LABELS = "|".join((*REASONING_KEYS, "move", "action", "final", "answer", "private", "note"))
_SPEECH = re.compile(
    rf"""(?:^|(?<=[.!?|,;]\ ))[ \t*_-]{{0,8}}(?:{"|".join(SPEECH_KEYS).replace("_", "[ _]")})
    [*_]{{0,2}}:[*_]{{0,2}}[ \t]*
    (?: ["“](?P<quoted>[^"”]*)["”]
      | (?P<rest>.*?)(?=[*_(]{{0,2}}\b(?:{_LABELS})[*_]{{0,2}}:|$) )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_REPORTED_SPEECH = re.compile(r"""\b(?:says?|said|wrote):?\ ?["“][^"”]{0,1200}["”]""")
_LOOKALIKES = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"}
    | dict.fromkeys("\r\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}", "")
)


@dataclass(frozen=True)
class Reading:
    move: Move
    """With the speech, if the seat may speak."""
    reasoning: str
    """For the player's owner alone. It never enters the game."""
    notes: Mapping[str, Any]
    """The game's private fields that the reply gave, as it gave them."""
    problem: str = ""
    """A message for the model when the move is good but a private field could not be read."""


def read_reply(reply: str, wording: Wording, observation: Observation) -> Reading:
    """Raises InvalidReply, with a reason that can be shown to the reply's author."""
    if not observation["action_mask"].any():
        raise InvalidReply("It is not this player's turn.")
    if isinstance(wording, FreeformWording):
        answer, reasoning_text = split_freeform(reply)
        return Reading(wording.read_answer(answer, observation), reasoning_text, {})
    answer, thinking = _split_checked(reply)
    if len(answer) > MAX_ANSWER:
        raise InvalidReply(f"The answer is longer than {MAX_ANSWER:,} characters.")

    about_move, reasoning, speech = [], [thinking], ""
    notes: dict[str, Any] = {}
    for part in json_reply.split_objects(answer):
        if isinstance(part, str):
            part = _take_private_fields(part, wording, notes)
            for said in _SPEECH.finditer(part):
                speech = said["quoted"] or said["rest"] or ""
            unspoken = _SPEECH.sub("\n", part)
            about_move.append(_REPORTED_SPEECH.sub("said", unspoken))
            reasoning.append(unspoken.replace("```json", "").strip("` \n"))
        else:
            if move_text := json_reply.move_text(part, wording):
                about_move.append(f".\n{prose.FINAL_LABEL} {move_text}\n")
            reasoning.append(json_reply.first_text(part, REASONING_KEYS))
            notes |= {name: part[name] for name in wording.private_fields if name in part}
            if any(key in part for key in SPEECH_KEYS):
                speech = json_reply.first_text(part, SPEECH_KEYS)

    text = unicodedata.normalize("NFKC", "".join(about_move)).translate(_LOOKALIKES)
    move = wording.move(prose.chosen(text, wording.mentions(text, observation)), observation)
    # JSON escapes can hide a thinking tag from the first pass.
    speech, hidden = split_thinking(speech)
    if speech and speech != SPEECH_PLACEHOLDER and wording.may_speak(observation):
        if len(speech) > MAX_SPEECH:
            raise InvalidReply(f"What you say may have at most {MAX_SPEECH} characters.")
        move = replace(move, say=speech)
    return Reading(move, "\n".join(filter(None, [*reasoning, hidden])), notes)


def split_freeform(reply: str) -> tuple[str, str]:
    """The part of a free-text reply that gives the answer, and its reasoning.

    A reply that is one JSON object loses its reasoning fields, and has its escapes decoded.
    """
    answer, thinking = _split_checked(reply)
    unfenced = answer.removeprefix("```json").strip("` \r\n")
    reasoning = "\n".join(filter(None, (thinking, answer)))
    if json_reply.is_one_object(unfenced):
        fields = {key.lower(): value for key, value in json.loads(unfenced, strict=False).items()}
        given = {key: value for key, value in fields.items() if key not in REASONING_KEYS}
        answer = json.dumps(given, ensure_ascii=False)
    return answer.translate(_LOOKALIKES), reasoning


def _split_checked(reply: str) -> tuple[str, str]:
    if len(reply) > MAX_REPLY:
        raise InvalidReply(f"The reply is longer than {MAX_REPLY:,} characters.")
    return split_thinking(reply)


def _take_private_fields(text: str, wording: Wording, notes: dict[str, Any]) -> str:
    """`text` without the labelled private fields, which must not run on into the speech."""
    other_label = rf"[*_(]{{0,2}}\b(?:{_LABELS}|{'|'.join(SPEECH_KEYS)})[*_]{{0,2}}:"
    list_item = r"[ \t]*(?:[-*•] |[\w *]{1,16}: ?[\d.])"
    for name in wording.private_fields:
        label = rf"[*_(]{{0,2}}\b{name}[*_]{{0,2}}:[*_]{{0,2}}"
        field = re.compile(rf"(?i){label}((?:(?!{other_label})(?:.|\n(?={list_item})))*)")
        for value in field.findall(text):
            notes[name] = value.strip()
        text = field.sub("\n", text)
    return text
