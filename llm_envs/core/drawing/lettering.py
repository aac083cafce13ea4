"""Fitting text without knowing the reader's font. Widths are those of a wide one, DejaVu Sans."""

import re
from functools import lru_cache
from unicodedata import east_asian_width

_WIDTHS = {
    char: width
    for chars, width in (("ijlIJ.,:;'|/· ", 0.31), ("frt()-!", 0.4), ("mwMW%…@", 0.95), ("_", 0.5))
    for char in chars
}
_BOLD = 1.13
# Chinese breaks after any character, but not before its punctuation.
_WORD = re.compile(r"\s*(?:[^\s\u2e80-\uffef]{1,30}|\S)[\u3001\u3002\u201d\uff01-\uff1f]?")


def is_wide(char: str) -> bool:
    return east_asian_width(char) in "WF"


@lru_cache(maxsize=4096)
def _ems(words: str) -> float:
    return sum(
        _WIDTHS.get(char) or (1 if is_wide(char) else 0.7 if char.isupper() else 0.62)
        for char in words
    )


def width_of(words: str, size: float, bold: bool = False) -> float:
    return _ems(words) * size * (_BOLD if bold else 1)


def shortened(words: str, size: float, room: float, bold: bool = False) -> str:
    """The words, cut off with dots if they are wider than `room`."""
    if width_of(words, size, bold) <= room + 0.01:
        return words
    left = room - width_of("…", size, bold)
    for kept, char in enumerate(words):
        if (left := left - width_of(char, size, bold)) < 0:
            return words[:kept].rstrip() + "…"
    return words


def wrapped(words: str, size: float, room: float, most: int, bold: bool = False) -> list[str]:
    """The words in at most `most` lines, of which the last ends in dots if there was more."""
    lines = [""]
    for word in _WORD.findall(words):
        if lines[-1] and len(lines) < most and width_of(lines[-1] + word, size, bold) > room:
            lines.append("")
        lines[-1] = (lines[-1] + word).lstrip()
    return [shortened(line, size, room, bold) for line in lines]


def printable(words: str) -> str:
    """The words with a space for each control character, since XML forbids those."""
    return "".join(char if char.isprintable() else " " for char in words)
