"""Asking a model for its suspicions along with its move, and reading the answer."""

import re
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from llm_envs.core.types import Array

FIELD = "beliefs"
PRIVATE_FIELDS = MappingProxyType({FIELD: "<seat>: <probability>, <seat>: <probability>, ..."})

_LONGEST = 2000
_ENTRY = re.compile(
    r"""(?<![\d.-])(?P<seat>\d{1,2}) ["'*]{0,2} \s?(?:[:=(]|->|\ -\ |\ is\ )\s? ["'*~]{0,2}
    (?P<chance>\d*\.?\d+)(?![\d/e]|\.\d|,\d+(?![\d:=])) \ ?(?P<percent>%)?""",
    re.VERBOSE | re.ASCII,
)


def request(team: str, deaths: bool) -> str:
    """The part of the rules that explains the field."""
    return (
        f'In "{FIELD}" give, for every other seat{" (dead or not)" * deaths}, your probability from'
        f" 0 to 1 that it is on the {team} team. No player sees them."
    )


def read_beliefs(given: object, players: int, own_seat: int) -> Array:
    """A probability for each seat, NaN where the reply gives no usable one."""
    if isinstance(given, list) and all(isinstance(each, int | float) for each in given):
        seats = [seat for seat in range(players) if seat != own_seat or len(given) == players]
        given = dict(zip(seats, given, strict=True)) if len(given) == len(seats) else {}
    beliefs = np.full(players, np.nan)
    for entry in _ENTRY.finditer(_as_text(given)[:_LONGEST]):
        seat, chance = int(entry["seat"]), float(entry["chance"]) / (100 if entry["percent"] else 1)
        if seat < players and chance <= 1:
            beliefs[seat] = chance
    return beliefs


def _as_text(given: object) -> str:
    if not isinstance(given, Mapping):
        return str(given)
    # Python would write a small probability with an exponent.
    values = (f"{each:f}" if isinstance(each, float) else each for each in given.values())
    return ", ".join(f"{seat}: {value}" for seat, value in zip(given, values, strict=True))
