"""A file of lines that only grows, and never keeps half a line."""

import mmap
import os
from collections.abc import Callable
from io import FileIO
from pathlib import Path
from typing import Any

from pydantic_core import to_json


def encode(row: dict[str, Any]) -> bytes:
    return to_json(row, inf_nan_mode="null", fallback=lambda number: number.item()) + b"\n"


class Log:
    def __init__(self, path: Path, before_writing: Callable[[int], None]) -> None:
        """`before_writing` is told how many bytes."""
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
        self._file = self._file or self.path.open("ab", buffering=0)
        written = 0
        try:
            while written < len(lines):
                written += self._file.write(lines[written:])
        except OSError as error:
            self._file.truncate(self._size)
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._size += written

    def sync(self) -> None:
        """Against a power cut. A kill loses nothing without it."""
        if self._file:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
