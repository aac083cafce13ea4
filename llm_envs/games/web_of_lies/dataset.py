"""Reading a file of puzzles. Each is solved first, and one that cannot be scored is left out."""

import json
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from llm_envs.core.errors import UsageError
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
    try:
        status = path.stat()
        if status.st_size > MAX_BYTES:
            raise UsageError(f"It is larger than {MAX_BYTES // 10**6} MB. Split it into parts.")
        dataset = _load(path, offers_unknown, (status.st_mtime_ns, status.st_size))
    except OSError as error:
        raise UsageError(f"Cannot read the dataset {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"Cannot read the dataset {path}: save it as UTF-8.") from None
    except UsageError as error:
        raise UsageError(f"Cannot read the dataset {path}. {error}") from None
    if dataset.faults:
        warnings.warn("\n".join(dataset.report()), DatasetWarning, stacklevel=2)
    return dataset


@lru_cache(maxsize=2)
def _load(path: Path, offers_unknown: bool, version: object) -> Dataset:
    """Cached, since several envs often share a file. `version` changes when the file does."""
    dataset = Dataset([], {})
    for number, row in enumerate(_rows(path.read_text(encoding="utf-8-sig")), 1):
        try:
            dataset.puzzles.append(checked(*text_and_key(row), offers_unknown))
        except UsageError as error:
            dataset.faults[number] = str(error)
    if not dataset.puzzles:
        raise UsageError("\n".join(["It has no puzzle to play.", *dataset.report()[1:]]))
    return dataset


def _rows(text: str) -> Iterator[object]:
    """JSON and JSON Lines alike are a series of values."""
    decoder, position = json.JSONDecoder(), 0
    while start := _NEXT_VALUE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise UsageError(f"It is not JSON or JSON Lines: {error}.") from None
        if isinstance(value, dict):
            value = value.get("examples", value)
        yield from value if isinstance(value, list) else [value]
