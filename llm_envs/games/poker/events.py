"""What happens at a poker table. Cards travel as one number, which `cards.unpacked` spells."""

from typing import NamedTuple

from llm_envs.core.events import event

CARD_BITS = 6


@event("hand")
class HandBegan(NamedTuple):
    """The event's seat has the button."""

    number: int


@event("seat")
class Seated(NamedTuple):
    """The seat is dealt in. `place` counts from the button's left."""

    stack: int
    place: int
    players: int


@event("cards")
class HoleCards(NamedTuple):
    """The seat's cards after the deal or its draw, for its eyes only."""

    cards: int
    discards: int
    hand: int


@event("street")
class StreetBegan(NamedTuple):
    street: int
    board: int
    new_cards: int


@event("turn")
class ToAct(NamedTuple):
    """The seat's choices. The raises are totals, and 0 if it may not raise."""

    to_call: int
    smallest_raise: int
    largest_raise: int


class Wager(NamedTuple):
    """Chips that a seat moves, and its bet on this street and its stack afterwards."""

    chips: int
    total: int
    stack: int


@event("ante")
class PostedAnte(Wager):
    __slots__ = ()


@event("blind")
class PostedBlind(Wager):
    __slots__ = ()


@event("check")
class Checked(Wager):
    __slots__ = ()


@event("call")
class Called(Wager):
    __slots__ = ()


@event("bet")
class Bet(Wager):
    __slots__ = ()


@event("raise")
class Raised(Wager):
    __slots__ = ()


@event("return")
class TookBack(NamedTuple):
    """The chips that nobody matched, and the seat's bet and stack afterwards."""

    chips: int
    total: int
    stack: int


@event("fold")
class Folded(NamedTuple):
    pass


@event("draw")
class Drew(NamedTuple):
    how_many: int


@event("show")
class Showed(NamedTuple):
    cards: int


@event("rank")
class HandRanked(NamedTuple):
    strength: int


@event("win")
class Won(NamedTuple):
    """The seat's share of one of `pots` pots. Pot 0 is the main one."""

    chips: int
    pot: int
    pots: int
