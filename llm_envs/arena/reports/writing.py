"""Writing a file that replaces nothing but an earlier one of its kind, and that whole."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from llm_envs.core.errors import UsageError

CREATOR = "llm-envs report"
"""The mark in a report of any format."""
_MARK_WITHIN = 100_000
"""Bytes from either end of a file."""


class Signature(NamedTuple):
    """How a file of our own is known."""

    start: bytes
    mark: bytes = b""
    """Found near its start or its end."""

    def is_on(self, path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_MARK_WITHIN)
            file.seek(max(path.stat().st_size - _MARK_WITHIN, 0))
            return head.startswith(self.start) and self.mark in head + file.read()


def write_own(path: str | Path, content: bytes, signatures: Sequence[Signature], kind: str) -> Path:
    path = Path(path).expanduser()
    is_free = not path.exists() or (path.is_file() and not path.stat().st_size)
    if not (is_free or (path.is_file() and any(each.is_on(path) for each in signatures))):
        raise UsageError(f"{path} exists already and is not a {kind}. Name another file.")
    target = Path(os.path.realpath(path))  # A link stays a link.
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}.tmp")
    try:
        draft.write_bytes(content)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return path
