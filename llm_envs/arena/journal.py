"""Every model reply, written as it arrives, so that a stopped run pays for none of them again.

A run resumes by playing from the start: the same plan and replies lead to the same games.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from llm_envs.core.errors import UsageError
from llm_envs.llm import Completion, Model, ModelError, Request

Key = tuple[str | int, ...]


class Journal:
    def __init__(self, path: Path | None) -> None:
        self.stopping = False
        """Once set, calls in flight finish and no new ones start."""
        self._path = path
        self._offsets: dict[Key, int] = {}
        if path and path.exists():
            self._index(path)

    def earlier(self, key: Key, request: Request) -> Completion | None:
        if self._path is None or key not in self._offsets:
            return None
        with self._path.open("rb") as file:
            file.seek(self._offsets.pop(key))
            call = json.loads(file.readline())
        if call["messages"] != request.messages:
            raise UsageError(
                f"The game no longer leads to the prompts in {self._path}. A player or the package"
                " has changed since the run began, so it cannot be resumed."
            )
        return Completion(**call["completion"])

    def write(self, key: Key, request: Request, completion: Completion) -> None:
        if self._path:
            call = {"key": key, "messages": request.messages, "completion": asdict(completion)}
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(call) + "\n")

    def _index(self, path: Path) -> None:
        offset = 0
        with path.open("r+b") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    file.truncate(offset)  # The write that a kill or a full disk interrupted.
                    break
                try:
                    call: dict[str, Any] = json.loads(line)
                    self._offsets[tuple(call["key"])] = offset
                except (ValueError, KeyError, TypeError):
                    raise UsageError(f"Line {number} of {path} is damaged.") from None
                offset += len(line)


class JournaledModel(Model):
    """One seat's calls in one game."""

    def __init__(self, model: Model, journal: Journal, seat: Key) -> None:
        self.output = model.output
        self._model, self._journal, self._seat = model, journal, seat
        self._calls = 0

    async def complete(self, request: Request) -> Completion:
        key = (*self._seat, self._calls)
        self._calls += 1
        if completion := self._journal.earlier(key, request):
            return completion
        if self._journal.stopping:
            raise ModelError("The run is stopping.")
        completion = await self._model.complete(request)
        self._journal.write(key, request, completion)
        return completion
