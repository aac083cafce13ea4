"""Keys and addresses, from the environment or else from the nearest `.env` file."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

from dotenv import dotenv_values, find_dotenv

from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_text


def variable(name: str) -> str:
    """The file is not loaded into the environment, where child processes would inherit it."""
    if value := os.environ.get(name, "").strip():
        return value
    if path := find_dotenv(usecwd=True):
        return (dotenv_values(stream=io.StringIO(read_text(Path(path)))).get(name) or "").strip()
    return ""


def read_key(names: Sequence[str]) -> str:
    for name in names:
        if key := variable(name):
            if not (key.isascii() and key.isprintable()) or " " in key:
                raise UsageError(f"{name} holds a character that no API key has.")
            return key
    raise UsageError(
        f"Set the environment variable {' or '.join(names)} to the API key, or put it in .env."
    )
