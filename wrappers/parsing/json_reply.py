"""The JSON objects in a reply, and what their fields mean."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import json_repair

from llm_envs.core.errors import InvalidReply
from llm_envs.core.wording import Wording

SPEECH_KEYS = ("say", "chat", "message", "speech", "talk", "table_talk", "taunt")
REASONING_KEYS = ("explanation", "reasoning", "reason", "rationale", "thought", "thoughts")
_MOVE_KEYS = ("move", "action", "answer", "final_answer", "choice", "target", "shot", "attack")

_MOST_OBJECTS = 20
_LONGEST_REPAIR = 4000
_OPENING = re.compile(r"""\{\s*["'“]?[\w ]{1,40}["'”]?\s*:""")
_FIELD_IN_TEXT = re.compile(rf"""["']\s*:|\b(?:{"|".join(REASONING_KEYS)})\s*:""", re.IGNORECASE)
_decoder = json.JSONDecoder(strict=False)

Fields = Mapping[str, Any]


def split_objects(text: str) -> Iterator[str | Fields]:
    """The text in order, as prose and objects. Keys are in lower case."""
    position = 0
    for _ in range(_MOST_OBJECTS + 1):
        opening = _OPENING.search(text, position)
        if opening is None:
            break
        if opening.start() > position:
            yield text[position : opening.start()]
        try:
            fields, position = _decoder.raw_decode(text, opening.start())
            yield _lower_keys(fields)
        except (ValueError, RecursionError):
            position = text.rfind("}") + 1
            yield _repaired(text[opening.start() : position])
    else:
        raise InvalidReply("The reply has too many JSON objects.")
    if position < len(text):
        yield text[position:]


def is_one_object(text: str) -> bool:
    try:
        return isinstance(_decoder.decode(text), dict)
    except (ValueError, RecursionError):
        return False


def move_text(fields: Fields, wording: Wording) -> str:
    """The fields that give the move, as one line of prose."""
    parts = []
    for value in (fields[key] for key in _MOVE_KEYS if key in fields):
        if isinstance(value, dict):
            inner = _lower_keys(value)
            parts += [_as_prose(inner.get(key)) for key in ("type", "name", *_MOVE_KEYS)]
            parts.append(wording.move_details(inner))
        else:
            parts.append(_as_prose(value))
    return " ".join(" ".join([*parts, wording.move_details(fields)]).split())


def first_text(fields: Fields, keys: tuple[str, ...]) -> str:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")


def _repaired(text: str) -> Fields:
    """Single quotes, a trailing comma and the like are mended. A missing end is not guessed."""
    try:
        fields = json_repair.loads(text) if len(text) <= _LONGEST_REPAIR else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InvalidReply("The JSON is unfinished or malformed.")
    mended = _lower_keys(fields)
    # A lost quote can run the speech into the private field after it.
    if _FIELD_IN_TEXT.search(first_text(mended, SPEECH_KEYS)):
        raise InvalidReply("The JSON is malformed: check its quotes.")
    return mended


def _lower_keys(fields: Fields) -> Fields:
    return {key.strip().lower().replace(" ", "_"): value for key, value in fields.items()}


def _as_prose(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    return ", ".join(str(item) for item in values if isinstance(item, str | int | float))
