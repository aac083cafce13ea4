"""Every model reply, written as it arrives, so that a stopped run pays for none of them again.

A game resumes by being played from its start: the same plan and replies lead to the same moves.
"""

import time
from collections.abc import Callable, Container, Mapping
from typing import Any, NamedTuple

from pydantic_core import from_json

from llm_envs.arena.store.log import Log, encode
from llm_envs.arena.store.schema import stored_completion
from llm_envs.core.errors import UsageError
from llm_envs.llm import Completion, Request

TRIAL = -1
"""The game number of a call that only shows whether a model can be used."""


class CallKey(NamedTuple):
    number: int
    seat: int
    decision: int
    attempt: int


class Journal:
    def __init__(
        self, log: Log, finished_games: Container[int], recall: Callable[[Mapping[str, Any]], None]
    ) -> None:
        """`recall` is shown each call from before."""
        self.calls = self.trials = 0
        self.answered: set[str] = set()
        """The players that have had a reply."""
        self.cost: float | None = None
        """Of the calls whose cost is known."""
        self._log = log
        self._offsets: dict[CallKey, int] = {}
        if log.path.exists():
            self._index(finished_games, recall)

    def earlier(self, key: CallKey, request: Request) -> Completion | None:
        if key not in self._offsets:
            return None
        with self._log.path.open("rb") as file:
            file.seek(self._offsets.pop(key))
            call = from_json(file.readline())
        if call["messages"] != request.messages:
            raise UsageError(
                f"The game no longer leads to the prompts in {self._log.path}. A player or the"
                " package has changed since the run began, so it cannot be resumed."
            )
        return stored_completion(call)

    def write(self, key: CallKey, request: Request, completion: Completion, **more: Any) -> None:
        call = vars(completion) | key._asdict() | more
        self._log.append(encode(call | {"messages": request.messages, "finished_at": time.time()}))
        self._count(call)

    def _count(self, call: Mapping[str, Any]) -> None:
        self.calls += 1
        self.trials += call["number"] == TRIAL
        self.answered.add(call["player"])
        if call["cost"] is not None:
            self.cost = (self.cost or 0.0) + call["cost"]

    def _index(
        self, finished_games: Container[int], recall: Callable[[Mapping[str, Any]], None]
    ) -> None:
        offset = 0
        with self._log.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    call = from_json(line)
                    self._count(call)
                    recall(call)
                    if call["number"] not in finished_games and not call["discarded"]:
                        self._offsets[CallKey(*(call[name] for name in CallKey._fields))] = offset
                except (ValueError, KeyError, TypeError):
                    raise UsageError(f"Line {number} of {self._log.path} is damaged.") from None
                offset += len(line)
