"""The game as one reader knows it, folded from that reader's events."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from llm_envs.compiled.views import NONE
from llm_envs.core.events import Event
from llm_envs.games.catan import events
from llm_envs.games.catan.board import CORNER_HARBOURS
from llm_envs.games.catan.pieces import (
    ANY,
    ANY_RATE,
    AWARD_POINTS,
    BANK_RATE,
    BANK_STOCK,
    CARD,
    CARD_KINDS,
    CITY,
    COSTS,
    DECK,
    DESERT,
    KNIGHT,
    RESOURCES,
    ROAD,
    SETTLEMENT,
    SPECIAL_RATE,
    VICTORY_POINT,
)
from llm_envs.games.catan.state import ACCEPTED

_COSTS = COSTS.tolist()


@dataclass(slots=True)
class Holdings:
    """What the reader knows of one seat."""

    hand_size: int = 0
    known: list[int] = field(default_factory=lambda: [0] * RESOURCES)
    """The resources that it must hold. They are its whole hand, for a reader who sees that."""
    card_count: int = 0
    cards: list[int] = field(default_factory=lambda: [0] * CARD_KINDS)
    """Those of its development cards that the reader has seen."""
    settlements: list[int] = field(default_factory=list)
    cities: list[int] = field(default_factory=list)
    roads: list[int] = field(default_factory=list)
    road_length: int = 0
    knights: int = 0
    awards: list[int] = field(default_factory=list)
    rates: list[int] = field(default_factory=lambda: [BANK_RATE] * RESOURCES)
    robbed: Counter[int] = field(default_factory=Counter)
    """How often it has stolen from each seat."""
    traded_with: Counter[int] = field(default_factory=Counter)

    @property
    def public_points(self) -> int:
        return len(self.settlements) + CITY * len(self.cities) + AWARD_POINTS * len(self.awards)

    @property
    def points(self) -> int:
        """With the victory point cards that the reader has seen."""
        return self.public_points + self.cards[VICTORY_POINT]

    def gain(self, resource: int, amount: int) -> None:
        """A negative amount is a loss, which may include cards that the reader did not know."""
        self.hand_size += amount
        self.known[resource] = max(0, self.known[resource] + amount)

    def must_hold(self, terms: Sequence[int]) -> None:
        """Learn that the seat has all that it would give on these terms."""
        self.known = [max(known, -count) for known, count in zip(self.known, terms, strict=True)]


class Position:
    def __init__(self, players: int, reader: int | None) -> None:
        """`reader` is a seat, the SPECTATOR, or None for one who is given every event."""
        self.reader = reader
        self.seats = [Holdings() for _ in range(players)]
        self.hexes: dict[int, events.HexLaid] = {}
        self.harbours: dict[int, int] = {}
        self.robber = NONE
        self.bank = [BANK_STOCK] * RESOURCES
        self.deck_size = DECK
        self.turn_number = 0
        """From 1, or 0 in the set-up."""
        self.current = NONE
        self.dice: events.DiceRolled | None = None
        self.new_cards = [0] * CARD_KINDS
        """Those that the reader has seen drawn in this turn."""
        self.offer: events.Offered | None = None
        self.winner = NONE
        self.is_over = False

    @classmethod
    def after(cls, seen: Iterable[Event], players: int, reader: int | None) -> Self:
        position = cls(players, reader)
        for event in seen:
            position.hear(event)
        return position

    def sees_hand_of(self, seat: int) -> bool:
        return self.reader in (seat, None)

    def hear(self, event: Event) -> None:
        seat, data = event.seat, event.data
        holdings = self.seats[seat]
        match data:
            case events.Produced(resource, amount):
                self._take_from_bank(holdings, resource, amount)
            case events.OfferAnswered() | events.Offered() | events.OfferLapsed() | events.Traded():
                self._hear_trading(event)
            case events.TurnBegan():
                self.turn_number += 1
                self.current, self.dice, self.new_cards = seat, None, [0] * CARD_KINDS
            case events.DiceRolled():
                self.dice = data
            case events.ResourceDiscarded(resource):
                self._take_from_bank(holdings, resource, -1)
            case events.BankTraded(given, rate, taken):
                self._take_from_bank(holdings, given, -rate)
                self._take_from_bank(holdings, taken, 1)
            case events.RobberMoved(tile, victim):
                self.robber = tile
                if victim != NONE:
                    self._rob(seat, victim)
            case events.Stole(victim, resource):
                self.seats[victim].gain(resource, -1)
                holdings.gain(resource, 1)
            case events.HexLaid(tile, resource):
                self.hexes[tile] = data
                if resource == DESERT:
                    self.robber = tile
            case events.HarbourLaid(harbour, resource):
                self.harbours[harbour] = resource
            case events.GameWon(victory_cards=shown):
                self.winner, holdings.cards[VICTORY_POINT] = seat, shown
                self.is_over = True
            case events.GameStalled():
                self.is_over = True
            case _:
                self._hear_building(event)
                self._hear_cards(event)

    def _hear_building(self, event: Event) -> None:
        holdings = self.seats[event.seat]
        match event.data:
            case events.RoadBuilt(edge, free):
                holdings.roads.append(edge)
                if not free:
                    self._pay_for(holdings, ROAD)
            case events.RoadMeasured(length):
                holdings.road_length = length
            case events.SettlementBuilt(corner, free):
                holdings.settlements.append(corner)
                self._open_harbour(holdings, corner)
                if not free:
                    self._pay_for(holdings, SETTLEMENT)
            case events.CityBuilt(corner):
                holdings.settlements.remove(corner)
                holdings.cities.append(corner)
                self._pay_for(holdings, CITY)
            case events.AwardMoved(award, loser):
                if loser != NONE:
                    self.seats[loser].awards.remove(award)
                if event.seat != NONE:
                    holdings.awards.append(award)

    def _hear_cards(self, event: Event) -> None:
        holdings = self.seats[event.seat]
        match event.data:
            case events.CardBought(left):
                self.deck_size = left
                holdings.card_count += 1
                self._pay_for(holdings, CARD)
            case events.CardDrawn(card):
                holdings.cards[card] += 1
                self.new_cards[card] += 1
            case events.CardPlayed(card):
                holdings.card_count -= 1
                holdings.knights += card == KNIGHT
                if self.sees_hand_of(event.seat):
                    holdings.cards[card] -= 1
            case events.PlentyTaken(first, second):
                self._take_from_bank(holdings, first, 1)
                self._take_from_bank(holdings, second, 1)
            case events.Monopolised(victim, resource, amount):
                self.seats[victim].gain(resource, -amount)
                holdings.gain(resource, amount)

    def _hear_trading(self, event: Event) -> None:
        holdings = self.seats[event.seat]
        match event.data:
            case events.Offered():
                self.offer = event.data
                holdings.must_hold(self.offer)
            case events.OfferAnswered(answer) if self.offer:
                accepted = [-count for count in self.offer]
                holdings.must_hold(accepted if answer == ACCEPTED else event.data[1:])
            case events.OfferLapsed():
                self.offer = None
            case events.Traded(partner):
                self.offer = None
                holdings.traded_with[partner] += 1
                self.seats[partner].traded_with[event.seat] += 1
                for resource, amount in enumerate(event.data[1:]):
                    holdings.gain(resource, amount)
                    self.seats[partner].gain(resource, -amount)

    def _rob(self, thief: int, victim: int) -> None:
        """Count a theft. Those who see the card are told of it by the next event."""
        self.seats[thief].robbed[victim] += 1
        if self.reader not in (thief, victim, None):
            robbed = self.seats[victim]
            robbed.known = [max(0, count - 1) for count in robbed.known]
            robbed.hand_size -= 1
            self.seats[thief].hand_size += 1

    def _take_from_bank(self, holdings: Holdings, resource: int, amount: int) -> None:
        self.bank[resource] -= amount
        holdings.gain(resource, amount)

    def _pay_for(self, holdings: Holdings, purchase: int) -> None:
        for resource, price in enumerate(_COSTS[purchase]):
            self._take_from_bank(holdings, resource, -price)

    def _open_harbour(self, holdings: Holdings, corner: int) -> None:
        resource = self.harbours.get(int(CORNER_HARBOURS[corner]))
        if resource == ANY:
            holdings.rates = [min(rate, ANY_RATE) for rate in holdings.rates]
        elif resource is not None:
            holdings.rates[resource] = SPECIAL_RATE
