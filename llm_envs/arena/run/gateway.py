"""The way from a seat to its model: past the journal, the limit on calls and the budget."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from llm_envs.arena.plan.players import Player
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.budget import Budget
from llm_envs.arena.run.journal import TRIAL, CallKey, Journal
from llm_envs.llm import Completion, Model, ModelError, Request


class Stopping(ModelError):
    """Another game has met the real cause."""


class ModelGateway:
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

    def line(self, match: Match, seat: int) -> Model:
        return _Line(self, match, seat, self._models[match.players[seat]])

    def stop(self, cause: BaseException) -> None:
        self.failure = self.failure or cause

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()

    async def call(self, match: Match, key: CallKey, request: Request) -> Completion:
        if completion := self._journal.earlier(key, request):
            return completion
        name = match.players[key.seat]
        # A model's first call goes alone, so that a wrong key or name costs next to nothing.
        async with self._trial:
            if name not in self._proven:
                completion = await self._paid_call(match, key, request)
                self._proven.add(name)
                self.answered.set()
        return completion or await self._paid_call(match, key, request)

    async def _paid_call(self, match: Match, key: CallKey, request: Request) -> Completion:
        name = match.players[key.seat]
        config = self._players[name].config
        try:
            async with self._slots, self._budget.reserve(config, request) as reservation:
                if self.failure:
                    raise Stopping("The run is stopping.")
                capped = replace(request, max_tokens=reservation.max_tokens)
                completion = await self._models[name].complete(capped)
                self._budget.settle(reservation, config, request, completion)
                # With its own cap the model might have finished, so this must not count against it.
                discarded = bool(reservation.max_tokens) and completion.ending == "cut_off"
                self._journal.write(
                    key,
                    request,
                    completion,
                    section=match.section,
                    player=name,
                    budgeted=reservation.amount,
                    discarded=discarded or match.number == TRIAL,
                )
                if discarded:
                    raise self._budget.reached()
        except Exception as error:
            self.stop(error)
            raise
        return completion


class _Line(Model):
    """One seat's calls in one game."""

    def __init__(self, board: ModelGateway, match: Match, seat: int, model: Model) -> None:
        self.output = model.output
        self._board, self._match = board, match
        self._seat = seat

    async def complete(self, request: Request) -> Completion:
        key = CallKey(self._match.number, self._seat, *request.call_id)
        return await self._board.call(self._match, key, request)
