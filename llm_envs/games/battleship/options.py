"""Battleship's options, presets and scripted set-up."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from llm_envs.core.settings import Settings
from llm_envs.games.battleship.rules import MAX_SHIPS, MAX_SIZE

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "compact": {"size": 7, "fleet": (5, 3, 3, 2, 2), "announce": "hit_miss", "cells": "numbered"},
    "sparse": {"fleet": (5, 4, 3)},
}


class Options(Settings):
    players: int = Field(2, ge=1, le=2, description="2 for a duel, 1 to clear a board alone.")
    preset: Literal["classic", "compact", "sparse"] = Field(
        "classic", description="classic, compact or sparse. The other options override it."
    )
    size: int = Field(10, ge=5, le=MAX_SIZE, description=f"The board's side, 5 to {MAX_SIZE}.")
    fleet: tuple[Annotated[int, Field(ge=1)], ...] = Field(
        (5, 4, 3, 3, 2),
        min_length=1,
        max_length=MAX_SHIPS,
        description=f"The lengths of 1 to {MAX_SHIPS} ships, each from 1 to the board's side.",
    )
    announce: Literal["hit_miss", "sunk", "named"] = Field(
        "named",
        description="What a shot reveals: hit_miss only, that a ship is sunk, or the ship named.",
    )
    cells: Literal["lettered", "numbered"] = Field(
        "lettered", description="lettered (row and column, as in B7) or numbered (from 0)."
    )
    placement: Literal["random", "players"] = Field(
        "random", description="random (uniform over all fleets), or by the players in a duel."
    )
    hit_reward: float = Field(0.0, description="A number paid for each hit when playing alone.")

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        return PRESETS.get(str(given.get("preset")), {}) | given

    @field_validator("fleet", mode="before")
    @classmethod
    def _split_lengths(cls, fleet: object) -> object:
        return str(fleet).split(",") if isinstance(fleet, str | int) else fleet

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if max(self.fleet) > self.size:
            raise ValueError(f"fleet has a ship of {max(self.fleet)}, but size is {self.size}")
        if self.placement == "players" and self.players == 1:
            raise ValueError("placement='players' needs players=2, or you would know the fleet")
        if self.hit_reward and self.players == 2:
            raise ValueError("hit_reward needs players=1, since a duel pays for the win alone")
        return self


class Setup(Settings):
    fleets: tuple[tuple[str | tuple[str | int, ...], ...] | None, ...] | None = Field(
        None,
        description=(
            "One fleet per player (alone: the one to find), or None for an unscripted one. A fleet"
            " lists its ships in the order of the fleet option, each as its ends ('A1-A5') or as"
            " a list of its cells."
        ),
    )
