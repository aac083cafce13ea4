"""A game's roles by name, and its two sides."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from llm_envs.core.events import Event


class NamesRole(Protocol):
    @property
    def role(self) -> int: ...


class Cast(NamedTuple):
    sides: Mapping[str, str]
    """Each role's side, in the order of the roles' numbers."""
    hidden_side: str
    """The minority, whose members the others try to find."""
    role_event: type[NamesRole]
    """The event that tells a seat its role."""

    @property
    def roles(self) -> list[str]:
        return list(self.sides)

    def hides(self, role: str) -> bool:
        return self.sides[role] == self.hidden_side

    def dealt(self, events: Iterable[Event]) -> list[str]:
        """The roles by seat, from all of a game's events."""
        roles, facts = self.roles, (event.data for event in events)
        return [roles[fact.role] for fact in facts if isinstance(fact, self.role_event)]
