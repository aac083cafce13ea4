"""A game of Battleship as one reader knows it, which both the text and the picture show."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from llm_envs.core.events import Event, Speech
from llm_envs.core.transcript import Transcript
from llm_envs.core.wording import speech_line
from llm_envs.games.battleship.rules import FleetSunk, NoRoom, ShipPlaced, Shot, ShotResult


def ship_cells(fleet: Sequence[int], placed: ShipPlaced) -> range:
    return range(placed.bow, placed.bow + fleet[placed.ship] * placed.stride, placed.stride)


@dataclass
class Attack:
    """One seat's shots in order, and the ships under them if the reader has seen those."""

    shots: list[Shot] = field(default_factory=list)
    ships: tuple[range, ...] = ()

    @property
    def hits(self) -> int:
        return sum(shot.result != ShotResult.MISS for shot in self.shots)

    @property
    def sunk_ships(self) -> list[int]:
        """The ship of each announced sinking, which may be UNNAMED."""
        return [shot.sunk_ship for shot in self.shots if shot.result == ShotResult.SUNK]


class Position:
    def __init__(self, fleet: Sequence[int], players: int) -> None:
        self._fleet = fleet
        self.attacks = [Attack() for _ in range(players)]
        """By the shooter, so in a duel a seat's own ships lie under the other seat's attack."""
        self.chat = Transcript()
        self.news: Event | None = None
        """The latest shot, or the win."""
        self.winner: int | None = None

    def hear(self, event: Event) -> None:
        """Take in the next event that the reader may see."""
        match event.data:
            case Shot() as shot:
                self.attacks[event.seat].shots.append(shot)
                self.news = event
            case ShipPlaced() as placed:
                self.attack_on(event.seat).ships += (ship_cells(self._fleet, placed),)
            case NoRoom():
                self.attack_on(event.seat).ships = ()
            case Speech():
                self.chat.add(speech_line(event))
            case FleetSunk():
                self.winner, self.news = event.seat, event

    def attack_on(self, owner: int) -> Attack:
        return self.attacks[-1 - owner]
