"""Decoding the JSON objects in a reply, and finding the moves inside them."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import json_repair

from llm_envs.core.errors import InvalidReply
from llm_envs.wrappers.parsing.declaration import HEDGE, OTHER_PLAYER, gives_outcome

# The last is often only the object of the move's verb.
MOVE_KEYS = ("move", "action", "answer", "answers", "decision", "choice", "shot", "attack",
    "target")  # fmt: skip
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "params", "action_input")
_CHOSEN = re.compile(r"^(?:final|my|chosen|selected|best|next)_?(?=[a-z]{4})")
_NOT_CHOSEN = re.compile(
    r"last|prev|prior|hist|legal|valid|possib|oppon|other|reject|consider|plan|avoid|worst|wrong"
    rf"|fallback|backup|expect|predict|their|{OTHER_PLAYER}"
)
# Fields by which an object disowns its own move.
_DISOWNING = re.compile(
    r"(?:is_)?(?:(?:confirm|commit|final|chosen|select|submit|execute)\w*: (?:false|no)"
    r"|(?:draft|tentative|hypothetical|example|rejected): (?:true|yes))"
    r"|status: (?:draft|tentative|rejected|cancell?ed|unconfirmed)"
)
_MOVER_KEYS = ("player", "player_id", "seat", "agent", "actor", "who", "by")
_MOVER = re.compile(r"(?:(?:player|seat)[ _]?)?0*(\d+)|opponent|villain|enemy")
_ANY_MOVE_TOOL = re.compile(r"move|act|play|submit|answer|choose|respond|deci")

_DEEPEST = 6
_LONGEST_REPAIR = 4000
_BALANCED = re.compile(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}")
_decoder = json.JSONDecoder(strict=False)

Fields = Mapping[str, Any]


def whole_object(text: str) -> Fields | None:
    """The object that `text` is, if it is valid JSON with nothing around it."""
    try:
        fields, end = _decoder.raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return fields if end == len(text) and isinstance(fields, dict) else None


def is_one_object(text: str) -> bool:
    return whole_object(text.strip()) is not None


def object_at(text: str, start: int) -> tuple[Fields, int, str]:
    """The object that begins at `start`, its end, and its source if that had to be mended."""
    try:
        return *_decoder.raw_decode(text, start), ""
    except (ValueError, RecursionError):
        # Single quotes, a trailing comma and the like are mended. A missing end is not guessed.
        whole = _BALANCED.match(text, start, start + _LONGEST_REPAIR)
    try:
        if whole and isinstance(fields := json_repair.loads(whole[0]), dict):
            return fields, whole.end(), whole[0]
    except (ValueError, RecursionError):
        pass
    raise InvalidReply("The JSON is unfinished or malformed.")


def objects_within(
    value: object,
    details: Callable[[Fields], str],
    unread: Collection[str],
    reader: str,
    depth: int = 0,
) -> Iterator[tuple[Fields, str]]:
    """Each object down to those that give a move, with that move in words or "".

    Keys are in lower case. Those in `unread`, and those of drafts or history, are not entered.
    """
    value = _decoded(value)
    if depth > _DEEPEST or not isinstance(value, dict | list):
        return
    if isinstance(value, dict):
        fields = {} if _is_disowned(value) else _fields(value)
        if _is_log_entry(fields, details, reader):
            fields = {}
        move = _in_words({k: v for k, v in fields.items() if k not in unread}, details)
        yield fields, move
        entered = (key for key in fields if not move and key not in unread)
        value = [fields[key] for key in entered if not _is_aside(key)]
    for inner in value:
        yield from objects_within(inner, details, unread, reader, depth + 1)


def _is_log_entry(fields: Fields, details: Callable[[Fields], str], reader: str) -> bool:
    """Whether an object records a move: one with its outcome, or by another agent than `reader`."""

    def is_object(key: str) -> bool:
        return details(fields) != details({**fields, key: None})

    for key, value in fields.items():
        if not isinstance(value, str | int):
            continue
        if key in ("result", "outcome") and gives_outcome(f" {key}: {value}"):
            return not fields.keys().isdisjoint(MOVE_KEYS) and "answer" not in fields
        mover = key in _MOVER_KEYS and _MOVER.fullmatch(str(value).strip().lower())
        # In {"move": "vote", "player": 2}, the game takes the player for the move's object.
        if mover and reader and f"player_{mover[1]}" != reader and not is_object(key):
            return True
    return False


def _is_aside(key: str) -> bool:
    return bool(_NOT_CHOSEN.search(key) or HEDGE.search(key.replace("_", " ")))


def _is_disowned(fields: Fields) -> bool:
    flags = (f"{key}: {value}" for key, value in fields.items() if isinstance(value, bool | str))
    return any(_DISOWNING.fullmatch(flag.lower()) for flag in flags)


def _decoded(value: object) -> object:
    is_encoded = isinstance(value, str) and value.lstrip().startswith("{")
    return (is_encoded and whole_object(str(value).strip())) or value


def _fields(given: Fields) -> dict[str, Any]:
    """The fields under their usual keys, with a tool call's arguments among them."""
    fields = {key.strip().lower().replace(" ", "_"): value for key, value in given.items()}
    for key in sorted(filter(_CHOSEN.match, fields), key=lambda each: each.startswith("final")):
        if key.startswith("final") or _CHOSEN.sub("", key) not in fields:
            fields[_CHOSEN.sub("", key)] = fields.pop(key)
    for key in _ARGUMENT_KEYS:
        if isinstance(arguments := _decoded(fields.get(key)), dict):
            del fields[key]
            tool = str(fields.pop("name", "") or fields.pop("tool", "") or fields.pop("action", ""))
            fields |= {inner.lower(): value for inner, value in arguments.items()}
            if fields.keys().isdisjoint(MOVE_KEYS[:-1]):
                verb = "" if _ANY_MOVE_TOOL.search(tool) else tool.rpartition(".")[2]
                words = (str(arguments.get(inner, "")) for inner in ("type", "value"))
                fields["action"] = " ".join([verb.replace("_", " "), *words])
    return fields


def _in_words(fields: Fields, details: Callable[[Fields], str], depth: int = 0) -> str:
    words = []
    if _is_disowned(fields):
        return ""
    for key in ("type", "name", "value", *MOVE_KEYS) if depth else MOVE_KEYS:
        value = _decoded(fields.get(key))
        if isinstance(value, dict) and depth < _DEEPEST:
            words.append(_in_words(_fields(value), details, depth + 1))
        else:
            items = value if isinstance(value, list) else [value]
            words.append(", ".join(str(x) for x in items if isinstance(x, str | int | float)))
    return " ".join(" ".join([*words, details(fields)]).split())
