"""A poker table as one reader knows it, folded from events. The text and the picture read it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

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

_NO_CHOICES = ToAct(to_call=0, smallest_raise=0, largest_raise=0)


class Seat(NamedTuple):
    """All that a reader knows of one player in a hand."""

    stack: int
    bet: int
    """On this street."""
    paid: int
    """In the whole hand, with the bet."""
    won: int
    cards: int
    """Packed; 0 if the reader has not seen them."""
    strength: int | None
    drew: int | None
    folded: bool
    last_action: str
    """The kind of its last wager on this street."""


class Hand:
    """One hand so far. The dictionaries go by seat."""

    def __init__(self, number: int, button: int) -> None:
        self.number, self.button = number, button
        self.street = self.board = 0
        self.pot = 0
        """With this street's bets. It stays when the hand is over."""
        self.turn: int | None = None
        self.choices = _NO_CHOICES
        self.starting_stacks: dict[int, int] = {}
        """Of the seats dealt in, from the button's left."""
        self.stacks: dict[int, int] = {}
        self.last_wagers: dict[int, Event] = {}
        """On this street."""
        self.folded: set[int] = set()
        self.drew: dict[int, int] = {}
        self.cards: dict[int, int] = {}
        self.strengths: dict[int, int] = {}
        self.wins: list[tuple[int, Won]] = []
        """Empty until the hand is over."""
        self.history: list[Event] = []
        """What the seats did, and the beginning of each later street."""

    def seats(self) -> dict[int, Seat]:
        return {seat: self._seat(seat) for seat in self.stacks}

    def pots(self) -> list[int]:
        """The main pot and the side pots, without this street's bets."""
        if self.wins:
            pots = [0] * self.wins[0][1].pots
            for _, win in self.wins:
                pots[win.pot] += win.chips
            return pots
        seats = self.seats().values()
        gathered = [seat.paid - seat.bet for seat in seats]
        all_ins = sorted({seat.paid for seat in seats if not seat.stack and not seat.bet})
        totals = [sum(min(chips, all_in) for chips in gathered) for all_in in all_ins]
        return [high - low for low, high in pairwise([0, *totals, sum(gathered)]) if high > low]

    def _seat(self, seat: int) -> Seat:
        won = sum(win.chips for winner, win in self.wins if winner == seat)
        wager = self.last_wagers.get(seat)
        return Seat(
            stack=self.stacks[seat],
            bet=Wager(*wager.data).total if wager else 0,
            paid=self.starting_stacks[seat] + won - self.stacks[seat],
            won=won,
            cards=self.cards.get(seat, 0),
            strength=self.strengths.get(seat),
            drew=self.drew.get(seat),
            folded=seat in self.folded,
            last_action=wager.kind if wager else "",
        )


_NO_HAND = Hand(number=0, button=0)


class Position:
    """The hand in play, the one before it, and what a transcript has yet to tell."""

    def __init__(self) -> None:
        self.hand = _NO_HAND
        self.last_hand: Hand | None = None
        self.untold: list[Event | Hand] = []
        """Speech, and each hand once the next has begun, in order. Its reader empties it."""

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
            seat, data = event.seat, event.data
            if type(data) is ToAct:
                hand.turn, hand.choices = seat, data
            elif type(data) is Seated:
                hand.starting_stacks[seat] = hand.stacks[seat] = data.stack
            elif type(data) is Showed or type(data) is HoleCards:
                hand.cards[seat] = data.cards
            elif type(data) is HandRanked:
                hand.strengths[seat] = data.strength
            elif type(data) is StreetBegan:
                hand.street, hand.board, hand.last_wagers = data.street, data.board, {}
                hand.history.append(event)
            elif type(data) is Folded:
                hand.folded.add(seat)
                hand.history.append(event)
            elif isinstance(data, Wager):
                hand.pot += data.chips
                hand.stacks[seat] = data.stack
                if type(data) is not PostedAnte:
                    hand.last_wagers[seat] = event
                hand.history.append(event)
            elif type(data) is Won:
                hand.turn, hand.last_wagers = None, {}
                hand.stacks[seat] += data.chips
                hand.wins.append((seat, data))
            elif type(data) is HandBegan:
                self.last_hand = hand if hand.wins else None
                if hand.wins:
                    self.untold.append(hand)
                self.hand = hand = Hand(data.number, button=seat)
            elif type(data) is TookBack:
                hand.pot -= data.chips
                hand.stacks[seat] = data.stack
                hand.history.append(event)
            elif type(data) is Drew:
                hand.drew[seat] = data.how_many
                hand.history.append(event)
            elif type(data) is Speech:
                self.untold.append(event)
