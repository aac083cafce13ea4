"""Every model call, written as it ends, so that a stopped run pays for none of them again.

A game resumes by being played from its start: the same plan and replies lead to the same moves.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from pydantic_core import from_json

from llm_envs.arena.store.log import RowLog, encode
from llm_envs.arena.store.schema import stored_completion
from llm_envs.core.errors import UsageError
from llm_envs.llm import Completion, Request

TRIAL = -1
"""The game number of a call that only shows whether a model can be used."""

# Of one length, so that a line can be changed in place.
_KEPT, _DISCARDED = b'"discarded":false', b'"discarded":true '


class PromptsChanged(UsageError):
    """A stored game now leads to other prompts, so its run can never go on."""


class CallKey(NamedTuple):
    """A call's id in a run: its game's number, its seat, and its `CallId` there."""

    number: int
    seat: int
    decision: int
    attempt: int


@dataclass
class _StoredDecision:
    """The calls that one decision made before the run stopped."""

    offsets: dict[int, int] = field(default_factory=dict)
    """Where each call that has not been replayed lies in the file, by its attempt."""
    attempts: set[int] = field(default_factory=set)
    """The attempts that are taken."""


class Journal:
    """A run's calls.jsonl. `recall` is shown each call that it already holds."""

    def __init__(
        self,
        log: RowLog,
        finished_games: Container[int],
        recall: Callable[[Mapping[str, Any]], None],
    ) -> None:
        self.calls = self.trials = self.unpriced_calls = self.unanswered = 0
        self.answered: set[str] = set()
        """The players that have had a reply."""
        self.cost: float | None = None
        """Of the calls whose cost is known."""
        self._log = log
        self._stored: defaultdict[int, dict[tuple[int, int], _StoredDecision]] = defaultdict(dict)
        """By game, and then by seat and decision."""
        self._asked_anew: set[int] = set()
        """The games with stored calls that have since made a new one."""
        if log.path.exists():
            self._index(finished_games, recall)

    async def earlier(self, key: CallKey, request: Request) -> Completion | None:
        """The stored reply to this call, if there is one."""
        if not (decision := self._decision(key)) or not decision.offsets:
            return None
        if completion := self._take(decision, key.attempt, request):
            return completion
        if key.attempt == 0 and 0 in decision.offsets:
            self._diverged(key.number)
            return None
        # A policy that asks twice at once may not repeat its order. Calls that do keep their
        # numbers claim their replies first.
        await asyncio.sleep(0)
        replies = (self._take(decision, attempt, request) for attempt in sorted(decision.offsets))
        return next(filter(None, replies), None)

    def new_key(self, key: CallKey) -> CallKey:
        """The key to store a new call under: `key`, unless a stored call has that."""
        if key.number in self._stored:
            self._asked_anew.add(key.number)
        if decision := self._decision(key):
            if key.attempt in decision.attempts:
                key = key._replace(attempt=next(n for n in count() if n not in decision.attempts))
            decision.attempts.add(key.attempt)
        return key

    def write(self, key: CallKey, request: Request, completion: Completion, **more: Any) -> None:
        call = vars(completion) | key._asdict() | more
        call |= {"max_tokens": request.max_tokens, "finished_at": time.time()}
        self._log.append(encode(call | {"messages": request.messages}))
        self._count(call)

    def _decision(self, key: CallKey) -> _StoredDecision | None:
        return self._stored.get(key.number, {}).get((key.seat, key.decision))

    def _take(self, decision: _StoredDecision, attempt: int, request: Request) -> Completion | None:
        if attempt not in decision.offsets:
            return None
        with self._log.path.open("rb") as file:
            file.seek(decision.offsets[attempt])
            call = from_json(file.readline())
        if call["messages"] != request.messages:
            return None
        del decision.offsets[attempt]
        return stored_completion(call)

    def _diverged(self, number: int) -> None:
        """A game has come to another prompt than the stored one."""
        if number not in self._asked_anew:
            raise PromptsChanged(
                f"The game no longer leads to the prompts in {self._log.path}. A player or the"
                " package has changed since the run began, so it cannot be resumed."
            )
        # A damaged call was made again and got another reply, so those after it belong to no move.
        with self._log.path.open("r+b") as file:
            for decision in self._stored[number].values():
                for attempt, offset in decision.offsets.items():
                    decision.attempts.remove(attempt)
                    file.seek(offset)
                    line = file.readline()
                    file.seek(offset)
                    file.write(line.replace(_KEPT, _DISCARDED))
                decision.offsets.clear()

    def _count(self, call: Mapping[str, Any]) -> None:
        self.calls += 1
        self.trials += call["number"] == TRIAL
        if call["ending"] == "lost":
            self.unanswered += 1
        else:
            self.answered.add(call["player"])
        if call["cost"] is None:
            self.unpriced_calls += 1
        else:
            self.cost = (self.cost or 0.0) + call["cost"]

    def _index(
        self, finished_games: Container[int], recall: Callable[[Mapping[str, Any]], None]
    ) -> None:
        end = 0
        with self._log.path.open("rb") as file:
            for line in file:
                offset, end = end, end + len(line)
                try:
                    call = from_json(line)
                    key = CallKey(*(int(call[name]) for name in CallKey._fields))
                    is_needed = not call["discarded"] and key.number not in finished_games
                    recall(call)
                    self._count(call)
                except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
                    continue  # A damaged line's call is made again. The run's state has its cost.
                if is_needed:
                    decisions = self._stored[key.number]
                    decision = decisions.setdefault((key.seat, key.decision), _StoredDecision())
                    decision.offsets[key.attempt] = offset
                    decision.attempts.add(key.attempt)
