"""Where games without a model are played: here, in local processes, or on a Dask cluster.

A worker only returns rows. The run's own process stores them, so none is lost or counted twice.
"""

import asyncio
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from functools import lru_cache, partial

from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.referee import Referee
from llm_envs.core.errors import UsageError, needs_extra

MAX_WORKERS = 256
_MOST_DEATHS = 5


class WorkersLost(OSError):
    pass


class Workers:
    """Plays in this process, in pieces short enough for model calls and Ctrl-C to get through."""

    lanes = 1
    piece_seconds = 0.02

    def __init__(self) -> None:
        self._referee = lru_cache(1)(lambda make: make())

    async def play(
        self, make: Callable[[], Referee], matches: Sequence[Match]
    ) -> tuple[bytes, float]:
        """The matches' rows, and the seconds that playing them took."""
        await asyncio.sleep(0)
        return _timed(self._referee(make), matches)


class _Remote(Workers):
    piece_seconds = 0.2

    def __init__(self, executor: Callable[[], Executor], size: int) -> None:
        import cloudpickle

        self._executor, self._pack = executor, lru_cache(1)(cloudpickle.dumps)
        self.lanes = 2 * size  # So that each worker has its next piece at hand.

    async def play(
        self, make: Callable[[], Referee], matches: Sequence[Match]
    ) -> tuple[bytes, float]:
        try:
            packed = self._pack(make)
        except (pickle.PicklingError, TypeError) as error:
            raise UsageError(f"A player cannot be sent to the workers: {error}.") from None
        for _ in range(_MOST_DEATHS):
            try:
                return await asyncio.wrap_future(self._executor().submit(_play, packed, matches))
            except Exception as error:
                if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
                    raise
        raise WorkersLost(f"Workers died {_MOST_DEATHS} times over game {matches[0].number}.")


def check_workers(count: int, cluster: str | None) -> None:
    if not 1 <= count <= MAX_WORKERS:
        raise UsageError(f"workers is from 1 to {MAX_WORKERS}, not {count}.")
    if cluster and count > 1:
        raise UsageError("Give workers or a cluster, not both.")


@contextmanager
def open_workers(count: int, cluster: str | None) -> Iterator[Workers]:
    check_workers(count, cluster)
    if cluster:
        with needs_extra("cluster"):
            from distributed import Client
        try:
            client = Client(cluster, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise UsageError(f"No Dask scheduler answers at {cluster}: {error}") from None
        with client:
            executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
            threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
            yield _Remote(lambda: executor, max(threads, 2))
    elif count > 1:
        from loky import get_reusable_executor

        # Asked for each piece, since it replaces a pool in which a process has died.
        pool = partial(get_reusable_executor, count, env={"OMP_NUM_THREADS": "1"})
        try:
            yield _Remote(pool, count)
        finally:
            pool().shutdown(kill_workers=True)
    else:
        yield Workers()


def _timed(referee: Referee, matches: Sequence[Match]) -> tuple[bytes, float]:
    started = time.monotonic()
    return referee.play_scripted(matches), time.monotonic() - started


def _play(packed: bytes, matches: Sequence[Match]) -> tuple[bytes, float]:
    return _timed(_unpacked(packed, threading.get_ident()), matches)


@lru_cache(64)
def _unpacked(packed: bytes, thread: int) -> Referee:
    referee: Referee = pickle.loads(packed)()
    return referee
