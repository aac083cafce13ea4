"""A run's own copy of its positions, from which it is resumed whatever becomes of the cache."""

from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter, ValidationError

from llm_envs.arena.plan.positions import positions_digest
from llm_envs.arena.store.folder import RunFolder
from llm_envs.core.errors import UsageError
from llm_envs.positions import Position

POSITIONS = "positions.json"
_BY_SECTION = TypeAdapter(Mapping[int, Sequence[Position]])


def write_positions(folder: RunFolder, positions: Mapping[int, Sequence[Position]]) -> None:
    if positions:
        folder.write(POSITIONS, _BY_SECTION.dump_json(positions).decode())


def read_positions(folder: RunFolder) -> Mapping[int, Sequence[Position]]:
    """The positions of each section that has any."""
    sections = enumerate(folder.plan.sections)
    digests = {index: section.positions for index, section in sections if section.positions}
    if not digests:
        return {}
    try:
        stored = _BY_SECTION.validate_json((folder.path / POSITIONS).read_bytes())
    except (OSError, ValidationError):
        stored = {}
    if {index: positions_digest(positions) for index, positions in stored.items()} != digests:
        raise UsageError(
            f"{folder.path / POSITIONS} is missing or damaged, so the run cannot go on. The same"
            " `eval` with only baselines makes the file again, to copy here."
        )
    return stored
