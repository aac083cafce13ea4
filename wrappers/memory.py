"""What each seat's model has written for itself, to be shown at its next turn."""

import json
import re
from collections.abc import Mapping
from typing import Any

from llm_envs.core.types import Observation
from llm_envs.core.wording import MEMORY, MEMORY_PLACEHOLDER, Wording, quote

MAX_MEMORY = 2000
"""In characters. A longer one is cut."""

# Speech is quoted within a line, so no player can write such a line for another.
_READER = re.compile(r"^You are (player_\d+)", re.MULTILINE)


class Memories:
    """The memories of one game. They go by reader, as one policy may be asked for several seats."""

    def __init__(self) -> None:
        self._by_reader: dict[str, str] = {}

    def keep(self, wording: Wording, observation: Observation, notes: Mapping[str, Any]) -> None:
        """Take the memory from a reply's private fields. An empty one leaves the last in place."""
        if MEMORY in wording.private_fields and (given := notes.get(MEMORY)):
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            if text.strip() not in ("", MEMORY_PLACEHOLDER) and (reader := _reader(observation)):
                self._by_reader[reader] = text.strip()[:MAX_MEMORY]

    def recalled(self, observation: Observation) -> Observation:
        """The observation, with its reader's memory at the end of its text."""
        if not self._by_reader or not (memory := self._by_reader.get(_reader(observation))):
            return observation
        recalled = observation.copy()
        recalled["text"] = f"{observation['text']}\n\nYour memory: {quote(memory)}"
        return recalled


def _reader(observation: Observation) -> str:
    found = _READER.search(observation["text"])
    return found[1] if found else ""
