"""Reading a scripted fleet."""

from collections.abc import Iterator, Sequence

from llm_envs.core.errors import UsageError
from llm_envs.games.battleship.names import Names

Ship = str | Sequence[str | int]


def read_fleet(ships: Sequence[Ship], names: Names) -> Iterator[range]:
    """Each ship's cells."""
    if len(ships) != len(names.fleet):
        raise UsageError(f"fleets: a fleet has {len(names.fleet)} ships, not {len(ships)}.")
    taken: set[int] = set()
    for index, ship in enumerate(ships):
        cells = _read_ship(ship, names)
        if len(cells) != names.fleet[index]:
            raise UsageError(f"fleets: {ship!r} has not the length of {names.with_length(index)}.")
        if overlap := taken.intersection(cells):
            raise UsageError(f"fleets: two ships overlap at {names.cells[min(overlap)]}.")
        taken.update(cells)
        yield cells


def _read_ship(ship: Ship, names: Names) -> range:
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
