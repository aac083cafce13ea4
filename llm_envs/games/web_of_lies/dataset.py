"""Reading a file of puzzles. Each is solved first, and one that cannot be scored is left out."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_text
from llm_envs.games.web_of_lies.puzzle import Puzzle, checked, text_and_key

MAX_BYTES = 500_000_000
_FAULTS_SHOWN = 10
_NEXT_VALUE = re.compile(r"\S")


class DatasetWarning(UserWarning):
    """Some of a dataset's puzzles are left out."""


class Dataset(NamedTuple):
    puzzles: list[Puzzle]
    faults: dict[int, str]
    """Why each of the others is left out, by its position in the file, from 1."""

    def report(self) -> list[str]:
        if not self.faults:
            return []
        total = len(self.faults) + len(self.puzzles)
        lines = [f"Puzzle {number}: {fault}" for number, fault in self.faults.items()]
        if (rest := len(lines) - _FAULTS_SHOWN) > 0:
            lines[_FAULTS_SHOWN:] = [f"And {rest:,} more; all are in env.game.dataset.faults."]
        return [f"Left out {len(self.faults):,} of the dataset's {total:,} puzzles.", *lines]


def load(path: Path, offers_unknown: bool) -> Dataset:
    dataset = _load(path, offers_unknown, _version(path))
    if dataset.faults:
        warnings.warn("\n".join(dataset.report()), DatasetWarning, stacklevel=2)
    return dataset


def _version(path: Path) -> tuple[int, int] | None:
    """A stamp that changes when the file does, or None for a file that reading will refuse."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


@lru_cache(maxsize=2)
def _load(path: Path, offers_unknown: bool, version: object) -> Dataset:
    """The solved dataset, which is cached since several envs often share a file."""
    dataset = Dataset([], {})
    for number, row in enumerate(_rows(path), 1):
        try:
            dataset.puzzles.append(checked(*text_and_key(row), offers_unknown))
        except UsageError as error:
            dataset.faults[number] = str(error)
    if not dataset.puzzles:
        raise UsageError("\n".join([f"{path} has no puzzle to play.", *dataset.report()[1:]]))
    return dataset


def _rows(path: Path) -> Iterator[object]:
    """The rows of a JSON or JSON Lines file, either of which is a series of values."""
    text, decoder, position = read_text(path, MAX_BYTES), json.JSONDecoder(), 0
    while start := _NEXT_VALUE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not JSON or JSON Lines: {error}.") from None
        if isinstance(value, dict):
            value = value.get("examples", value)
        yield from value if isinstance(value, list) else [value]
