"""Running coroutines from ordinary code, whether or not it has an event loop, as Jupyter does."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

DEFAULT_CONCURRENCY = 8
MAX_CONCURRENCY = 1000

Result = TypeVar("Result")


def run(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Wait for the result. On Ctrl-C, cancel the work and let it clean up first."""
    finished = threading.Event()

    async def tracked() -> Result:
        try:
            return await coroutine
        finally:
            finished.set()

    # A policy that the loop is running may itself wait for a model, which takes another loop.
    depth = getattr(threading.current_thread(), "loop_depth", 0)
    future = asyncio.run_coroutine_threadsafe(tracked(), _loop(os.getpid(), depth))
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        finished.wait()
        raise


@cache
def _loop(process: int, depth: int) -> asyncio.AbstractEventLoop:
    """One loop for each process, so that connections outlive a call."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(MAX_CONCURRENCY))
    thread = threading.Thread(target=loop.run_forever, name="llm-envs", daemon=True)
    vars(thread)["loop_depth"] = depth + 1
    thread.start()
    return loop
