"""Catan's options, and what a set-up may script."""

from collections import Counter
from collections.abc import Iterable, Sized
from typing import Annotated, Literal

from pydantic import Field, field_validator

from llm_envs.core.settings import Settings
from llm_envs.games.catan.board import HARBOUR_NAMES, HEX_NAMES
from llm_envs.games.catan.pieces import (
    CARD_COUNTS,
    CARD_NAMES,
    HARBOUR_RESOURCES,
    HEX_NUMBERS,
    HEX_RESOURCES,
    MAX_PLAYERS,
    MIN_PLAYERS,
    RESOURCE_NAMES,
)
from llm_envs.games.catan.state import ALL_CARDS, MAX_OFFERS, MAX_PATIENCE, MAX_POINTS

MIN_TARGET = 3
MAX_SCRIPTED = 10_000
TERRAIN_NAMES = (*RESOURCE_NAMES, "desert")
HARBOUR_KIND_NAMES = (*RESOURCE_NAMES, "any")

Resource = Literal["wood", "brick", "sheep", "wheat", "ore"]
Card = Literal["knight", "road building", "year of plenty", "monopoly", "victory point"]
Die = Annotated[int, Field(ge=1, le=6)]
Hexes = dict[str, tuple[Literal[Resource, "desert"], int]]
Harbours = dict[str, Literal[Resource, "any"]]


class Options(Settings):
    players: int = Field(
        4, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    target: int = Field(
        10,
        ge=MIN_TARGET,
        le=MAX_POINTS,
        description=f"The points that win, {MIN_TARGET} to {MAX_POINTS}.",
    )
    discard_limit: int = Field(
        7, ge=1, le=ALL_CARDS, description="On a seven, a hand of more cards loses half."
    )
    offers: int = Field(
        3,
        ge=0,
        le=MAX_OFFERS,
        description="The most offers in a turn. With 0, players trade with the bank only.",
    )
    talk: bool = Field(True, description="Whether speech goes with offers, answers and the robber.")
    patience: int = Field(
        120,
        ge=0,
        le=MAX_PATIENCE,
        description="After so many turns with no purchase or trade, nobody wins. 0 is no limit.",
    )


class Setup(Settings):
    hexes: Hexes | None = Field(
        None, description='Each hex from A to S, as "A": ["wood", 8]. The desert is ["desert", 0].'
    )
    harbours: Harbours | None = Field(
        None, description='Each harbour, as "0-1": "wood" or "0-1": "any".'
    )
    deck: tuple[Card, ...] = Field((), description="The top development cards, or all 25.")
    dice: tuple[tuple[Die, Die], ...] = Field((), description="A pair for each of the first rolls.")
    steals: tuple[Resource, ...] = Field((), description="The card of each of the first thefts.")

    @field_validator("*", mode="before")
    @classmethod
    def _is_not_too_long(cls, entries: object) -> object:
        if isinstance(entries, Sized) and len(entries) > MAX_SCRIPTED:
            raise ValueError(f"it has more than {MAX_SCRIPTED:,} entries")
        return entries

    @field_validator("hexes")
    @classmethod
    def _has_the_boxed_hexes(cls, hexes: Hexes | None) -> Hexes | None:
        if hexes is not None:
            _require("hexes", hexes, HEX_NAMES)
            terrains = [terrain for terrain, _ in hexes.values()]
            _require("terrains", terrains, (TERRAIN_NAMES[each] for each in HEX_RESOURCES))
            if ("desert", 0) not in hexes.values():
                raise ValueError("the desert's number is 0")
            _require("numbers", (number for _, number in hexes.values()), [0, *HEX_NUMBERS])
        return hexes

    @field_validator("harbours")
    @classmethod
    def _has_the_boxed_harbours(cls, harbours: Harbours | None) -> Harbours | None:
        if harbours is not None:
            _require("harbours", harbours, HARBOUR_NAMES)
            _require("kinds", harbours.values(), (HARBOUR_KIND_NAMES[k] for k in HARBOUR_RESOURCES))
        return harbours

    @field_validator("deck")
    @classmethod
    def _has_only_boxed_cards(cls, deck: tuple[Card, ...]) -> tuple[Card, ...]:
        for name, count in zip(CARD_NAMES, CARD_COUNTS, strict=True):
            if deck.count(name) > count:
                raise ValueError(f"there are {count} {name} cards, not {deck.count(name)}")
        return deck


def _require(what: str, given: Iterable[object], boxed: Iterable[object]) -> None:
    """Refuse a list that is not the game's own in some order."""
    have, need = Counter(map(str, given)), Counter(map(str, boxed))
    faults = [
        f"{verb} {', '.join(difference.elements())}"
        for verb, difference in (("lack", need - have), ("have a surplus of", have - need))
        if difference
    ]
    if faults:
        raise ValueError(f"the {what} {' and '.join(faults)}")
