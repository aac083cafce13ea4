"""What cards and hands are called."""

import re
from collections.abc import Iterable
from functools import cache

from llm_envs.core.errors import UsageError
from llm_envs.games.poker.evaluator import ALL_RANKS, RANKS, Category
from llm_envs.games.poker.events import CARD_BITS
from llm_envs.games.poker.table import NO_CARD

NAMES = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
_BY_NAME = {name.lower(): card for card, name in enumerate(NAMES)}
_PACKED_NAMES = ["", *NAMES, *[""] * (2**CARD_BITS - 1 - len(NAMES))]
_PAIR_NAMES = [f"{first} {last}".lstrip() for first in _PACKED_NAMES for last in _PACKED_NAMES]
_PAIR_RANGE = len(_PAIR_NAMES)
_UNKNOWN = re.compile(r"\?.|.\?")

_HAND_NAMES = {
    Category.HIGH_CARD: "{kicker} high",
    Category.PAIR: "a pair of {0}s",
    Category.TWO_PAIR: "two pair, {0}s and {1}s",
    Category.THREE_OF_A_KIND: "three {0}s",
    Category.STRAIGHT: "a straight, {0} high",
    Category.FLUSH: "a flush, {kicker} high",
    Category.FULL_HOUSE: "a full house, {0}s full of {kicker}s",
    Category.FOUR_OF_A_KIND: "four {0}s",
    Category.STRAIGHT_FLUSH: "a straight flush, {0} high",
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


def unpacked(packed: int) -> str:
    """The names of the cards that an event carries as one number."""
    if packed < _PAIR_RANGE:
        return _PAIR_NAMES[packed]
    return f"{unpacked(packed // _PAIR_RANGE)} {_PAIR_NAMES[packed % _PAIR_RANGE]}"


def hand_name(strength: int) -> str:
    """Such as "two pair, kings and fives". Of the kickers, only the highest is ever named."""
    return _hand_name(strength >> RANKS, (strength & ALL_RANKS).bit_length() - 1)


@cache
def _hand_name(category_and_ranks: int, kicker: int) -> str:
    category, ranks = divmod(category_and_ranks, 1 << RANKS)
    words = [RANK_WORDS[rank] for rank in reversed(range(RANKS)) if ranks >> rank & 1]
    name = _HAND_NAMES[Category(category)].format(*words, kicker=RANK_WORDS[kicker])
    return name.replace("sixs", "sixes")
