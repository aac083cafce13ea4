"""Variables, from the environment or else from the nearest `.env` file."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values, find_dotenv

from llm_envs.core.files import read_text

ENVIRONMENT = "the environment"


@dataclass(frozen=True)
class Place:
    """Where variables are set: the environment, or a file."""

    name: str
    variables: Mapping[str, str | None] = field(repr=False)

    def get(self, variable: str | None) -> str:
        return (self.variables.get(variable or "") or "").strip()


def environment() -> Place:
    return Place(ENVIRONMENT, os.environ)


def dotenv() -> Place:
    """The nearest `.env`. It is kept out of the environment, which child processes inherit."""
    path = find_dotenv(usecwd=True)
    text = read_text(Path(path)) if path else ""
    # With ${NAME} expanded, the file could pass off a key from the environment as its own.
    return Place(path or ".env", dotenv_values(stream=io.StringIO(text), interpolate=False))


def variable(name: str | None) -> str:
    """A variable's value, or "" if it is set nowhere."""
    return (environment().get(name) or dotenv().get(name)) if name else ""
