"""Poker's options and scripted set-up."""

import operator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from llm_envs.core.settings import Settings
from llm_envs.games.poker.table import MAX_PLAYERS

MAX_STACK = 1_000_000
MAX_HANDS = 100_000

Cards = str | tuple[str, ...]


class Options(Settings):
    players: int = Field(default=2, ge=2, le=MAX_PLAYERS, description=f"2 to {MAX_PLAYERS}.")
    stack: int = Field(
        default=1000,
        le=MAX_STACK,
        description=f"Chips each: over big_blind + ante, up to {MAX_STACK:,}.",
    )
    small_blind: int = Field(default=5, ge=0, description="0 to big_blind.")
    big_blind: int = Field(default=10, ge=1, description="1 or more. It is also the smallest bet.")
    ante: int = Field(
        default=0, ge=0, description="What every player pays in each hand; 0 or more."
    )
    betting: Literal["no_limit", "pot_limit", "fixed_limit"] = Field(
        default="no_limit", description="no_limit, pot_limit or fixed_limit."
    )
    hands: int = Field(
        default=1, ge=1, le=MAX_HANDS, description=f"Hands in a game, 1 to {MAX_HANDS:,}."
    )
    # Left out of a dump unless it is set, as results are compared and networks loaded by options.
    perfect_recall: bool = Field(
        default=False,
        description="true or false: whether the numeric view also lists the hand's moves in order.",
        exclude_if=operator.not_,
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.small_blind > self.big_blind:
            raise ValueError(f"small_blind may not exceed big_blind, which is {self.big_blind}")
        if self.stack <= self.big_blind + self.ante:
            raise ValueError(f"stack must exceed big_blind + ante, {self.big_blind + self.ante}")
        return self


class Setup(Settings):
    stacks: tuple[Annotated[int, Field(ge=1)], ...] | None = Field(
        None, description="Each seat's chips, 1 or more."
    )
    button: int | None = Field(None, ge=0, description="A seat; by default the last.")
    hole_cards: tuple[Cards | None, ...] | None = Field(
        None, description="Each seat's cards, such as 'As Kd', or None for random ones."
    )
