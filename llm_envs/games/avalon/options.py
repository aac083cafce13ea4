"""Avalon's options and scripted set-up."""

from typing import Literal, Self

from pydantic import Field, model_validator

from llm_envs.core.settings import Settings
from llm_envs.games.avalon.layout import EVIL_SEATS, MAX_PLAYERS, MIN_PLAYERS, ROLE_NAMES
from llm_envs.games.social.base import Seat, Talk

Role = Literal[
    "merlin", "percival", "servant", "assassin", "minion", "morgana", "mordred", "oberon"
]


class Options(Settings):
    players: int = Field(
        5, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    talk: Talk = 1
    merlin: bool = Field(True, description="true or false. Merlin brings the Assassin.")
    percival: bool = Field(False, description="true or false. Good, and sees Merlin.")
    morgana: bool = Field(False, description="true or false. Evil, and Merlin to Percival's eye.")
    mordred: bool = Field(False, description="true or false. Evil, and hidden from Merlin.")
    oberon: bool = Field(False, description="true or false. Evil, and a stranger to the others.")

    @model_validator(mode="after")
    def _roles_fit(self) -> Self:
        if self.percival and not self.merlin:
            raise ValueError("percival needs merlin")
        if self.morgana + self.mordred + self.oberon > (seats := EVIL_SEATS[self.players]):
            raise ValueError(
                f"players={self.players} has {seats} Evil seats, too few for all of morgana,"
                " mordred and oberon"
            )
        return self

    def roles(self) -> list[int]:
        """Where the optional roles fill Evil's seats, one of them stands in for the Assassin."""
        good = [role for role in ("merlin", "percival") if getattr(self, role)]
        evil = [role for role in ("morgana", "mordred", "oberon") if getattr(self, role)]
        seats = EVIL_SEATS[self.players]
        evil = [*evil, *["assassin"] * self.merlin, *["minion"] * seats][:seats]
        good += ["servant"] * (self.players - seats - len(good))
        return [ROLE_NAMES.index(role) for role in (*good, *evil)]


class Setup(Settings):
    roles: tuple[Role, ...] | None = Field(
        None, description=f"For each seat one of {', '.join(ROLE_NAMES)}."
    )
    first_leader: Seat = None
    assassin: Seat = None
