"""Finding votes, remarks and choices of a seat in a reply."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from llm_envs.core.wording import Mention

FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE
MARKUP = r"""[*_`'"\[\]()<>]{0,4}"""
ALONE_BEFORE = rf"""(?:^|(?<=[.!?:=]\ )|(?<=[:=>{{])
    | \b(?:choose|pick|select|(?:go|going)\ (?:with|for)|(?:choice|answer|move)\ is)\ ) {MARKUP}"""
ALONE_AFTER = rf"""(?={MARKUP}\ ?(?:$|[.!](?!\d)|[,;}}<—]|-\ |\(|(?:or|because|since|as)\b))"""

WHO = r"(?:player|seat|p)[\\_ #-]{0,2}"
_NUMBER = r"(?P<seat>-?\d{1,9}(?:\.\d{1,9})?)(?![a-z\d%])"
SEAT = rf"{MARKUP}(?:{WHO}|\#)?{_NUMBER}"
_ONE_MORE = re.compile(rf"{MARKUP}(?:,|/|,?\ (?:or|and))\ ?{SEAT}{ALONE_AFTER}", FLAGS)
_BARE_SEAT = re.compile(rf"{ALONE_BEFORE}{SEAT}{ALONE_AFTER}", FLAGS)
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)][ \t]+\S", FLAGS)
_PASS = re.compile(
    rf"""\b(?:pass(?!\ (?:an?|the|this|that|it|two|another|\w+\ (?:polic|card)))
        | (?:stay|remain)\ (?:silent|quiet) | say\ nothing | no\ (?:comment|accusation))\b
        (?<!to\ pass)(?<!they\ pass)(?<!it\ pass)(?<!should\ pass)
      | \b(?:choose|going|like|decide)\ to\ pass{ALONE_AFTER}""",
    FLAGS,
)
_SEAT_FIELDS = ("player", "seat")


def seat_in(match: re.Match[str]) -> str:
    """The number that SEAT matched, as a move's name has it."""
    return match["seat"].lstrip("0") or "0"


def with_sequels(
    matches: Iterable[re.Match[str]], sequel: re.Pattern[str]
) -> Iterator[re.Match[str]]:
    """Each match, and those that carry it on, as in "3, 4 or 5"."""
    for first in matches:
        match: re.Match[str] | None = first
        while match:
            yield match
            match = sequel.match(match.string, match.end())


class SeatMoves:
    """Moves of the form "VERB SEAT", from a pattern for the ways to write each verb."""

    def __init__(self, verbs: Mapping[str, str]) -> None:
        self._patterns = {
            verb: re.compile(rf"\b(?:{ways}){MARKUP}[:,]?[ _]?{SEAT}", FLAGS)
            for verb, ways in verbs.items()
        }

    def find(self, text: str, asked: str = "") -> Iterator[Mention]:
        """`asked` is the verb, if any, that a seat standing alone implies."""
        found = [(verb, pattern.finditer(text)) for verb, pattern in self._patterns.items()]
        if asked:
            bare = _BARE_SEAT.finditer(text)
            found.append((asked, (m for m in bare if not _LIST_NUMBER.match(text, m.start()))))
        for verb, matches in found:
            for match in with_sequels(matches, _ONE_MORE):
                yield Mention(*match.span(), f"{verb} {seat_in(match)}")


_REMARKS = SeatMoves(
    {"accuse": r"accus(?:e|ing)", "vouch for": r"vouch(?:ing)?(?:[ _]for)?|defend"}
)


def remarks(text: str) -> Iterator[Mention]:
    yield from _REMARKS.find(text)
    yield from passes(text)


def passes(text: str) -> Iterator[Mention]:
    for match in _PASS.finditer(text):
        yield Mention(*match.span(), "pass")


class RoleClaims:
    """Only a plain "claim" counts: "I am the Seer" is what a player thinks, and would not say."""

    def __init__(self, roles: Mapping[str, str]) -> None:
        """`roles` has a pattern for the ways to write each."""
        names = "|".join(f"(?P<{role}>{ways})" for role, ways in roles.items())
        self._pattern = re.compile(
            rf"""\bclaim(?:ing)?{MARKUP}:?[ _]?
            (?:(?:to\ be|(?:that\ )?I(?:\ am|'m)|as|(?:the\ )?role(?:\ of|:)?)\ )?
            (?:(?:the|an?)\ )?{MARKUP}(?:{names})(?![a-z])""",
            FLAGS,
        )

    def find(self, text: str) -> Iterator[Mention]:
        for match in self._pattern.finditer(text):
            yield Mention(*match.span(), f"claim {match.lastgroup}")


class Choices:
    """Moves named by a word, such as votes.

    `plain` words count anywhere. `everyday` ones, such as "no", count only after `verb` or alone.
    """

    def __init__(self, verb: str, plain: Mapping[str, str], everyday: Mapping[str, str]) -> None:
        lead = rf"\b(?:{verb}){MARKUP}:?\ ?{MARKUP}"
        self._patterns = {
            name: re.compile(
                rf"""{lead}(?:{plain[name]}|{words})(?![a-z])
                  | (?<![a-z])(?:{plain[name]})(?![a-z])
                  | {ALONE_BEFORE}(?:{words}){ALONE_AFTER}""",
                FLAGS,
            )
            for name, words in everyday.items()
        }

    def find(self, text: str) -> Iterator[Mention]:
        for name, pattern in self._patterns.items():
            for match in pattern.finditer(text):
                yield Mention(*match.span(), name)


def in_order(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Of two that overlap, the one that starts first, or else the longer."""
    position = 0
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if mention.start >= position:
            position = mention.end
            yield mention


def details(fields: Mapping[str, Any], keys: Iterable[str]) -> str:
    """What a JSON reply gives under a game's own `keys`, or as a seat."""
    values = (fields.get(key) for key in (*keys, *_SEAT_FIELDS))
    return " ".join(str(value) for value in values if isinstance(value, str | int | list))
