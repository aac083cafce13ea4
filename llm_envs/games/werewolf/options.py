"""Werewolf's options and scripted set-up."""

from typing import Literal, Self

from pydantic import Field, model_validator

from llm_envs.core.settings import Settings
from llm_envs.games.social.base import Seat, Talk
from llm_envs.games.werewolf.layout import (
    DOCTOR,
    MAX_PLAYERS,
    MIN_PLAYERS,
    ROLE_NAMES,
    SEER,
    VILLAGER,
    WEREWOLF,
)


class Options(Settings):
    players: int = Field(
        7, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    talk: Talk = 1
    werewolves: int | None = Field(
        None, ge=1, description="Fewer than half of the players. By default (players + 1) // 4."
    )
    seers: int = Field(1, ge=0, description="0 or more.")
    doctors: int = Field(1, ge=0, description="0 or more. The remaining seats are villagers.")
    ties: Literal["random", "nobody"] = Field(
        "random",
        description="Whom a tied vote eliminates: random, for one of the tied, or nobody.",
    )
    self_protect: bool = Field(True, description="true or false: may a doctor choose themselves?")
    reveal: Literal["nothing", "side", "role"] = Field(
        "nothing", description="What a death shows: nothing, side or role."
    )

    @model_validator(mode="after")
    def _roles_fit(self) -> Self:
        # Stored as a number, so that a result says what was played.
        self.__dict__["werewolves"] = werewolves = self.werewolves or (self.players + 1) // 4
        if 2 * werewolves >= self.players:
            most = (self.players - 1) // 2
            raise ValueError(f"with players={self.players}, werewolves runs from 1 to {most}")
        if (seats := werewolves + self.seers + self.doctors) > self.players:
            raise ValueError(
                f"werewolves, seers and doctors add up to {seats}, but players={self.players}"
            )
        return self

    def roles(self) -> list[int]:
        roles = [WEREWOLF] * (self.werewolves or 0) + [SEER] * self.seers + [DOCTOR] * self.doctors
        return roles + [VILLAGER] * (self.players - len(roles))


class Setup(Settings):
    roles: tuple[Literal["villager", "seer", "doctor", "werewolf"], ...] | None = Field(
        None, description=f"For each seat one of {', '.join(ROLE_NAMES)}."
    )
    first_speaker: Seat = None
