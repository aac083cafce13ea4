"""The threads among which a batch shares its rows."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, TypeVar

Result = TypeVar("Result")


def split_evenly(rows: slice, parts: int) -> list[slice]:
    size = rows.stop - rows.start
    bounds = (rows.start + size * part // parts for part in range(parts + 1))
    return [slice(start, end) for start, end in pairwise(bounds)]


class RowThreads:
    """The caller's thread and some helpers, which start at first use and end with this object."""

    def __init__(self, rows: int, threads: int) -> None:
        self.shares = split_evenly(slice(0, rows), min(threads, rows))
        """The rows of each thread."""
        self._helpers: dict[int, ThreadPoolExecutor] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_helpers": {}}

    def run(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Do a job for each share, all at once. An error is raised once all have stopped."""
        if len(jobs) == 1:
            return [jobs[0]()]
        process = os.getpid()  # A forked process has none of its parent's threads.
        if process not in self._helpers:
            self._helpers[process] = ThreadPoolExecutor(len(self.shares) - 1, "llm-envs batch")
        others = [self._helpers[process].submit(job) for job in jobs[1:]]
        try:
            own = jobs[0]()
        finally:
            wait(others)
        return [own, *(other.result() for other in others)]
