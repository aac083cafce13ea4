"""What this user's account remembers about runs.

It is kept outside their folders, which may be read-only or somebody else's work. Losing it loses
no result.
"""

from contextlib import suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path

from platformdirs import user_state_path


def remember(subject: Path, text: str) -> None:
    """Keep a note on a file or folder, in place of any earlier one."""
    with suppress(OSError):
        note = _note(subject)
        note.parent.mkdir(0o700, parents=True, exist_ok=True)
        note.write_text(text, encoding="utf-8")


def recall(subject: Path) -> str:
    try:
        return _note(subject).read_text(encoding="utf-8")
    except OSError:
        return ""


def _note(subject: Path) -> Path:
    return user_state_path("llm-envs") / "runs" / sha256(fsencode(subject.resolve())).hexdigest()
