"""Keeping a run within its budget: a request starts only if its worst case is affordable."""

import asyncio
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from llm_envs.arena.analysis.results import Scorecard
from llm_envs.arena.analysis.usage import dollars
from llm_envs.arena.plan.players import Player
from llm_envs.arena.store.schema import stored_completion
from llm_envs.core.errors import UsageError
from llm_envs.llm import Completion, ModelConfig, ModelError, Request
from llm_envs.llm.prices import cost, with_cost

_SHORTEST_CAP = 256
# What a provider may add to a prompt's own tokens, for a schema and its chat format.
_ADDED_TOKENS_FACTOR = 1.5
# How a content filter's error says that it stopped the prompt, before any reply was written.
_BLAMES_PROMPT = re.compile(r"prompt|\binput\b", re.IGNORECASE)


class BudgetReached(ModelError):
    """Another request could cost more than is left."""

    scorecard: Scorecard | None = None
    """Of a study, as far as it has got."""


def check_budget(budget: float | None, players: Iterable[Player]) -> None:
    """Refuse a budget that cannot be kept, because some call would have no bound on its cost."""
    if budget is None:
        return
    if not 0 <= budget < math.inf:
        raise UsageError(f"A budget is 0 or more US dollars, not {budget}.")
    for player in players:
        if (config := player.config) and config.service.price_list and cost(config, 1, 1) is None:
            raise UsageError(
                f"The price of {config.name} is not known, so a budget cannot be kept."
                " Give it with --prices FILE; for a free model, give 0."
            )


@dataclass(frozen=True)
class Reservation:
    """Money that is set aside for one request."""

    amount: float = 0.0
    max_tokens: int | None = None
    """A lower cap than was asked for, where only that was affordable."""


@dataclass
class _Largest:
    """The most that one model's calls have come to so far."""

    cost: float = 0.0
    output_tokens: int = 0
    input_ratio: float = 1.0
    service_tier: str = ""


class Budget:
    """What a run has spent, what it has set aside, and its limit, in US dollars."""

    def __init__(self, limit: float | None, can_resume: bool = True) -> None:
        self.limit = limit
        self._advice = " Resume with a larger --budget." if can_resume else ""
        self.spent = 0.0
        """With each call of unknown cost at its worst case."""
        self.reserved = 0.0
        self._assumed = 0.0
        """The part of `spent` that is only a worst case."""
        self._reservations = 0
        self._released = asyncio.Event()
        self._largest: defaultdict[str | None, _Largest] = defaultdict(_Largest)

    async def reserve(self, config: ModelConfig | None, request: Request) -> Reservation:
        """Set the request's worst case aside, once it can be afforded. `release` must follow."""
        reservation = Reservation()
        while self.limit is not None:
            left = self.limit - self.spent - self.reserved
            reservation = Reservation(self._worst(config, request, request.max_tokens))
            if reservation.amount <= left or not reservation.amount:
                break
            if not self._reservations:
                reservation = self._shortened(config, request, left)
                break
            await self._released.wait()
        if reservation.amount:
            self._reservations += 1
            self.reserved += reservation.amount
        return reservation

    def release(self, reservation: Reservation) -> None:
        if reservation.amount:
            self._reservations -= 1
            self.reserved = self.reserved - reservation.amount if self._reservations else 0.0
            released, self._released = self._released, asyncio.Event()
            released.set()

    def charge(self, config: ModelConfig | None, request: Request, reply: Completion) -> float:
        """Count a call as spent, and return for how much. An unknown cost is the worst case."""
        amount = reply.cost or 0.0
        if config and reply.cost is None:
            is_unwritten = reply.ending == "refused" and _BLAMES_PROMPT.search(reply.error or "")
            amount = self._worst(config, request, 1 if is_unwritten else request.max_tokens)
            self._assumed += amount
        largest = self._largest[config.name if config else None]
        if reply.cost and reply.cost > largest.cost:
            largest.cost, largest.service_tier = reply.cost, reply.service_tier
        largest.output_tokens = max(largest.output_tokens, reply.output_tokens or 0)
        ratio = (reply.input_tokens or 0) / max(request.likely_tokens, 1)
        largest.input_ratio = max(largest.input_ratio, ratio)
        self.spent += amount
        return amount

    def recall(self, config: ModelConfig | None, call: Mapping[str, Any]) -> None:
        """Count a call from an earlier part of the run, when its price may have been unknown."""
        reply = stored_completion(call)
        request = Request(call["messages"], max_tokens=call.get("max_tokens"))
        self.charge(config, request, with_cost(reply, config) if config else reply)

    def reached(self) -> BudgetReached:
        spent = f"{dollars(self.spent)} is spent"
        if self._assumed:
            spent += f" ({dollars(self._assumed)} of it the worst case of calls of unknown cost)"
        return BudgetReached(
            f"The budget of {dollars(self.limit)} is reached: {spent}, and"
            f" another call could cost more than is left.{self._advice}"
        )

    def _worst(self, config: ModelConfig | None, request: Request, cap: int | None) -> float:
        if config is None:  # The caller's own Model has no price, but may report its costs.
            return self._largest[None].cost
        largest = self._largest[config.name]
        # Four times the likely count is a token for every byte, which no tokenizer exceeds.
        ratio = max(4, _ADDED_TOKENS_FACTOR * largest.input_ratio)
        prompt, reply = math.ceil(request.likely_tokens * ratio), cap or config.max_tokens
        # A prompt may all be written to the cache, and an account may have a dearer tier.
        listed = (
            cost(config, prompt, reply, cache_write_tokens=prompt, service_tier=tier) or 0.0
            for tier in {"", largest.service_tier}
        )
        return max(*listed, largest.cost)

    def _shortened(self, config: ModelConfig | None, request: Request, left: float) -> Reservation:
        """A reservation with a lower cap, which lets a run use its last cents."""
        if config is None:
            raise self.reached()
        cap = (request.max_tokens or config.max_tokens) // 2
        while cap >= max(_SHORTEST_CAP, self._largest[config.name].output_tokens):
            if (worst := self._worst(config, request, cap)) <= left:
                return Reservation(worst, cap)
            cap //= 2
        raise self.reached()
