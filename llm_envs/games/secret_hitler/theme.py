"""Themes: other words for the same game, which replace the classic ones in text and pictures."""

import re
from collections.abc import Mapping

_NEUTRAL = {
    "secret hitler": "Hidden Teams",
    "hitler": "Keystone",
    "liberal": "blue",
    "liberals": "blues",
    "fascist": "purple",
    "fascists": "purples",
    "president": "chair",
    "chancellor": "deputy",
    "government": "pair",
    "party": "colour",
    "policy": "tile",
    "policies": "tiles",
    "enact": "place",
    "enacts": "places",
    "enacted": "placed",
    "special election": "appoint",
    "election": "round",
    "elections": "rounds",
    "elected": "approved",
    "candidacy": "turn",
    "term-limited": "resting",
    "term limits": "rests",
    "chaos": "deadlock",
    "investigate": "inspect",
    "investigates": "inspects",
    "investigated": "inspected",
    "execute": "remove",
    "executes": "removes",
    "executed": "removed",
    "living": "remaining",
    "dead": "out",
    "ja": "yes",
    "nein": "no",
}
_CARDS = re.compile(r"\b[LF]+\b")


class Theme:
    """A function that rewords a text. Call it on the game's own text, never on a player's."""

    def __init__(self, words: Mapping[str, str], letters: str) -> None:
        self._words = words
        self._letters = str.maketrans("FL", letters)
        self._pattern = re.compile(rf"\b(?:{'|'.join(words)})\b", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        if not self._words:
            return text
        text = _CARDS.sub(lambda cards: cards[0].translate(self._letters), text)
        return self._pattern.sub(self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        word = self._words[match[0].lower()]
        return word[0].upper() + word[1:] if match[0][0].isupper() else word


THEMES = {"classic": Theme({}, "FL"), "neutral": Theme(_NEUTRAL, "PB")}
