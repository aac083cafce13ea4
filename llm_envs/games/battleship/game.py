"""Battleship.

Ships lie straight on a square board, and may touch but not overlap. A shot at a new cell is
announced as a hit or a miss and, by the options, as sinking a ship or a named ship. In a duel the
players alternate, player 0 first, and the first to hit every enemy cell gets +1 and the other -1.
Alone, each miss pays -1 until the board is cleared.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field, field_validator, model_validator

from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.record import as_bytes
from llm_envs.core.errors import UsageError
from llm_envs.core.settings import Settings
from llm_envs.core.types import Array
from llm_envs.games.battleship import observe, placement, rules, worlds
from llm_envs.games.battleship.rules import MAX_SHIPS, MAX_SIZE, Ocean
from llm_envs.games.battleship.text import BattleshipWording, Names

# A fleet is dealt by trying until no ships overlap, which must not take too many tries.
MAX_TRIES_PER_FLEET = 20_000
_TRIAL_FLEETS = 10

PRESETS: dict[str, dict[str, object]] = {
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
    def _start_from_preset(cls, given: dict[str, object]) -> dict[str, object]:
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


ScriptedShip = str | tuple[str | int, ...]


class Setup(Settings):
    fleets: tuple[tuple[ScriptedShip, ...] | None, ...] | None = Field(
        None,
        description=(
            "One fleet per player (alone: the one to find), or None for an unscripted one. A fleet"
            " lists its ships in the order of the fleet option, each as its ends ('A1-A5') or as"
            " a list of its cells."
        ),
    )


class Battleship(CompiledGame[Ocean]):
    """Find a hidden fleet, in a duel or alone."""

    name = "battleship"
    featured = True
    has_simultaneous_moves = False
    options_type = Options
    setup_type = Setup
    view = observe
    worlds = worlds

    options: Options
    wording: BattleshipWording

    def __init__(self, options: Options) -> None:
        players_place = options.placement == "players"
        self.rules = placement if players_place else rules
        super().__init__(options)
        self.seats = options.players
        names = Names(options.size, options.fleet, options.cells == "numbered", players_place)
        self.actions = len(names.moves)
        # No cell is fired at twice, so a game has fewer moves than a tenth of this.
        self.max_moves = 10 * options.players * (options.size**2 + len(options.fleet))
        self.view_space = observe.space(options.size, len(options.fleet), options.players)
        hidden_cells = options.size**2 if options.players == 1 else 0
        self.secrets_space = Box(0, len(options.fleet), (hidden_cells,), np.int8)
        self.announce = rules.Announce[options.announce.upper()]
        self.wording = BattleshipWording(names, options.players, self.announce)
        trial = self.blank.copy()
        if not rules.deals_within(trial, _TRIAL_FLEETS, _TRIAL_FLEETS * MAX_TRIES_PER_FLEET):
            raise UsageError(
                f"The fleet is too dense to place uniformly: with {sum(options.fleet)} of"
                f" {options.size**2} cells taken, under 1 random layout in {MAX_TRIES_PER_FLEET:,}"
                " has no overlap. Use a larger size or a smaller fleet."
            )

    def secrets(self, state: Ocean) -> Array:
        """The fleet of a game alone. In a duel each fleet is in its owner's view."""
        (cells,) = self.secrets_space.shape
        return state.charts[0, rules.OWN_SHIPS * cells : (rules.OWN_SHIPS + 1) * cells]

    def prepare(self, state: Ocean, setup: Setup) -> None:
        options = self.options
        state.players = options.players
        state.size = options.size
        state.ships = len(options.fleet)
        state.lengths[: len(options.fleet)] = options.fleet
        state.announce = self.announce
        state.players_place = options.placement == "players"
        state.hit_reward = options.hit_reward
        if setup.fleets is None:
            return
        if len(setup.fleets) != self.seats:
            raise UsageError(
                f"fleets: give one per player ({self.seats}), not {len(setup.fleets)}."
            )
        for owner, fleet in enumerate(setup.fleets):
            if fleet is not None:
                for cells in _read_fleet(fleet, self.wording.names):
                    rules.lay_scripted(as_bytes(state), owner, cells.start, cells.step)


def _read_fleet(ships: Sequence[ScriptedShip], names: Names) -> Iterator[range]:
    """The cells of each ship of a scripted fleet, which is checked on the way."""
    if len(ships) != len(names.fleet):
        raise UsageError(f"fleets: a fleet has {len(names.fleet)} ships, not {len(ships)}.")
    taken: set[int] = set()
    for index, ship in enumerate(ships):
        cells = _read_ship(ship, names)
        if len(cells) != names.fleet[index]:
            raise UsageError(f"fleets: {ship!r} has not the length of {names.with_lengths[index]}.")
        if overlap := taken.intersection(cells):
            raise UsageError(f"fleets: two ships overlap at {names.cells[min(overlap)]}.")
        taken.update(cells)
        yield cells


def _read_ship(ship: ScriptedShip, names: Names) -> range:
    by_ends = isinstance(ship, str)
    given = sorted(_read_cell(cell, names) for cell in (str(ship).split("-") if by_ends else ship))
    if given:
        bow, stern = given[0], given[-1]
        cells = range(bow, stern + 1, 1 if bow // names.size == stern // names.size else names.size)
        if cells[-1] == stern and (len(given) <= 2 if by_ends else given == list(cells)):
            return cells
    raise UsageError(f"fleets: {ship!r} is not one straight line of cells.")


def _read_cell(cell: str | int, names: Names) -> int:
    index = cell if isinstance(cell, int) else names.actions.get(cell.strip().upper(), -1)
    if not 0 <= index < len(names.cells):
        raise UsageError(f"fleets: {cell!r} is not a cell of this board.")
    return index


GAME = Battleship
