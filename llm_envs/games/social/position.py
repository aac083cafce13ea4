"""The base of each game's position: what a reader knows, from the events that they may see."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

from llm_envs.core.events import Event


class SocialPosition(ABC):
    """The facts behind both the text and the picture. Sets of seats are bit masks."""

    def __init__(self, players: int) -> None:
        self.players = players
        self.roles: dict[int, int] = {}
        """By seat, those that the reader knows."""

    @abstractmethod
    def follow(self, event: Event) -> None:
        """Take in the reader's next event."""

    @classmethod
    def after(cls, players: int, events: Iterable[Event]) -> Self:
        position = cls(players)
        for event in events:
            position.follow(event)
        return position
