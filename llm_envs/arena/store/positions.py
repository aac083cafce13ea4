"""A run's own copy of its positions, from which it goes on whatever becomes of the cache."""

from contextlib import suppress
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from llm_envs.arena.plan.positions import positions_digest
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.positions import Position

POSITIONS = "positions"


class _Line(NamedTuple):
    section: int
    deal: int
    digest: str
    position: Position


_LINE = TypeAdapter(_Line)


def position_line(section: int, deal: int, position: Position) -> bytes:
    return _LINE.dump_json(_Line(section, deal, positions_digest([position]), position)) + b"\n"


def read_positions(folder: RunFolder) -> dict[tuple[int, int], Position]:
    """The stored positions that are undamaged, by section and deal."""
    found = {}
    with suppress(FileNotFoundError), folder.log(POSITIONS).open("rb") as file:
        for text in file:
            with suppress(ValidationError):
                line = _LINE.validate_json(text)
                if line.digest == positions_digest([line.position]):
                    found[line.section, line.deal] = line.position
    return found


def answered_seeds(folder: RunFolder) -> dict[tuple[int, int], int]:
    """The seed of each position that has a stored answer, by section and deal."""
    query = "SELECT DISTINCT section, deal, seed FROM stored_games WHERE question IS NOT NULL"
    rows = Store(folder.path).read(lambda db: db.execute(query).fetchall(), views=False)
    return {(section, deal): seed for section, deal, seed in rows}
