"""A reader's picture of a Battleship game, kept up from the events that they see."""

from collections import deque
from functools import cache
from string import ascii_uppercase

from llm_envs.core.events import SPECTATOR, SPEECH, Event, agent_name
from llm_envs.core.wording import Narrator, speech_line
from llm_envs.games.battleship.names import Names
from llm_envs.games.battleship.rules import UNNAMED, Result

RECENT_CHAT = 6
_MISS, _HIT = Result.MISS.value, Result.HIT.value


def outcome(names: Names, result: int, ship: int) -> str:
    if result == _MISS:
        return "miss"
    if result == _HIT:
        return "hit"
    return "sank a ship" if ship == UNNAMED else f"sank {names.ships[ship]}"


class Grid:
    """A board as text, changed in place."""

    def __init__(self, size: int, numbered: bool) -> None:
        blank, self._places = _layout(size, numbered)
        self._text = bytearray(blank)

    def mark(self, cell: int, symbol: bytes) -> None:
        place = self._places[cell]
        self._text[place] = symbol.rjust(place.stop - place.start)

    def __str__(self) -> str:
        return self._text.decode()


@cache
def _layout(size: int, numbered: bool) -> tuple[bytes, list[slice]]:
    """The empty grid, and where each cell is written in it."""
    width = len(str(size * size - 1)) + 1 if numbered else 2 if size <= 10 else 3
    text = "" if numbered else "\n " + "".join(f" {n + 1:>{width - 1}}" for n in range(size))
    places = []
    for cell in range(size * size):
        if cell % size == 0:
            text += "\n" if numbered else f"\n{ascii_uppercase[cell // size]}"
        places.append(slice(len(text), len(text) + width))
        text += str(cell if numbered else ".").rjust(width)
    return text.encode(), places


class BattleshipNarrator(Narrator):
    def __init__(self, names: Names, players: int, reader: int) -> None:
        self._names = names
        self._reader = reader
        # All by the shooter, so the reader's own ships are on the other seat's grid.
        self._grids = [Grid(names.size, names.numbered) for _ in range(players)]
        self._shots = [""] * players
        self._last_shot = [""] * players
        self._afloat = [list(range(len(names.fleet))) for _ in range(players)]
        self._progress = [""] * players
        self._own_ships: list[str] = []
        self._chat: deque[str] = deque(maxlen=RECENT_CHAT)
        self._ending = ""

    def hear(self, event: Event) -> None:
        kind, _, seat, data = event
        if kind == "shot":
            self._hear_shot(seat, *data)
        elif kind == "ship":
            cells = self._names.ship_cells(*data)
            self._own_ships.append(f"{self._names.ships[data[0]]} {self._names.span(cells)}")
            for cell in cells:
                self._grids[1 - seat].mark(cell, b"S")
        elif kind == "no_room":
            self._own_ships.clear()
            self._grids[1 - seat] = Grid(self._names.size, self._names.numbered)
        elif kind == SPEECH:
            self._chat.append(speech_line(event))
        elif kind == "win":
            who = "You" if seat == self._reader else agent_name(seat)
            self._ending = f"\n\nGame over. {who} sank the whole fleet in {data[0]} shots."

    def text(self) -> str:
        if self._reader == SPECTATOR:
            seats = range(len(self._grids))
            text = "\n\n".join(self._attack(seat, f"{agent_name(seat)}'s") for seat in seats)
        elif len(self._grids) == 1:
            text = self._attack(0, "Your")
        else:
            enemy = 1 - self._reader
            text = (
                f"You are {agent_name(self._reader)}.\n\n"
                f"Your ships (S) and the enemy's shots:{self._grids[enemy]}\n"
                f"Your ships: {', '.join(self._own_ships) or 'none placed'}\n"
                f"Enemy's last shot: {self._last_shot[enemy] or 'none yet'}\n\n"
                f"{self._attack(self._reader, 'Your')}"
            )
        if self._chat:
            text += "\n\nRecent chat:\n" + "\n".join(self._chat)
        return text + self._ending

    def _hear_shot(self, seat: int, cell: int, result: int, ship: int) -> None:
        name = self._names.cells[cell]
        self._last_shot[seat] = told = f"{name} {outcome(self._names, result, ship)}"
        self._grids[seat].mark(cell, b"o" if result == _MISS else b"X")
        self._shots[seat] += f", {name if result == _MISS else told}"
        if ship != UNNAMED:
            self._afloat[seat].remove(ship)
            afloat = ", ".join(map(self._names.with_length, self._afloat[seat]))
            self._progress[seat] = f"\nStill to sink: {afloat}" if afloat else ""

    def _attack(self, seat: int, whose: str) -> str:
        return (
            f"{whose} shots (X hit, o miss):{self._grids[seat]}\n"
            f"In order, misses unmarked: {self._shots[seat][2:] or 'none yet'}"
            f"{self._progress[seat]}"
        )
