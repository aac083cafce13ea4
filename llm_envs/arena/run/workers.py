"""Where scripted games are played, and all games reviewed: here, in processes, or on a cluster.

A worker only returns rows. The run's own process stores them, so none is lost or counted twice.
"""

import asyncio
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from typing import Any, TypeVar

from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.run.referee import Official, PlayedGame, reviewed_rows
from llm_envs.arena.run.review import Review, ReviewRequest, review
from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.scoring import Scoring

T = TypeVar("T")

MAX_WORKERS = 256
_MOST_DEATHS = 5
# Reviews move to a process once they have had this much work, and this share of the time since the
# first. Less is not worth its start, which takes about two seconds.
_BUSY_SECONDS, _BUSY_SHARE = 2.0, 0.1
_MOST_ON_THREAD = 32
_IDLE_SECONDS = 60
_WORKER_VARIABLES = {"OMP_NUM_THREADS": "1"}


class WorkersLost(OSError):
    pass


class Workers:
    """Plays in this process, in pieces short enough for model calls and Ctrl-C to get through.

    A review can take seconds, so it runs on a thread. Only play-outs release the GIL there, so when
    the reviews of models' games keep that thread busy, they move to a process of their own.
    """

    lanes = 1
    piece_seconds = 0.02

    def __init__(self) -> None:
        self._referee = lru_cache(1)(lambda make: make())
        self._thread = ThreadPoolExecutor(1, "review")
        self._first_review: float | None = None
        self._cpu_seconds = self._busy_seconds = 0.0
        """What the reviews on the thread have taken, of the CPU and of the clock."""
        self._room_on_thread = asyncio.Semaphore(_MOST_ON_THREAD)
        self._process: _Remote | None = None
        self._pool: Any = None
        self._is_closed = False

    async def play(
        self, make: Callable[[], Official], matches: Sequence[Match]
    ) -> tuple[bytes, float]:
        """The matches' rows, and the seconds that they took."""
        await asyncio.sleep(0)
        games, playing = _timed(self._referee(make).play_scripted, matches)
        if not any(game.request for game in games):
            return reviewed_rows(games), playing
        rows, reviewing = await self._on_thread(_timed, reviewed_rows, games)
        return rows, playing + reviewing

    async def row(self, game: PlayedGame) -> bytes:
        """The row of a game that was played in this process."""
        if not game.request:
            return game.row()
        if game.early:
            return game.row(await game.early.finish(game.request))
        return game.row(await self.review(game.scoring, game.request))

    async def review(self, scoring: Scoring, request: ReviewRequest) -> Review:
        """Of a game that is played in this process."""
        async with self._room_on_thread:  # Those that wait here can still move to the process.
            if not (process := self._process):
                return await self._review_here(scoring, request)
        with suppress(Exception):
            return await process.review(scoring, request)
        # The game cannot be sent, or the process has died. A fault of the grader is met again.
        self._process = None
        return await self._on_thread(review, scoring, request)

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    async def _review_here(self, scoring: Scoring, request: ReviewRequest) -> Review:
        def timed() -> tuple[Review, float, float]:
            started = time.thread_time()
            return *_timed(partial(review, scoring), request), time.thread_time() - started

        found, seconds, cpu_seconds = await self._on_thread(timed)
        if self._first_review is None:  # It may have had to compile the grader: it does not count.
            self._first_review = time.monotonic()
            return found
        self._busy_seconds += seconds
        self._cpu_seconds += cpu_seconds
        is_busy = self._busy_seconds > _BUSY_SHARE * (time.monotonic() - self._first_review)
        if is_busy and self._cpu_seconds > _BUSY_SECONDS and not (self._pool or self._is_closed):
            from loky import ProcessPoolExecutor

            self._pool = ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=_WORKER_VARIABLES)
            self._process = _Remote(lambda: self._pool, 1)
        return found

    async def _on_thread(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))


class _Remote(Workers):
    piece_seconds = 0.2

    def __init__(self, executor: Callable[[], Executor], size: int) -> None:
        import cloudpickle

        self._executor, self._pack = executor, lru_cache(2)(cloudpickle.dumps)
        self.lanes = 2 * size  # So that each worker has its next piece at hand.

    async def play(
        self, make: Callable[[], Official], matches: Sequence[Match]
    ) -> tuple[bytes, float]:
        return await self._send(_play, make, matches, f"game {matches[0].number}")

    async def review(self, scoring: Scoring, request: ReviewRequest) -> Review:
        return await self._send(_review, scoring, request, "the review of a game")

    async def _send(
        self, work: Callable[[bytes, Any], T], shared: object, piece: object, name: str
    ) -> T:
        """`shared` is pickled once, and each worker unpacks it once."""
        try:
            packed = self._pack(shared)
        except (pickle.PicklingError, TypeError) as error:
            raise UsageError(f"A player cannot be sent to the workers: {error}.") from None
        for _ in range(_MOST_DEATHS):
            try:
                return await asyncio.wrap_future(self._executor().submit(work, packed, piece))
            except Exception as error:
                if not isinstance(error, BrokenExecutor) and type(error).__name__ != "KilledWorker":
                    raise
        raise WorkersLost(f"Workers died {_MOST_DEATHS} times over {name}.")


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
        pool = partial(get_reusable_executor, count, env=_WORKER_VARIABLES)
        try:
            yield _Remote(pool, count)
        finally:
            pool().shutdown(kill_workers=True)
    else:
        with closing(Workers()) as workers:
            yield workers


def _timed(work: Callable[[Any], T], piece: object) -> tuple[T, float]:
    started = time.monotonic()
    return work(piece), time.monotonic() - started


def _play(packed: bytes, matches: Sequence[Match]) -> tuple[bytes, float]:
    referee = _referee(packed, threading.get_ident())
    return _timed(lambda piece: reviewed_rows(referee.play_scripted(piece)), matches)


def _review(packed: bytes, request: ReviewRequest) -> Review:
    return review(_scoring(packed, threading.get_ident()), request)


@lru_cache(64)
def _referee(packed: bytes, thread: int) -> Official:
    referee: Official = pickle.loads(packed)()
    return referee


@lru_cache(64)
def _scoring(packed: bytes, thread: int) -> Scoring:
    scoring: Scoring = pickle.loads(packed)
    return scoring
