"""Running coroutines from ordinary code, whether or not it has an event loop, as Jupyter does."""

import asyncio
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

DEFAULT_CONCURRENCY = 8
MAX_CONCURRENCY = 1000
# After a second Ctrl-C, how long the work has to note what it abandons.
_LAST_SECONDS = 2

Result = TypeVar("Result")


def run(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """The coroutine's result. Ctrl-C or SIGTERM cancels it, and waits until pressed again."""
    finished = threading.Event()
    tasks: list[asyncio.Task[Any] | None] = []

    async def tracked() -> Result:
        tasks.append(asyncio.current_task())
        try:
            return await coroutine
        finally:
            finished.set()

    # A policy that the loop is running may itself wait for a model, which takes another loop.
    depth = getattr(threading.current_thread(), "loop_depth", 0)
    loop = _loop(os.getpid(), depth)
    with sigterm_as_interrupt():
        future = asyncio.run_coroutine_threadsafe(tracked(), loop)
        try:
            return future.result()
        except KeyboardInterrupt:
            future.cancel()
            try:
                if tasks:
                    finished.wait()
            except KeyboardInterrupt:
                for task in filter(None, tasks):
                    loop.call_soon_threadsafe(task.cancel)
                finished.wait(_LAST_SECONDS)
            raise


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, unless the program has a handler of its own."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


async def in_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """The function's result, from a thread that does not keep the process alive if it blocks."""
    future: Future[Result] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*arguments))
            except (Exception, SystemExit) as error:
                # Neither of these may travel through an asyncio future as it is.
                is_special = isinstance(error, StopIteration | SystemExit)
                future.set_exception(RuntimeError(repr(error)) if is_special else error)

    threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
    return await asyncio.wrap_future(future)


@cache
def _loop(process: int, depth: int) -> asyncio.AbstractEventLoop:
    """One loop for each process, so that connections outlive a call."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(MAX_CONCURRENCY))
    thread = threading.Thread(target=loop.run_forever, name="llm-envs", daemon=True)
    vars(thread)["loop_depth"] = depth + 1
    thread.start()
    return loop
