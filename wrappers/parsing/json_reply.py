"""Decoding the JSON objects in a reply, and finding the moves inside them."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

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
_MOVER_KEYS = ("player", "player_id", "seat", "agent", "actor", "who", "by", "player_name",
    "voter", "speaker")  # fmt: skip
_MOVER = re.compile(r"(?:(?:player|seat|p)[ _]?)?0*(\d+)|opponent|villain|enemy")
_ANY_MOVE_TOOL = re.compile(r"move|act|play|submit|answer|choose|respond|deci")

_DEEPEST = 6
_LONGEST_REPAIR = 4000
_BALANCED = re.compile(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}")
_decoder = json.JSONDecoder(strict=False)

Fields = Mapping[str, Any]


class Turn(NamedTuple):
    """What it takes to find a seat's own move in an object."""

    details: Callable[[Fields], str]
    """The part of a move that is in the game's own fields, in words."""
    agent: str = ""
    """Whose turn it is. With "", any agent's move will do."""
    names_move: Callable[[str], bool] = bool
    """Whether some words hold a whole move."""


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
    value: object, turn: Turn, unread: Collection[str], depth: int = 0
) -> Iterator[tuple[Fields, str]]:
    """Each object down to those that give a move, with that move in words or "".

    Keys are in lower case. Those in `unread`, and those of drafts or history, are not entered.
    """
    value = _decoded(value)
    if depth > _DEEPEST or not isinstance(value, dict | list):
        return
    if isinstance(value, dict):
        fields = {} if _is_disowned(value) else _fields(value)
        move = _own_move({k: v for k, v in fields.items() if k not in unread}, turn)
        if move is None:
            fields, move = {}, ""
        yield fields, move
        entered = (key for key in fields if not move and key not in unread)
        value = [fields[key] for key in entered if not _is_aside(key)]
    for inner in value:
        yield from objects_within(inner, turn, unread, depth + 1)


def _own_move(fields: Fields, turn: Turn, depth: int = 0) -> str | None:
    """An object's move in words, or None for a record: with an outcome, or by another agent."""
    plain = {key: str(value) for key, value in fields.items() if isinstance(value, str | int)}
    outcomes = (f" {key}: {plain[key]}" for key in ("result", "outcome") if key in plain)
    has_move = not fields.keys().isdisjoint(MOVE_KEYS) and "answer" not in fields
    if has_move and any(map(gives_outcome, outcomes)):
        return None
    seats = {key: _MOVER.fullmatch(plain.get(key, "").strip().lower()) for key in _MOVER_KEYS}
    movers = {key: f"player_{seat[1]}" for key, seat in seats.items() if seat}
    words = _in_words({k: v for k, v in fields.items() if k not in movers}, turn, depth)
    if movers and not turn.names_move(words):
        # In {"move": "vote", "player": 2}, the player is the object that the move lacks.
        objects = [k for k in movers if turn.details(fields) != turn.details({**fields, k: None})]
        movers = {key: agent for key, agent in movers.items() if key not in objects}
        words = _in_words(fields, turn, depth) if objects else words
    return None if turn.agent and set(movers.values()) - {turn.agent} else words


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


def _in_words(fields: Fields, turn: Turn, depth: int) -> str:
    words = []
    if _is_disowned(fields):
        return ""
    for key in ("type", "name", "value", *MOVE_KEYS) if depth else MOVE_KEYS:
        value = _decoded(fields.get(key))
        if isinstance(value, dict) and depth < _DEEPEST:
            words.append(_own_move(_fields(value), turn, depth + 1) or "")
        else:
            items = value if isinstance(value, list) else [value]
            words.append(", ".join(str(x) for x in items if isinstance(x, str | int | float)))
    return " ".join(" ".join([*words, turn.details(fields)]).split())
