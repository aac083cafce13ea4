"""The way from a seat to its model: past the journal, the limit on calls and the budget."""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from llm_envs.arena.plan.players import Player
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.budget import Budget, Reservation
from llm_envs.arena.run.journal import TRIAL, CallKey, Journal
from llm_envs.llm import Completion, Model, ModelError, Request
from llm_envs.llm.failure import Failure
from llm_envs.llm.model import Send

# How long a stopped run waits for a function. Unlike a server, it has no timeout.
_FUNCTION_GRACE_SECONDS = 5
_log = logging.getLogger(__name__)


class Stopping(ModelError):
    """The run is stopping, for a cause that another game has met."""


class ModelGateway:
    """Makes all of a run's model calls, and stores and counts each request that may be billed."""

    def __init__(
        self,
        players: Mapping[str, Player],
        models: Mapping[str, Model],
        journal: Journal,
        budget: Budget,
        concurrency: int,
    ) -> None:
        self.failure: BaseException | None = None
        """Once set, calls in flight finish and no new ones start."""
        self.answered = asyncio.Event()
        """Set by the first new reply."""
        self._players, self._models, self._journal = players, models, journal
        self._budget = budget
        self._slots = asyncio.Semaphore(concurrency)
        self._trial = asyncio.Lock()
        self._proven: set[str] = set()
        self._in_flight: dict[asyncio.Task[Completion], Player] = {}

    def client(self, match: Match, seat: int) -> Model:
        """The model that one seat of one game calls."""
        return _SeatClient(self, match, seat, self._models[match.players[seat]])

    def stop(self, cause: BaseException) -> None:
        self.failure = self.failure or cause

    async def close(self) -> None:
        """Wait for the requests in flight and disconnect. If cancelled, abandon them."""
        self.stop(Stopping("The run is over."))
        try:
            await self._wait_for_requests()
        finally:
            for task in self._in_flight:
                task.cancel()
            await asyncio.gather(*self._in_flight, return_exceptions=True)
            for model in self._models.values():
                await model.close()

    async def call(self, match: Match, key: CallKey, request: Request) -> Completion:
        """The reply from the journal, or else from the model."""
        if completion := await self._journal.earlier(key, request):
            return completion
        name, key = match.players[key.seat], self._journal.new_key(key)
        # A model's first call goes alone, so that a wrong key or name costs next to nothing.
        async with self._trial:
            if name not in self._proven:
                completion = await self._paid_call(match, key, request)
                self._proven.add(name)
                self.answered.set()
        return completion or await self._paid_call(match, key, request)

    async def _wait_for_requests(self) -> None:
        if not self._in_flight:
            return
        _log.warning(
            "Waiting for the calls in flight (%d), which are paid for. Ctrl-C abandons them.",
            len(self._in_flight),
        )
        await asyncio.wait(self._in_flight, timeout=_FUNCTION_GRACE_SECONDS)
        if served := [task for task, player in self._in_flight.items() if player.config]:
            await asyncio.wait(served)

    async def _paid_call(self, match: Match, key: CallKey, request: Request) -> Completion:
        model = self._models[match.players[key.seat]]
        try:
            async with self._slots:
                completion = await model.complete_metered(request, partial(self._meter, match, key))
        except Exception as error:
            self.stop(error)
            raise
        return replace(completion, attempt=key.attempt)

    async def _meter(self, match: Match, key: CallKey, request: Request, send: Send) -> Completion:
        """Send one request, which goes on to be stored even if its game is cancelled."""
        player = self._players[match.players[key.seat]]
        reservation = await self._budget.reserve(player.config, request)
        if self.failure:
            self._budget.release(reservation)
            raise Stopping("The run is stopping.")
        task = asyncio.create_task(self._send(match, key, request, send, reservation))
        self._in_flight[task] = player
        task.add_done_callback(self._landed)
        return await asyncio.shield(task)

    def _landed(self, task: asyncio.Task[Completion]) -> None:
        del self._in_flight[task]
        if not task.cancelled():
            task.exception()  # Or asyncio would print it, where nobody waits for it any more.

    async def _send(
        self, match: Match, key: CallKey, request: Request, send: Send, reservation: Reservation
    ) -> Completion:
        player, started = self._players[match.players[key.seat]], time.monotonic()
        if reservation.max_tokens:
            request = replace(request, max_tokens=reservation.max_tokens)

        def store(reply: Completion, discarded: bool) -> None:
            budgeted = self._budget.charge(player.config, request, reply)
            more = {"section": match.section, "player": player.name, "budgeted": budgeted}
            self._journal.write(key, request, reply, **more, discarded=discarded)

        try:
            completion = await send(request)
        except Failure as failure:
            if failure.lost:
                store(failure.lost, discarded=True)
            raise
        except asyncio.CancelledError:
            if player.config:
                seconds = time.monotonic() - started
                store(Completion("", "lost", seconds=seconds, error="abandoned"), discarded=True)
            raise
        else:
            # With its own cap the model might have finished, so this must not count against it.
            is_cut_short = bool(reservation.max_tokens) and completion.ending == "cut_off"
            store(completion, discarded=is_cut_short or match.number == TRIAL)
            if is_cut_short:
                raise self._budget.reached()
            return completion
        finally:
            self._budget.release(reservation)


class _SeatClient(Model):
    """One seat's calls in one game."""

    def __init__(self, gateway: ModelGateway, match: Match, seat: int, model: Model) -> None:
        self.output = model.output
        self._gateway, self._match, self._seat = gateway, match, seat

    async def complete(self, request: Request) -> Completion:
        key = CallKey(self._match.number, self._seat, *request.call_id)
        return await self._gateway.call(self._match, key, request)
