"""Reading the small text files that users write."""

import tomllib
from pathlib import Path
from typing import Any

from llm_envs.core.errors import UsageError

MAX_SETTINGS_BYTES = 1_000_000


def read_text(path: Path, most_bytes: int = MAX_SETTINGS_BYTES) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise UsageError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply.") from None
