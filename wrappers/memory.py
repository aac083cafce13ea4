"""What each seat's model has written for itself, to be shown at its next turn."""

import json
from collections.abc import Mapping
from typing import Any

from llm_envs.core.types import Observation
from llm_envs.core.wording import MEMORY, MEMORY_PLACEHOLDER, Wording, quote, reader_of

MAX_MEMORY = 2000
"""In characters. A longer one is cut."""


class Memories:
    """The memories of one game. They go by reader, as one policy may be asked for several seats."""

    def __init__(self) -> None:
        self._by_reader: dict[str, str] = {}

    def keep(self, wording: Wording, observation: Observation, notes: Mapping[str, Any]) -> None:
        """Take the memory from a reply's private fields. An empty one leaves the last in place."""
        if MEMORY in wording.private_fields and (given := notes.get(MEMORY)):
            text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            reader = reader_of(observation["text"])
            if reader and text.strip() not in ("", MEMORY_PLACEHOLDER):
                self._by_reader[reader] = text.strip()[:MAX_MEMORY]

    def recalled(self, observation: Observation) -> Observation:
        """The observation, with its reader's memory at the end of its text."""
        memory = self._by_reader and self._by_reader.get(reader_of(observation["text"]))
        if not memory:
            return observation
        recalled = observation.copy()
        recalled["text"] = f"{observation['text']}\n\nYour memory: {quote(memory)}"
        return recalled
