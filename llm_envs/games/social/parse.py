"""Finding votes, remarks and choices of a seat in a reply."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from llm_envs.core.wording import Mention

FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE
LINK = r"""(?:(?:\ is|\ will\ be|\ goes\ to)?(?::\s?|\ [-=|]\ |[,=(]?[ _]?)
    |\n(?:target|player|seat|role|card):\ )"""
"""What may stand between a verb and its object, as in "vote: 3" or "vote is 3"."""
WHO = r"(?:player|seat|p|target(?==))[_ =-]{0,2}"
SEAT = rf"(?:{WHO})?(?P<seat>-?\d{{1,9}}(?:\.\d{{1,9}})?)(?![a-z\d%])"

_TITLE = (
    r"(?:\ (?:as|for)\ (?:the\ |my\ )?(?:next\ )?(?:chancellor|president|deputy|chair|merlin))?"
)
_MORE_SEATS = (
    rf"(?P<more>(?:,|/|,?\ (?:or|and))\ ?(?:{WHO})?\d+(?!\ (?!and|or|because|as)[a-z]|\d))?"
)
_BARE_SEAT = re.compile(rf"(?!^\d+[.)]\ \S)(?<![\w.-]){SEAT}{_TITLE}", FLAGS)
_PASS = re.compile(
    r"""\b(?:pass(?:ing)?(?:\ my\ turn)? | (?:stay|remain)(?:ing)?\ (?:silent|quiet) | say\ nothing
        | no\ (?:comment|accusation))\b""",
    FLAGS,
)


def seat_in(match: re.Match[str]) -> str:
    """The number that SEAT matched, as a move's name has it."""
    return match["seat"].lstrip("0") or "0"


class SeatMoves:
    """Moves of the form "VERB SEAT", from a pattern for the ways to write each verb."""

    def __init__(self, verbs: Mapping[str, str]) -> None:
        self._patterns = {
            verb: re.compile(rf"\b(?:{ways}){LINK}{SEAT}{_MORE_SEATS}{_TITLE}", FLAGS)
            for verb, ways in verbs.items()
        }

    def find(self, text: str, asked: str = "") -> Iterator[Mention]:
        """`asked` is the verb, if any, that a seat without one implies."""
        for verb, pattern in self._patterns.items():
            for match in pattern.finditer(text):
                seat = "several" if match["more"] else seat_in(match)
                yield Mention(*match.span(), f"{verb} {seat}")
        for match in _BARE_SEAT.finditer(text) if asked else ():
            yield Mention(*match.span(), f"{asked} {seat_in(match)}")


_REMARKS = SeatMoves(
    {"accuse": r"accus(?:e|ing|ation)", "vouch for": r"vouch(?:ing)?(?:[ _]for)?|defend"}
)


def remarks(text: str) -> Iterator[Mention]:
    """The accusations, defences and passes in a text."""
    yield from _REMARKS.find(text)
    yield from passes(text)


def passes(text: str) -> Iterator[Mention]:
    for match in _PASS.finditer(text):
        yield Mention(*match.span(), "pass")


class WordMoves:
    """Moves named by a word, such as a vote or a role, from a pattern for each."""

    def __init__(self, before: str, ways: Mapping[str, str], after: str = "") -> None:
        self._names = list(ways)
        words = "|".join(f"({each})" for each in ways.values())
        self._pattern = re.compile(rf"\b{before}(?:{words}){after}(?![a-z])", FLAGS)

    def find(self, text: str) -> Iterator[Mention]:
        for match in self._pattern.finditer(text):
            yield Mention(*match.span(), self._names[(match.lastindex or 1) - 1])


def role_claims(roles: Mapping[str, str]) -> WordMoves:
    """Claims of a role. They need the word "claim": "I am the Seer" may be a private thought."""
    claiming = rf"""claim(?:ing)?{LINK}
        (?:(?:to\ be|(?:that\ )?I(?:\ am|'m)|as|(?:the\ )?role(?:\ of|:)?)\ )?(?:(?:the|an?)\ )?"""
    return WordMoves(claiming, {f"claim {role}": ways for role, ways in roles.items()})


def in_order(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """The mentions as they come. Of two that overlap, the earlier is kept, or else the longer."""
    position = 0
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if mention.start >= position:
            position = mention.end
            yield mention


def details(fields: Mapping[str, Any], keys: Iterable[str]) -> str:
    """What a JSON reply adds to its move under a game's own `keys`, or as a seat."""
    move = str(fields.get("move") or fields.get("action") or fields.get("type") or "")
    if not move:
        # Alone, a seat or a role may be the player's own.
        keys = [key for key in keys if key != "role"]
    elif any(map(str.isdigit, move)):
        return ""
    else:
        keys = (*keys, "player", "seat", "player_id", "target_player")
    given = [(key, fields[key]) for key in keys if isinstance(fields.get(key), str | int | list)]
    return " ".join(f"{key if key == 'claim' and not move else ''} {value}" for key, value in given)
