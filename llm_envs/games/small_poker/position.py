"""What one reader knows of a hand, from the events that they see."""

from dataclasses import dataclass, field

from llm_envs.core.events import Event
from llm_envs.games.small_poker.rules import ANTE, Acted, Board, Dealt, Shown, Won


@dataclass
class Position:
    cards: dict[int, int] = field(default_factory=dict)
    """By seat, those that the reader has seen."""
    board: int | None = None
    stakes: list[int] = field(default_factory=lambda: [ANTE, ANTE])
    rounds: list[list[Event]] = field(default_factory=lambda: [[]])
    """The actions of each round of betting."""
    ending: Event | None = None

    def hear(self, event: Event) -> None:
        match event.data:
            case Dealt(card) | Shown(card):
                self.cards[event.seat] = card
            case Board(card):
                self.board = card
                self.rounds.append([])
            case Acted(stake=stake):
                self.stakes[event.seat] = stake
                self.rounds[-1].append(event)
            case Won():
                self.ending = event
