"""A live game's calls to models: shown as they go, held while it is paused, and ended with it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from llm_envs.llm import Completion, Model, Request
from llm_envs.llm.body import Body
from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Meter, Send
from llm_envs.viewer.person import GameAborted
from llm_envs.viewer.recording import Json
from llm_envs.viewer.wakeup import Signal

GRACE_SECONDS = 3
"""How long an ended game waits for a request in flight, which is paid for."""
_SHOWN_CHARACTERS = 200


@dataclass(eq=False)
class _Call:
    """One question to a model, over all the requests that it takes to get a reply."""

    player: str
    attempt: int
    """How many earlier replies for this move could not be used."""
    failures: list[Failure] = field(default_factory=list)
    in_flight: asyncio.Task[object] | None = None
    sent_at: float = 0.0
    is_answered: bool = False
    """Whether the reply has come. It may yet be on its way through the meter."""


class CallMonitor:
    """Stands between a game and its models. Every request, a retry too, waits for `may_call`."""

    def __init__(self, changed: Signal, may_call: Callable[[], bool], is_discreet: bool) -> None:
        """`is_discreet` is for a seated person, who may not learn who is asked, or when."""
        self.is_ending = False
        self._changed, self._may_call, self._is_discreet = changed, may_call, is_discreet
        self._calls: list[_Call] = []

    def watch(self, player: str, model: Model) -> Model:
        return _WatchedModel(self, player, model)

    def report(self) -> list[Json]:
        """The calls under way, for the page."""
        calls = list(self._calls)
        if self._is_discreet:  # A server's own words may quote the prompt.
            return [_failures(call) for call in calls if call.failures][:1]
        return [
            _failures(call)
            | {
                "player": call.player,
                "attempt": call.attempt,
                "seconds": time.monotonic() - call.sent_at if call.in_flight else None,
                "detail": _words_of(call.failures[-1]) if call.failures else "",
            }
            for call in calls
        ]

    async def ask(self, player: str, model: Model, request: Request, meter: Meter) -> Completion:
        call = _Call(player, request.call_id.attempt)

        async def held(request: Request, send: Send) -> Completion:
            # Inside the meter, which may itself have to wait for the budget.
            return await meter(request, partial(self._send, call, send))

        self._calls.append(call)
        asking = asyncio.create_task(model.complete_metered(request, held))
        ending = asyncio.create_task(self._changed.until(lambda: self.is_ending))
        try:
            await asyncio.wait([asking, ending], return_when=asyncio.FIRST_COMPLETED)
            if call.in_flight or call.is_answered:
                await asyncio.wait([asking], timeout=GRACE_SECONDS)
            if not asking.done():
                raise GameAborted
            return asking.result()
        finally:
            self._calls.remove(call)
            self._announce(call)
            tasks = [task for task in (ending, asking, call.in_flight) if task]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _send(self, call: _Call, send: Send, request: Request) -> Completion:
        await self._changed.until(lambda: self.is_ending or self._may_call())
        if self.is_ending:
            raise GameAborted
        call.in_flight, call.sent_at = asyncio.current_task(), time.monotonic()
        self._announce(call)
        try:
            completion = await send(request)
        except Failure as failure:
            if not failure.corrected:
                call.failures.append(failure)
            raise
        else:
            call.is_answered = True
            return completion
        finally:
            call.in_flight = None
            self._announce(call)

    def _announce(self, call: _Call) -> None:
        if call.failures or not self._is_discreet:
            self._changed.send()


class _WatchedModel(Model):
    def __init__(self, monitor: CallMonitor, player: str, model: Model) -> None:
        self.output = model.output
        self._monitor, self._player, self._model = monitor, player, model

    async def complete(self, request: Request) -> Completion:
        return await self.complete_metered(request, lambda request, send: send(request))

    async def complete_metered(self, request: Request, meter: Meter) -> Completion:
        return await self._monitor.ask(self._player, self._model, request, meter)

    async def close(self) -> None:
        await self._model.close()


def _words_of(failure: Failure) -> str:
    """The message in a server's error, or else its start."""
    message = Body.parse(failure.detail)["error"]["message"].text
    return (message or failure.detail)[:_SHOWN_CHARACTERS]


def _failures(call: _Call) -> Json:
    problem = ""
    if call.failures:
        last = call.failures[-1]
        problem = last.cause if last.status is None else f"failed with HTTP {last.status}"
    return {"failures": len(call.failures), "problem": problem}
