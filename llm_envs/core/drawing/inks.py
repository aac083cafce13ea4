"""The colours of every picture, each for a light page and for a dark one."""

from typing import NamedTuple


class Ink(NamedTuple):
    """A colour, as "#rrggbb" for each kind of page."""

    light: str
    dark: str


def fixed(colour: str) -> Ink:
    """An ink that is the same on light and dark pages, as for a playing card."""
    return Ink(colour, colour)


def mix(start: Ink, end: Ink, share: float) -> Ink:
    """The ink that lies `share` of the way from `start` to `end`."""

    def between(one: str, other: str) -> str:
        pairs = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
        return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()

    return Ink(*map(between, start, end))


PAPER = Ink("#ffffff", "#171b22")
PANEL = Ink("#f1f3f6", "#252b35")
RULE = Ink("#c9d0da", "#465060")
TEXT = Ink("#1b2330", "#e8ecf2")
MUTED = Ink("#566173", "#a3aebe")
WHITE = fixed("#ffffff")
BLACK = fixed("#1b2330")
GOLD = fixed("#f5c04a")

# These read as text on PAPER and PANEL, and PAPER reads as text on them.
BLUE = Ink("#1c62b8", "#7db4f5")
RED = Ink("#c0321f", "#ff8f7d")
GREEN = Ink("#1a7343", "#6fcf97")
PURPLE = Ink("#7a3fb5", "#c6a0f5")
AMBER = Ink("#955a00", "#f5c04a")


def tint(ink: Ink) -> Ink:
    """A background on which `ink` and TEXT both read."""
    return mix(PAPER, ink, 0.12)
