"""Asking a model for its suspicions along with its move, and reading the answer."""

import re
import unicodedata
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from llm_envs.core.types import Array

FIELD = "beliefs"
_FORM = "<seat>: <probability>, <seat>: <probability>, ..."
PRIVATE_FIELDS = MappingProxyType({FIELD: _FORM})

_LONGEST = 4000
_SEAT_KEYS = ("seat", "seats", "player", "players", "id", "player_id", "name", "who")
_NOISE = re.compile(r"""[*`"'~≈{}\[\]]|(?<![a-z])(?:players?|seats?|p)[_ #\\]*(?=\d)""")
_REMARK = re.compile(r"\([a-z][^()]*\)")
_DECIMAL_COMMA = re.compile(r"(?<=[:= ]0),(?=\d++(?! ?[:=.]))")
_SEAT = r"\d{1,2}(?![\d%]|\.\d)"
_THROUGH = r"(?:-|\u2013|\.\.|\ to\ |\ through\ )"
_WHO = rf"""(?P<who>(?<![\d.-]){_SEAT}(?:(?:{_THROUGH}|,?\ (?:and|&)\ |[,/]\ ?){_SEAT}){{0,15}}
    | \b(?:others?|rest|else|remaining|all|every(?:one|body)|default)\b(?:\ players|\ seats)?)"""
_CHANCE = r"(?P<chance>\d*\.?\d+(?:e-\d\d?)?)(?:/(?P<out_of>[1-9]\d*))?(?!\.?\d)(?P<percent>\ ?%)?"
_SEAT_FIRST = re.compile(
    rf"""{_WHO} (?: (?:\ {{0,9}}(?:[:=(|→]|[-=]>|[-\u2013—]\ )\ {{0,9}}|\ (?:is|are|at)\ )
                    (?:(?:about|around|roughly|probability|maybe)\ )?
                  | \ (?=\d*\.\d|\d+%) )
    {_CHANCE} (?!\ ?[:=]|-\d)""",
    re.VERBOSE | re.ASCII,
)
_CHANCE_FIRST = re.compile(rf"(?<![\d.-]){_CHANCE}\ (?:for|on)\ (?:the\ )?{_WHO}", re.VERBOSE)
_OBJECT = re.compile(r"\b(?:seat|player|id): ?(\d+), ?(?:prob\w*|p|chance|belief): ?")
_ONLY_NUMBERS = re.compile(r"(?:\s*+[\d.e-]++%?(?:[,;\s]|$))+")


def request(team: str, deaths: bool) -> str:
    """The part of the rules that explains the field."""
    seats = "every other seat (dead or not)" if deaths else "every other seat"
    return (
        f'When asked for "{FIELD}", give for {seats} your probability from'
        f" 0 to 1 that it is on the {team} team. No player sees them."
    )


def read_beliefs(given: object, players: int, own_seat: int) -> Array:
    """A probability for each seat, NaN where the reply gives no usable one."""
    if isinstance(given, list) and len(given) == players and given[own_seat] is None:
        given = given[:own_seat] + given[own_seat + 1 :]
    text = unicodedata.normalize("NFKC", _as_text(given)[:_LONGEST]).lower()
    text = _NOISE.sub("", text.replace("percent", "%"))
    text = _OBJECT.sub(r"\1: ", _DECIMAL_COMMA.sub(".", _REMARK.sub("", text)))
    if _ONLY_NUMBERS.fullmatch(text):
        numbers = re.findall(r"[^,;\s]+", text)
        seats = [seat for seat in range(players) if seat != own_seat or len(numbers) == players]
        if len(numbers) == len(seats):
            text = "; ".join(map("{}: {}".format, seats, numbers))
    entries = list(_CHANCE_FIRST.finditer(text)) or list(_SEAT_FIRST.finditer(text))
    # Numbers of which one is above ten, and none between 0 and 1, can only be percentages.
    stated = [float(entry["chance"]) for entry in entries]
    in_percent = max(stated, default=0) > 10 and not any(0 < each < 1 for each in stated)

    beliefs = np.full(players, np.nan)
    # A seat's own entry outranks that of a group, and "others" comes last.
    for entry in sorted(entries, key=lambda each: len(_seats(each["who"])) or np.inf, reverse=True):
        scale = float(entry["out_of"] or (100 if entry["percent"] or in_percent else 1))
        chance = float(entry["chance"]) / scale
        named = _seats(entry["who"]) or set(range(players)) - {own_seat}
        beliefs[[seat for seat in named if seat < players]] = chance if chance <= 1 else np.nan
    return beliefs


def problem(given: object, players: int, own_seat: int) -> str:
    """What to tell a model whose beliefs leave out a seat, or "" if they are whole or empty."""
    if not given:
        return ""
    unread = np.flatnonzero(np.isnan(read_beliefs(given, players, own_seat))).tolist()
    missing = ", ".join(str(seat) for seat in unread if seat != own_seat)
    if not missing:
        return ""
    return f'"{FIELD}" has no probability from 0 to 1 for these seats: {missing}. Write "{_FORM}".'


def _seats(who: str) -> set[int]:
    """The seats in a list such as "0-2, 5"."""
    spans = re.findall(rf"(\d+)(?:{_THROUGH}(\d+))?", who)
    return {seat for first, last in spans for seat in range(int(first), int(last or first) + 1)}


def _as_text(given: object, depth: int = 0) -> str:
    """Any JSON value as "seat: probability" entries."""
    if depth > 4:
        return ""
    if isinstance(given, list):
        is_pair = depth > 0 and len(given) == 2 and isinstance(given[1], float)
        return (": " if is_pair else "; ").join(_as_text(each, depth + 1) for each in given)
    if not isinstance(given, Mapping):
        return str(given)
    fields = {str(key).lower(): value for key, value in given.items()}
    seat = next((fields.pop(key) for key in _SEAT_KEYS if key in fields), None)
    numbers = [str(each) for each in fields.values() if _ONLY_NUMBERS.fullmatch(str(each))]
    if seat is not None:
        return f"{seat}: {numbers[0]}" if len(numbers) == 1 else ""
    if depth and len(numbers) == 1 and not re.search(r"\d|other|rest", "".join(fields)):
        return numbers[0]
    return "; ".join(f"{key}: {_as_text(value, depth + 1)}" for key, value in fields.items())
