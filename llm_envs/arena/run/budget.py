"""Keeping a run within its budget: a call starts only if its worst case is affordable."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.plan.players import Player
from llm_envs.arena.store.schema import stored_completion
from llm_envs.core.errors import UsageError
from llm_envs.llm import Completion, ModelConfig, ModelError, Request
from llm_envs.llm.prices import cost, with_cost

_SHORTEST_CAP = 256


class BudgetReached(ModelError):
    pass


def check_budget(budget: float | None, players: Iterable[Player]) -> None:
    if budget is None:
        return
    if not 0 <= budget < math.inf:
        raise UsageError(f"A budget is 0 or more US dollars, not {budget}.")
    for player in players:
        if config := player.config:
            service = config.service
            if service.price_list and not service.reports_cost and cost(config, 1, 1) is None:
                raise UsageError(
                    f"The price of {config.name} is not known, so a budget cannot be kept."
                    " Give it with --prices FILE; for a free model, give 0."
                )


@dataclass
class Reservation:
    amount: float = 0.0
    """Once settled, what the call counts for."""
    max_tokens: int | None = None
    """A cap below the model's own, where only that was affordable."""


@dataclass
class _Largest:
    """What a model's calls have come to so far."""

    cost: float = 0.0
    output_tokens: int = 0
    input_ratio: float = 1.0


class Budget:
    def __init__(self, limit: float | None) -> None:
        self.limit, self._spent = limit, 0.0
        self._held: dict[int, float] = {}
        self._released = asyncio.Event()
        self._largest: dict[str, _Largest] = {}

    @asynccontextmanager
    async def reserve(
        self, config: ModelConfig | None, request: Request
    ) -> AsyncIterator[Reservation]:
        if self.limit is None or config is None:
            yield Reservation()
            return
        while True:
            left = self.limit - self._spent - sum(self._held.values())
            reservation = Reservation(self._worst(config, request, config.max_tokens))
            if reservation.amount <= left or not reservation.amount:
                break
            if not self._held:
                reservation = self._shortened(config, request, left)
                break
            await self._released.wait()
        self._held[id(reservation)] = reservation.amount
        try:
            yield reservation
        finally:
            del self._held[id(reservation)]
            released, self._released = self._released, asyncio.Event()
            released.set()

    def settle(
        self,
        reservation: Reservation,
        config: ModelConfig | None,
        request: Request,
        reply: Completion,
    ) -> None:
        """A call whose cost is not reported counts as its worst case."""
        if reply.cost is not None:
            reservation.amount = reply.cost
        self._spent += reservation.amount
        if config:
            largest = self._largest.setdefault(config.name, _Largest())
            largest.cost = max(largest.cost, reply.cost or 0)
            largest.output_tokens = max(largest.output_tokens, reply.output_tokens or 0)
            ratio = (reply.input_tokens or 0) / request.likely_tokens
            largest.input_ratio = max(largest.input_ratio, ratio)

    def recall(self, config: ModelConfig | None, call: Mapping[str, Any]) -> None:
        """A call from an earlier part of the run, whose price may not have been known then."""
        reply = stored_completion(call)
        priced = with_cost(reply, config) if config else reply
        self.settle(Reservation(call["budgeted"]), config, Request(call["messages"]), priced)

    def _worst(self, config: ModelConfig, request: Request, cap: int) -> float:
        largest = self._largest.get(config.name, _Largest())
        # Four times the likely count is a token for every byte, which no tokenizer exceeds.
        read = math.ceil(request.likely_tokens * max(4, 1.5 * largest.input_ratio))
        listed = cost(config, read, cap)
        if listed is None and config.service.reports_cost:
            # Until the first reply, any cost is possible; after it, the dearest so far is a guide.
            known = config.name in self._largest
            return 2 * largest.cost if known else max((self.limit or 0) - self._spent, 1e-12)
        return max(listed or 0.0, largest.cost)

    def _shortened(self, config: ModelConfig, request: Request, left: float) -> Reservation:
        """Replies are seldom near the cap, so a lower one lets a run use its last cents."""
        largest = self._largest.get(config.name, _Largest())
        cap = config.max_tokens // 2
        while cap >= max(_SHORTEST_CAP, largest.output_tokens):
            if (worst := self._worst(config, request, cap)) <= left:
                return Reservation(worst, cap)
            cap //= 2
        raise self.reached()

    def reached(self) -> BudgetReached:
        return BudgetReached(
            f"The budget of {dollars(self.limit)} is reached: {dollars(self._spent)} is spent, and"
            " another call could cost more than is left. Resume with a larger --budget."
        )
