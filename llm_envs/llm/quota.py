"""Limits per minute, shared by all calls on one key."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass
from weakref import WeakValueDictionary

# This share of a minute's allowance goes at once, and the rest evenly.
_BURST = 0.05
# A call that ends may free tokens, so a waiting call looks again this often.
_POLL_SECONDS = 0.05


@dataclass
class Admission:
    """A call that a quota has let through, and how much of it the call uses."""

    at: float
    amount: float


class _Pace:
    """One limit: never passed in any 60 seconds, and spread evenly within them."""

    def __init__(self, per_minute: float) -> None:
        self.per_minute = per_minute
        self._last_minute: deque[Admission] = deque()
        self._used = 0.0
        self._caught_up_at = 0.0

    def wait(self, amount: float) -> float:
        """Seconds until a call of this size may start."""
        now = time.monotonic()
        while self._last_minute and self._last_minute[0].at < now - 60:
            self._used -= self._last_minute.popleft().amount
        if self._last_minute and self._used + amount > self.per_minute:
            return self._last_minute[0].at + 60 - now + 1e-3
        spare = max(0.0, _BURST * self.per_minute - amount)
        return self._caught_up_at - self._seconds(spare) - now

    def take(self, admission: Admission) -> None:
        self._last_minute.append(admission)
        self._used += admission.amount
        self._caught_up_at = max(self._caught_up_at, admission.at) + self._seconds(admission.amount)

    def correct(self, admission: Admission, amount: float) -> None:
        extra = min(amount, self.per_minute) - admission.amount
        self._caught_up_at += self._seconds(extra)
        if self._last_minute and admission.at >= self._last_minute[0].at:
            self._used += extra
            admission.amount += extra

    def _seconds(self, amount: float) -> float:
        return 60 * amount / ((1 - _BURST) * self.per_minute)


class Quota:
    """The requests and tokens a minute that one key may use."""

    def __init__(self) -> None:
        self._paces: dict[str, _Pace] = {}
        self._queue = asyncio.Lock()
        self._paused_until = 0.0

    def limit(self, requests: float | None, tokens: float | None) -> None:
        """Add a model's limits. Where the models on a key differ, the lowest holds."""
        for kind, limit in (("requests", requests), ("tokens", tokens)):
            if limit and (kind not in self._paces or limit < self._paces[kind].per_minute):
                self._paces[kind] = _Pace(limit)

    async def admit(self, tokens: int) -> Admission:
        """Wait until a call of about this size may start."""
        amounts = {"requests": 1, "tokens": tokens}
        async with self._queue:
            while True:
                waits = [pace.wait(amounts[kind]) for kind, pace in self._paces.items()]
                wait = max([self._paused_until - time.monotonic(), *waits])
                if wait <= 0:
                    break
                await asyncio.sleep(min(wait, _POLL_SECONDS))
            admissions = {kind: Admission(time.monotonic(), amounts[kind]) for kind in amounts}
            for kind, pace in self._paces.items():
                admissions[kind].amount = min(amounts[kind], pace.per_minute)
                pace.take(admissions[kind])
            return admissions["tokens"]

    def correct(self, admission: Admission, tokens: int) -> None:
        """Replace a call's estimate with the tokens that it really used."""
        if pace := self._paces.get("tokens"):
            pace.correct(admission, tokens)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)


# A quota lasts as long as a model that uses it.
_quotas: WeakValueDictionary[tuple[str | None, str | None], Quota] = WeakValueDictionary()


def quota_for(url: str | None, key: str | None) -> Quota:
    return _quotas.setdefault((url, key), Quota())
