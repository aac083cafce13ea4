"""The threads among which a batch shares its blocks of games."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

Block = TypeVar("Block")
Result = TypeVar("Result")


class Threads:
    """The caller's thread and some helpers, which start at first use and end with this object."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._helpers: dict[int, ThreadPoolExecutor] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_helpers": {}}

    def map(self, work: Callable[[Block], Result], blocks: Sequence[Block]) -> list[Result]:
        """Each block's result, in order. An error is raised once all threads have stopped.

        A thread takes a block whenever it is free, so one that wakes late holds up no other.
        """
        if self.count == 1:
            return list(map(work, blocks))
        waiting, results = deque(range(len(blocks))), {}

        def take_blocks(take: Callable[[], int]) -> None:
            while True:
                try:
                    index = take()
                except IndexError:
                    return
                results[index] = work(blocks[index])

        process = os.getpid()  # A forked process has none of its parent's threads.
        if process not in self._helpers:
            self._helpers[process] = ThreadPoolExecutor(self.count - 1, "llm-envs batch")
        # From opposite ends, so that a block tends to stay in one core's cache.
        pool = self._helpers[process]
        helpers = [pool.submit(take_blocks, waiting.pop) for _ in range(self.count - 1)]
        try:
            take_blocks(waiting.popleft)
        finally:
            helpers = [helper for helper in helpers if not helper.cancel()]
            wait(helpers)
        for helper in helpers:
            helper.result()
        return [results[index] for index in range(len(blocks))]
