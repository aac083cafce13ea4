"""A file of lines that only grows, and never keeps half a line."""

import mmap
import os
from collections.abc import Callable
from io import FileIO
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from llm_envs.arena.store.folder import PRIVATE_FILE


def encode(row: dict[str, Any]) -> bytes:
    return to_json(row, inf_nan_mode="null", fallback=lambda number: number.item()) + b"\n"


class RowLog:
    """Appends whole lines to a file. Opening it drops a line that a kill left unfinished."""

    def __init__(self, path: Path, before_writing: Callable[[int], None]) -> None:
        """`before_writing` is called with the size of each write, in bytes."""
        self.path, self._before_writing = path, before_writing
        self._file: FileIO | None = None
        self._size = path.stat().st_size if path.exists() else 0
        if self._size:
            with (
                path.open("rb") as file,
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
            ):
                self._size = data.rfind(b"\n") + 1
            os.truncate(path, self._size)

    def append(self, lines: bytes) -> None:
        self._before_writing(len(lines))
        if not self._file:
            self.path.touch(PRIVATE_FILE)
            self._file = self.path.open("ab", buffering=0)
        written = 0
        try:
            while written < len(lines):
                written += self._file.write(lines[written:])
        except OSError as error:
            self._file.truncate(self._size)
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._size += written

    def sync(self) -> None:
        """Flush to the disk, in case of a power cut. A kill loses nothing even without this."""
        if self._file:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
