"""Battleship in words: the rules, the question, and what a named move means."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from llm_envs.core.errors import InvalidReply
from llm_envs.core.events import Event, agent_name
from llm_envs.core.moves import Move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator, Wording
from llm_envs.games.battleship import parse
from llm_envs.games.battleship.names import Names
from llm_envs.games.battleship.narrator import BattleshipNarrator, outcome
from llm_envs.games.battleship.options import Options
from llm_envs.games.battleship.rules import OWN_SHIPS

_ANNOUNCEMENTS = {
    "hit_miss": "You are told only whether a shot hit or missed, never that a ship sank.",
    "sunk": "You are told whether a shot hit or missed, and when it sinks a ship, but not which.",
    "named": "You are told whether a shot hit or missed, and which ship it sinks, if any.",
}
_CELL_FIELDS = ("cell", "coordinate", "coordinates", "position", "square", "space", "location")


class BattleshipWording(Wording):
    def __init__(self, options: Options) -> None:
        self._options = options
        self.names = names = Names(options)
        self._moves = np.array(names.moves, object)
        self._cells_are = (
            f"Cells are numbered 0 to {names.cells[-1]}, row by row from the top left."
            if names.numbered
            else f"A cell is a row letter (A to {names.cells[-1][0]}) and a column number"
            f" (1 to {options.size}), written together."
        )
        self.rules = self._rules()
        self.has_speech = options.players == 2

    def narrator(self, reader: int) -> Narrator:
        return BattleshipNarrator(self.names, self._options.players, reader)

    def narrate(self, event: Event) -> str:
        who, names = agent_name(event.seat), self.names
        first, second, third = event.data
        if event.kind == "shot":
            return f"{who} fires at {names.cells[first]}: {outcome(names, second, third)}."
        if event.kind == "ship":
            owner = f"{who}'s" if self._options.players == 2 else "The hidden"
            return (
                f"{owner} {names.ships[first]} lies at {names.span(names.ship_cells(*event.data))}."
            )
        if event.kind == "no_room":
            return f"{who} left no room for the {names.ships[first]}, and gets a random fleet."
        return f"{who} has sunk the whole fleet in {first} shots."

    def move_name(self, action: int, observation: Observation) -> str:
        return self.names.moves[action]

    def legal_moves(self, observation: Observation) -> list[str]:
        names: list[str] = self._moves[observation["action_mask"] != 0].tolist()
        return names

    def question(self, observation: Observation) -> str:
        if not self._placing(observation):
            return "Your move: name one cell that you have not fired at."
        ship = self.names.with_length(int(observation["observation"][OWN_SHIPS].max()))
        return (
            f"Your move: place your {ship} as 'place <cell> across' or 'place <cell> down',"
            " where the cell is its left or top end."
        )

    def may_speak(self, observation: Observation) -> bool:
        return self.has_speech and not self._placing(observation)

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        find = parse.placements if self._placing(observation) else parse.cells
        return find(text, self.names.numbered)

    def move(self, name: str, observation: Observation) -> Move:
        action = self.names.actions.get(name)
        if action is None:
            raise InvalidReply(f"{name[:24]} is not on the board. {self._cells_are}")
        if observation["action_mask"][action]:
            return Move(action, name=name)
        if self._placing(observation):
            raise InvalidReply(f"With '{name}' the ship leaves the board or overlaps another.")
        raise InvalidReply(f"You have already fired at {name}.")

    def move_details(self, fields: Mapping[str, Any]) -> str:
        parts = [fields[key] for key in _CELL_FIELDS if key in fields]
        if "row" in fields:
            parts.append(f"row {fields['row']} column {fields.get('column', fields.get('col'))}")
        parts += [fields[key] for key in ("direction", "orientation") if key in fields]
        return " ".join(map(str, parts))

    def _placing(self, observation: Observation) -> bool:
        by_players = self._options.placement == "players"
        return by_players and bool(observation["action_mask"][len(self.names.cells) :].any())

    def _rules(self) -> str:
        options = self._options
        board = f"{options.size}x{options.size} board"
        goal = (
            f"You are playing Battleship alone. A fleet is hidden on a {board}."
            " Sink it in as few shots as you can."
            if options.players == 1
            else f"You are playing Battleship. Each of two players hides a fleet on their own"
            f" {board}. They take turns to fire one shot,"
            " and the first to sink the other's fleet wins."
        )
        placement = (
            "Ships are placed at random."
            if options.placement == "random"
            else "First you place your ships in secret, one at a time."
            " If you leave no room for the next one, you get a random fleet."
        )
        ships = ", ".join(map(self.names.with_length, range(len(options.fleet))))
        return (
            f"{goal}\nThe ships and their lengths: {ships}. {placement} Each lies straight"
            " across or down. Ships may touch but never overlap."
            " A ship sinks when all its cells are hit.\n"
            f"{_ANNOUNCEMENTS[options.announce]}\n{self._cells_are}"
        )
