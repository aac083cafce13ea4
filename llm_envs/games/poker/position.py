"""A poker table as one reader knows it, folded from events. The text and the picture read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

from llm_envs.core.events import Event, Speech
from llm_envs.games.poker.events import (
    Drew,
    Folded,
    HandBegan,
    HandRanked,
    HoleCards,
    PostedAnte,
    Seated,
    Showed,
    StreetBegan,
    ToAct,
    TookBack,
    Wager,
    Won,
)

RECENT_TALK = 10
_NO_CHOICES = ToAct(to_call=0, smallest_raise=0, largest_raise=0)


@dataclass(slots=True)
class Seat:
    """A player in one hand."""

    stack: int
    bet: int = 0
    """On this street."""
    paid: int = 0
    """In the whole hand, with the bet."""
    won: int = 0
    cards: int = 0
    """Packed; 0 if the reader has not seen them."""
    strength: int | None = None
    drew: int | None = None
    folded: bool = False
    last_action: str = ""
    """The kind of its last wager on this street."""


@dataclass(slots=True)
class Hand:
    number: int
    button: int
    seats: dict[int, Seat] = field(default_factory=dict)
    """Those dealt in, from the button's left."""
    history: list[Event] = field(default_factory=list)
    """What the seats did, and the beginning of each later street."""
    street: int = 0
    board: int = 0
    pot: int = 0
    """With this street's bets. It stays when the hand is over."""
    turn: int | None = None
    choices: ToAct = _NO_CHOICES
    wins: list[tuple[int, Won]] = field(default_factory=list)
    """Empty until the hand is over."""

    def pots(self) -> list[int]:
        """The main pot and the side pots, without this street's bets."""
        if self.wins:
            pots = [0] * self.wins[0][1].pots
            for _, win in self.wins:
                pots[win.pot] += win.chips
            return pots
        seats = self.seats.values()
        gathered = [seat.paid - seat.bet for seat in seats]
        all_ins = sorted({seat.paid for seat in seats if not seat.stack and not seat.bet})
        totals = [sum(min(chips, all_in) for chips in gathered) for all_in in all_ins]
        return [high - low for low, high in pairwise([0, *totals, sum(gathered)]) if high > low]

    def gather_bets(self) -> None:
        self.turn = None
        for seat in self.seats.values():
            seat.bet, seat.last_action = 0, ""


class Position:
    """The hand in play, the one before it, and the latest talk."""

    def __init__(self) -> None:
        self.hand = Hand(number=0, button=0)
        self.last_hand: Hand | None = None
        self.talk: list[Event] = []

    @classmethod
    def after(cls, events: Sequence[Event]) -> Self:
        """The position that the last two hands of `events` lead to."""
        position = cls()
        starts = [index for index, event in enumerate(events) if type(event.data) is HandBegan]
        position.follow(events[starts[-2:][0] :])
        return position

    def follow(self, events: Sequence[Event]) -> None:
        """Take in further events. `match` would take twice as long as `type(data) is`."""
        hand = self.hand
        for event in events:
            data = event.data
            if type(data) is ToAct:
                hand.turn, hand.choices = event.seat, data
            elif type(data) is Seated:
                hand.seats[event.seat] = Seat(data.stack)
            elif isinstance(data, Wager):
                seat = hand.seats[event.seat]
                hand.pot += data.chips
                seat.paid += data.chips
                seat.stack = data.stack
                if type(data) is not PostedAnte:
                    seat.bet, seat.last_action = data.total, event.kind
                hand.history.append(event)
            elif type(data) is Folded:
                hand.seats[event.seat].folded = True
                hand.history.append(event)
            elif type(data) is Showed or type(data) is HoleCards:
                hand.seats[event.seat].cards = data.cards
            elif type(data) is StreetBegan:
                hand.gather_bets()
                hand.street, hand.board = data.street, data.board
                hand.history.append(event)
            elif type(data) is HandRanked:
                hand.seats[event.seat].strength = data.strength
            elif type(data) is Won:
                hand.gather_bets()
                hand.wins.append((event.seat, data))
                hand.seats[event.seat].won += data.chips
                hand.seats[event.seat].stack += data.chips
            elif type(data) is HandBegan:
                self.last_hand = hand if hand.wins else None
                self.hand = hand = Hand(data.number, button=event.seat)
            elif type(data) is TookBack:
                seat = hand.seats[event.seat]
                hand.pot -= data.chips
                seat.paid -= data.chips
                seat.stack = data.stack
                seat.bet = max(0, seat.bet - data.chips)  # An ante that comes back was no bet.
                hand.history.append(event)
            elif type(data) is Drew:
                hand.seats[event.seat].drew = data.how_many
                hand.history.append(event)
            elif type(data) is Speech:
                self.talk = [*self.talk, event][-RECENT_TALK:]
