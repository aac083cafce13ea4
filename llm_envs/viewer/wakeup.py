"""Waking coroutines on any thread's event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future


class Signal:
    def __init__(self) -> None:
        self.count = 0
        self._lock = threading.Lock()
        self._next = _uncancellable()

    def send(self) -> None:
        with self._lock:
            self.count += 1
            sent, self._next = self._next, _uncancellable()
        sent.set_result(None)

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        """Checks `condition` after each `send`, and gives up after `seconds`."""
        try:
            async with asyncio.timeout(seconds):
                while True:
                    upcoming = self._next  # Taken first, so that no signal slips past the check.
                    if condition():
                        return
                    await asyncio.wrap_future(upcoming)
        except TimeoutError:
            return


def _uncancellable() -> Future[None]:
    """A future that one waiter cannot cancel for the others by giving up."""
    future: Future[None] = Future()
    future.set_running_or_notify_cancel()
    return future
