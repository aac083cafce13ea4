"""Catan's events. All are public but `Stole` and `CardDrawn`.

An event's seat is the one that acted, gained or lost, or NONE. Five fields named after the
resources are the terms of a trade, from the side of the event's seat: a negative number is given.
"""

from typing import NamedTuple

from llm_envs.compiled.events import event


@event("hex")
class HexLaid(NamedTuple):
    tile: int
    resource: int
    """Or DESERT, where the robber starts."""
    number: int


@event("harbour")
class HarbourLaid(NamedTuple):
    harbour: int
    resource: int
    """Or ANY."""


@event("turn")
class TurnBegan(NamedTuple):
    """It also ends the turn before, or the set-up."""

    offers: int
    """How many the seat may make."""


@event("settlement")
class SettlementBuilt(NamedTuple):
    corner: int
    free: bool


@event("city")
class CityBuilt(NamedTuple):
    corner: int


@event("road")
class RoadBuilt(NamedTuple):
    edge: int
    free: bool


@event("road_length")
class RoadMeasured(NamedTuple):
    """The seat's longest road has grown, or has been cut."""

    length: int


@event("award")
class AwardMoved(NamedTuple):
    """The seat takes an award. If the seat is NONE, the award is set aside."""

    award: int
    loser: int


@event("roll")
class DiceRolled(NamedTuple):
    first: int
    second: int


@event("produce")
class Produced(NamedTuple):
    """By a roll, or by the seat's second settlement."""

    resource: int
    amount: int


@event("shortage")
class BankRanShort(NamedTuple):
    resource: int


@event("must_discard")
class MustDiscard(NamedTuple):
    amount: int


@event("discard")
class ResourceDiscarded(NamedTuple):
    """One card, which goes face up to the bank."""

    resource: int


@event("robber")
class RobberMoved(NamedTuple):
    tile: int
    victim: int
    """The seat that loses a card, or NONE."""


@event("steal")
class Stole(NamedTuple):
    """For the thief and the victim alone, after `RobberMoved`."""

    victim: int
    resource: int


@event("buy_card")
class CardBought(NamedTuple):
    left: int
    """In the deck."""


@event("draw_card")
class CardDrawn(NamedTuple):
    """For the buyer alone, after `CardBought`."""

    card: int


@event("play_card")
class CardPlayed(NamedTuple):
    card: int


@event("plenty")
class PlentyTaken(NamedTuple):
    first: int
    second: int


@event("monopoly")
class Monopolised(NamedTuple):
    """One for each rival, even if it has none to give."""

    victim: int
    resource: int
    amount: int


@event("bank")
class BankTraded(NamedTuple):
    given: int
    rate: int
    taken: int


@event("offer")
class Offered(NamedTuple):
    wood: int
    brick: int
    sheep: int
    wheat: int
    ore: int


@event("answer")
class OfferAnswered(NamedTuple):
    """One for each rival, once all have answered. The terms are 0 unless it has COUNTERED."""

    answer: int
    wood: int
    brick: int
    sheep: int
    wheat: int
    ore: int


@event("trade")
class Traded(NamedTuple):
    partner: int
    wood: int
    brick: int
    sheep: int
    wheat: int
    ore: int


@event("no_trade")
class OfferLapsed(NamedTuple):
    declined: bool
    """Whether the proposer turned down an acceptance or a counter. If not, all had rejected."""


@event("win")
class GameWon(NamedTuple):
    points: int
    victory_cards: int
    """Those among the points, which the winner now shows."""


@event("stall")
class GameStalled(NamedTuple):
    """It ends with no winner."""

    turns: int
    """In a row, with no purchase or trade."""
