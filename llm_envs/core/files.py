"""Reading the text files that users write."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llm_envs.core.errors import UsageError

MAX_SETTINGS_BYTES = 1_000_000
MAX_KEY_DEPTH = 32
# tomllib needs memory by the square of a dotted key's depth.
_KEY_PART = r"""\.[ \t]*(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*"""
_DEEP_KEY = re.compile(f"(?:{_KEY_PART}){{{MAX_KEY_DEPTH}}}")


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


def read_toml(
    path: Path, most_bytes: int = MAX_SETTINGS_BYTES, parse_float: Callable[[str], Any] = float
) -> dict[str, Any]:
    text = read_text(path, most_bytes)
    if _DEEP_KEY.search(text):
        raise UsageError(f"{path} has a key that is nested more than {MAX_KEY_DEPTH} deep.")
    try:
        document = tomllib.loads(text, parse_float=parse_float)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.{_culprit(text, error)}") from None
    except (ValueError, ArithmeticError):
        raise UsageError(f"{path} has a number that is out of range.") from None
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply.") from None
    if not document:
        raise UsageError(f"{path} is empty.")
    return document


def _culprit(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Pasted text brings characters that look right and are not. The line itself may hold a key."""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if found and not found.isalnum():
            return f" The character there is {found!a} ({unicodedata.name(found, 'control')})."
    return ""
