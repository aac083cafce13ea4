"""What Battleship's cells, ships and moves are called."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from llm_envs.games.battleship.options import Options

DIRECTIONS = ("across", "down")
_SHIP_CLASSES = {
    1: ("Dinghy",),
    2: ("Destroyer",),
    3: ("Cruiser", "Submarine"),
    4: ("Battleship",),
    5: ("Carrier",),
}


class Names:
    def __init__(self, options: Options) -> None:
        self.size = size = options.size
        self.fleet = options.fleet
        self.numbered = options.cells == "numbered"
        self.cells = [
            str(cell) if self.numbered else f"{ascii_uppercase[cell // size]}{cell % size + 1}"
            for cell in range(size * size)
        ]
        self.moves = self.cells.copy()
        if options.placement == "players":
            self.moves += [f"place {cell} {way}" for way in DIRECTIONS for cell in self.cells]
        self.actions = {name: action for action, name in enumerate(self.moves)}
        self.ships = _ship_names(options.fleet)

    def ship_cells(self, ship: int, bow: int, stride: int) -> range:
        return range(bow, bow + self.fleet[ship] * stride, stride)

    def span(self, cells: range) -> str:
        """Where a ship lies."""
        if self.numbered or len(cells) == 1:
            return " ".join(self.cells[cell] for cell in cells)
        return f"{self.cells[cells[0]]}-{self.cells[cells[-1]]}"

    def with_length(self, ship: int) -> str:
        return f"{self.ships[ship]} ({self.fleet[ship]})"


def _ship_names(fleet: Sequence[int]) -> list[str]:
    names = []
    seen: Counter[tuple[str, ...]] = Counter()
    for length in fleet:
        choices = _SHIP_CLASSES.get(length, ("Dreadnought",))
        repeat, choice = divmod(seen[choices], len(choices))
        names.append(choices[choice] + (f" #{repeat + 1}" if repeat else ""))
        seen[choices] += 1
    return names
