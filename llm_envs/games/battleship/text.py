"""Battleship in words: the names, the position as grids, the rules, and what a move means."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from llm_envs.core.errors import InvalidReply
from llm_envs.core.events import SPECTATOR, Event, agent_name
from llm_envs.core.moves import Move, named_move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator, Wording
from llm_envs.games.battleship import parse
from llm_envs.games.battleship.position import Attack, Position, ship_cells
from llm_envs.games.battleship.rules import (
    OWN_SHIPS,
    UNNAMED,
    Announce,
    FleetSunk,
    NoRoom,
    ShipPlaced,
    Shot,
    ShotResult,
)

_SHIP_CLASSES = {
    1: ("Dinghy",),
    2: ("Destroyer",),
    3: ("Cruiser", "Submarine"),
    4: ("Battleship",),
    5: ("Carrier",),
}
_ANNOUNCEMENTS = {
    Announce.HIT_MISS: "only whether a shot hit or missed, never that a ship sank",
    Announce.SUNK: "whether a shot hit or missed, and when it sinks a ship, but not which",
    Announce.NAMED: "whether a shot hit or missed, and which ship it sinks, if any",
}
_CELL_FIELDS = ("cell", "coordinate", "coordinates", "position", "square", "space", "location")
_MISS = ShotResult.MISS  # An enum is slow to look up, and this is done at every shot.


class Names:
    """What the cells, ships and moves are called."""

    def __init__(
        self, size: int, fleet: Sequence[int], numbered: bool, players_place: bool
    ) -> None:
        self.size, self.fleet = size, fleet
        self.numbered, self.players_place = numbered, players_place
        self.cells = [
            str(cell) if self.numbered else f"{ascii_uppercase[cell // size]}{cell % size + 1}"
            for cell in range(size * size)
        ]
        self.moves = self.cells.copy()
        if players_place:
            for direction in ("across", "down"):
                self.moves += [f"place {cell} {direction}" for cell in self.cells]
        self.actions = {name: action for action, name in enumerate(self.moves)}
        self.ships = _ship_names(fleet)
        self.with_lengths = [f"{name} ({fleet[ship]})" for ship, name in enumerate(self.ships)]

    def span(self, cells: range) -> str:
        """Where a ship lies."""
        if self.numbered or len(cells) == 1:
            return " ".join(self.cells[cell] for cell in cells)
        return f"{self.cells[cells[0]]}-{self.cells[cells[-1]]}"

    def outcome(self, shot: Shot) -> str:
        if shot.result != ShotResult.SUNK:
            return "miss" if shot.result == ShotResult.MISS else "hit"
        return "sank a ship" if shot.sunk_ship == UNNAMED else f"sank {self.ships[shot.sunk_ship]}"


def _ship_names(fleet: Sequence[int]) -> list[str]:
    names = []
    seen: Counter[tuple[str, ...]] = Counter()
    for length in fleet:
        choices = _SHIP_CLASSES.get(length, ("Dreadnought",))
        repeat, choice = divmod(seen[choices], len(choices))
        names.append(choices[choice] + (f" #{repeat + 1}" if repeat else ""))
        seen[choices] += 1
    return names


class _AttackText:
    """An attack as a grid and a list of shots. It is changed in place as the shots come, since
    writing it anew would take most of the time of a step."""

    def __init__(self, names: Names, attack: Attack) -> None:
        self._names, self._attack = names, attack
        self._layout = _grid_layout(names.size, names.numbered)
        self._grid = bytearray(self._layout.blank)
        self._ships_shown: tuple[range, ...] = ()
        self._ship_list = "none placed"
        self._shots_shown = 0
        self._shot_list = ""
        self._last_shot = "none yet"
        self._afloat = dict(enumerate(names.with_lengths))
        self._still_to_sink = ""

    def for_shooter(self, whose: str) -> str:
        grid = self._updated_grid()
        return (
            f"{whose} shots (X hit, o miss):{grid}\n"
            f"In order, misses unmarked: {self._shot_list[2:] or 'none yet'}{self._still_to_sink}"
        )

    def for_owner(self) -> str:
        if self._attack.ships is not self._ships_shown:
            self._show_ships()
        grid = self._updated_grid()
        return (
            f"Your ships (S) and the enemy's shots:{grid}\n"
            f"Your ships: {self._ship_list}\nEnemy's last shot: {self._last_shot}"
        )

    def _show_ships(self) -> None:
        """Ships are all placed before the first shot, so the grid can start afresh."""
        names, layout, ships = self._names, self._layout, self._attack.ships
        self._ships_shown, self._grid = ships, bytearray(layout.blank)
        for cells in ships:
            for cell in cells:
                self._grid[layout.places[cell]] = layout.ship
        listed = (f"{names.ships[ship]} {names.span(cells)}" for ship, cells in enumerate(ships))
        self._ship_list = ", ".join(listed)

    def _updated_grid(self) -> str:
        names, layout, shots = self._names, self._layout, self._attack.shots
        while self._shots_shown < len(shots):
            shot = shots[self._shots_shown]
            self._shots_shown += 1
            name = names.cells[shot.cell]
            if shot.result == _MISS:
                self._grid[layout.places[shot.cell]] = layout.miss
                self._last_shot = f"{name} miss"
                self._shot_list += f", {name}"
                continue
            self._grid[layout.places[shot.cell]] = layout.hit
            self._last_shot = f"{name} {names.outcome(shot)}"
            self._shot_list += f", {self._last_shot}"
            if shot.sunk_ship != UNNAMED:
                self._sink(shot.sunk_ship)
        return self._grid.decode()

    def _sink(self, ship: int) -> None:
        del self._afloat[ship]
        listed = ", ".join(self._afloat.values())
        self._still_to_sink = f"\nStill to sink: {listed}" if listed else ""


class _GridLayout(NamedTuple):
    """The text of an empty board, each cell's place in it, and the marks that fit a place."""

    blank: bytes
    places: list[slice]
    miss: bytes
    hit: bytes
    ship: bytes


@cache
def _grid_layout(size: int, numbered: bool) -> _GridLayout:
    width = len(str(size * size - 1)) + 1 if numbered else 2 if size <= 10 else 3
    text = "" if numbered else "\n " + "".join(f" {n + 1:>{width - 1}}" for n in range(size))
    places = []
    for cell in range(size * size):
        if cell % size == 0:
            text += "\n" if numbered else f"\n{ascii_uppercase[cell // size]}"
        places.append(slice(len(text), len(text) + width))
        text += str(cell if numbered else ".").rjust(width)
    return _GridLayout(text.encode(), places, *(mark.rjust(width) for mark in (b"o", b"X", b"S")))


class BattleshipNarrator(Position, Narrator):
    """A reader's position, as text."""

    def __init__(self, names: Names, players: int, reader: int) -> None:
        super().__init__(names.fleet, players)
        self._reader, self._you_are = reader, f"You are {agent_name(reader)}."
        self._texts = [_AttackText(names, attack) for attack in self.attacks]

    def text(self) -> str:
        texts, reader = self._texts, self._reader
        if reader == SPECTATOR:
            grids = (each.for_shooter(f"{agent_name(seat)}'s") for seat, each in enumerate(texts))
            text = "\n\n".join(grids)
        elif len(texts) == 1:
            text = texts[0].for_shooter("Your")
        else:
            own_ships = texts[1 - reader].for_owner()
            text = f"{self._you_are}\n\n{own_ships}\n\n{texts[reader].for_shooter('Your')}"
        if self.winner is not None:
            who = "You" if self.winner == reader else agent_name(self.winner)
            shots = len(self.attacks[self.winner].shots)
            text += f"\n\nGame over. {who} sank the whole fleet in {shots} shots."
        return self.chat.text + text


class BattleshipWording(Wording):
    def __init__(self, names: Names, players: int, announce: Announce) -> None:
        self.names, self._players = names, players
        self._moves = np.array(names.moves, object)
        self._cells_are = (
            f"Cells are numbered 0 to {names.cells[-1]}, row by row from the top left."
            if names.numbered
            else f"A cell is a row letter (A to {names.cells[-1][0]}) and a column number"
            f" (1 to {names.size}), written together."
        )
        self.rules = self._rules(announce)
        self.has_speech = self.needs_memory = players == 2

    def narrator(self, reader: int) -> Narrator:
        return BattleshipNarrator(self.names, self._players, reader)

    def narrate(self, event: Event) -> str:
        who, names = agent_name(event.seat), self.names
        match event.data:
            case Shot() as shot:
                return f"{who} fires at {names.cells[shot.cell]}: {names.outcome(shot)}."
            case ShipPlaced() as placed:
                owner = f"{who}'s" if self._players == 2 else "The hidden"
                span = names.span(ship_cells(names.fleet, placed))
                return f"{owner} {names.ships[placed.ship]} lies at {span}."
            case NoRoom(ship=ship):
                return f"{who} left no room for the {names.ships[ship]}, and gets a random fleet."
            case FleetSunk(shots=shots):
                return f"{who} has sunk the whole fleet in {shots} shots."
        raise ValueError(f"Battleship has no event {event.kind!r}.")

    def move_name(self, action: int, observation: Observation) -> str:
        return self.names.moves[action]

    def legal_moves(self, observation: Observation) -> list[str]:
        names: list[str] = self._moves[observation["action_mask"] != 0].tolist()
        return names

    def question(self, observation: Observation) -> str:
        if not self._placing(observation):
            return "Your move: name one cell that you have not fired at."
        ship = self._next_ship(observation)
        return (
            f"Your move: place your {ship} as 'place <cell> across' or 'place <cell> down',"
            " where the cell is its left or top end."
        )

    def task(self, observation: Observation) -> str:
        if self._placing(observation):
            return f"Place your {self._next_ship(observation)}: pick its left or top end."
        return "Pick a cell to fire at."

    def _next_ship(self, observation: Observation) -> str:
        return self.names.with_lengths[int(observation["observation"][OWN_SHIPS].max())]

    def may_speak(self, observation: Observation) -> bool:
        return self.has_speech and not self._placing(observation)

    def exact_move(self, name: str, observation: Observation) -> Move | None:
        action = self.names.actions.get(name)
        if action is None or not observation["action_mask"][action]:
            return None
        return named_move(action, name)

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        find = parse.placements if self._placing(observation) else parse.cells
        return find(text, self.names.numbered)

    def move(self, name: str, observation: Observation) -> Move:
        if move := self.exact_move(name, observation):
            return move
        if name not in self.names.actions:
            raise InvalidReply(f"{name[:24]} is not on the board. {self._cells_are}")
        if self._placing(observation):
            raise InvalidReply(f"With '{name}' the ship leaves the board or overlaps another.")
        raise InvalidReply(f"You have already fired at {name}.")

    def move_details(self, fields: Mapping[str, object]) -> str:
        parts = [fields[key] for key in _CELL_FIELDS if key in fields]
        if "row" in fields:
            parts.append(f"row {fields['row']} column {fields.get('column', fields.get('col'))}")
        parts += [fields[key] for key in ("direction", "orientation") if key in fields]
        return " ".join(map(str, parts))

    def _placing(self, observation: Observation) -> bool:
        names = self.names
        return names.players_place and bool(observation["action_mask"][len(names.cells) :].any())

    def _rules(self, announce: Announce) -> str:
        names = self.names
        board = f"{names.size}x{names.size} board"
        goal = (
            f"You are playing Battleship alone. A fleet is hidden on a {board}."
            " Sink it in as few shots as you can."
            if self._players == 1
            else f"You are playing Battleship. Each of two players hides a fleet on their own"
            f" {board}. They take turns to fire one shot,"
            " and the first to sink the other's fleet wins."
        )
        placement = (
            "First you place your ships in secret, one at a time."
            " If you leave no room for the next one, you get a random fleet."
            if names.players_place
            else "Ships are placed at random."
        )
        ships = ", ".join(names.with_lengths)
        return (
            f"{goal}\nThe ships and their lengths: {ships}. {placement} Each lies straight"
            " across or down. Ships may touch but never overlap."
            " A ship sinks when all its cells are hit.\n"
            f"You are told {_ANNOUNCEMENTS[announce]}.\n{self._cells_are}"
        )
