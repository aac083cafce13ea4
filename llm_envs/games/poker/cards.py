"""What cards and hands are called."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from llm_envs.core.errors import UsageError
from llm_envs.games.poker.evaluator import ALL_RANKS, CATEGORY_SHIFT, RANKS, Category
from llm_envs.games.poker.events import CARD_BITS
from llm_envs.games.poker.table import NO_CARD

NAMES = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
_BY_NAME = {name.lower(): card for card, name in enumerate(NAMES)}
_UNKNOWN = re.compile(r"\?.|.\?")

_HAND_NAMES = {
    Category.HIGH_CARD: "{kicker} high",
    Category.PAIR: "a pair of {first}s",
    Category.TWO_PAIR: "two pair, {first}s and {second}s",
    Category.THREE_OF_A_KIND: "three {first}s",
    Category.STRAIGHT: "a straight, {first} high",
    Category.FLUSH: "a flush, {kicker} high",
    Category.FULL_HOUSE: "a full house, {first}s full of {kicker}s",
    Category.FOUR_OF_A_KIND: "four {first}s",
    Category.STRAIGHT_FLUSH: "a straight flush, {first} high",
}


def read_cards(text: str | Iterable[str]) -> list[int]:
    """The cards named by "AsKd", "As Kd" or a list. "??" is NO_CARD."""
    joined = re.sub(r"[\s,]", "", "".join(text)).replace("10", "T")
    names = [joined[start : start + 2] for start in range(0, len(joined), 2)]
    for name in names:
        if name.lower() not in _BY_NAME and not _UNKNOWN.fullmatch(name):
            raise UsageError(f"{name!r} is not a card such as As or Td.")
    return [_BY_NAME.get(name.lower(), NO_CARD) for name in names]


def spelled(cards: Iterable[int]) -> str:
    return " ".join(NAMES[card] for card in cards)


@lru_cache(maxsize=4096)
def unpacked(packed: int) -> str:
    """The names of the cards that an event carries as one number."""
    if not packed:
        return ""
    earlier, last = divmod(packed, 1 << CARD_BITS)
    return f"{unpacked(earlier)} {NAMES[last - 1]}".lstrip()


@cache
def hand_name(strength: int) -> str:
    made, kickers = _words(strength >> RANKS & ALL_RANKS), _words(strength & ALL_RANKS)
    name = _HAND_NAMES[Category(strength >> CATEGORY_SHIFT)]
    return name.format(first=made[0], second=made[1], kicker=kickers[0]).replace("sixs", "sixes")


def _words(ranks: int) -> list[str]:
    return [RANK_WORDS[rank] for rank in reversed(range(RANKS)) if ranks >> rank & 1] + ["", ""]
