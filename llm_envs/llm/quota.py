"""Limits per minute, shared by all calls on one key."""

import asyncio
import time
from weakref import WeakValueDictionary

from aiolimiter import AsyncLimiter

# A bucket lets its capacity through on top of its rate, so the two share the minute's allowance.
_BURST = 0.05


class _Pace:
    def __init__(self, per_minute: float) -> None:
        self.per_minute = per_minute
        burst = max(1.0, _BURST * per_minute)
        self._bucket = AsyncLimiter(burst, 60 * burst / ((1 - _BURST) * per_minute))

    async def take(self, amount: float) -> None:
        while amount > 0:
            await self._bucket.acquire(min(amount, self._bucket.max_rate))
            amount -= self._bucket.max_rate


class Quota:
    def __init__(self) -> None:
        self._paces: dict[str, _Pace] = {}
        self._queue = asyncio.Lock()
        self._owed = 0
        self._paused_until = 0.0

    def limit(self, requests: float | None, tokens: float | None) -> None:
        """Where the models on a key state different limits, the lowest holds."""
        for kind, limit in (("requests", requests), ("tokens", tokens)):
            if limit and (kind not in self._paces or limit < self._paces[kind].per_minute):
                self._paces[kind] = _Pace(limit)

    async def admit(self, tokens: int) -> None:
        """Wait until a call of about this size may start."""
        async with self._queue:
            amounts = {"requests": 1, "tokens": tokens + self._owed}
            self._owed = min(amounts["tokens"], 0)
            await self._sit_out_pause()
            for kind, pace in sorted(self._paces.items(), reverse=True):
                await pace.take(amounts[kind])
            await self._sit_out_pause()

    def correct(self, extra_tokens: int) -> None:
        """A call proved larger or smaller than was thought."""
        self._owed += extra_tokens

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def _sit_out_pause(self) -> None:
        while (wait := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(wait)


# A quota lasts as long as a model that uses it.
_quotas: WeakValueDictionary[tuple[str | None, str | None], Quota] = WeakValueDictionary()


def quota_for(url: str | None, key: str | None) -> Quota:
    return _quotas.setdefault((url, key), Quota())
