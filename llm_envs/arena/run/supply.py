"""Making a run's positions as its players come to them, so that calls begin at once."""

import asyncio
from collections import defaultdict
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from llm_envs.arena.plan.planning import Prepared
from llm_envs.arena.plan.positions import described, series_digest
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.log import RowLog
from llm_envs.arena.store.positions import POSITIONS, answered_seeds, position_line, read_positions
from llm_envs.core.errors import UsageError
from llm_envs.positions import Position
from llm_envs.positions.blocks import Series


class PositionSupply:
    """A run's positions. Each is made on a thread, and is stored before anybody is asked it."""

    def __init__(self, prepared: Prepared, folder: RunFolder, workers: int) -> None:
        self._prepared, self._folder = prepared, folder
        self._log = RowLog(folder.log(POSITIONS), lambda size: None)
        self._made = read_positions(folder)
        self._series: dict[int, Generator[tuple[int, Position]]] = {}
        self._failure: Exception | None = None
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        # One series is shared out among processes, and several among threads.
        several = sum(bool(section.positions) for section in prepared.plan.sections) > 1
        self._processes = 1 if several else workers
        self._threads = ThreadPoolExecutor(workers if several else 1, "positions")
        for index, positions in prepared.positions.items():
            for deal, position in enumerate(positions):
                self._keep(index, deal, position)

    def is_ready(self, match: Match) -> bool:
        """Whether the match needs no position that is still to be made."""
        section = self._prepared.plan.sections[match.section]
        return not section.positions or (match.section, match.deal) in self._made

    async def attach(self, match: Match) -> Match:
        """The match with its position, if it is of a section that has them."""
        index = match.section
        if not self._prepared.plan.sections[index].positions:
            return match
        while not self.is_ready(match):
            async with self._turns[index]:
                if not self.is_ready(match):
                    await self._make_next(index)
        return match._replace(position=self._made[index, match.deal])

    def describe(self) -> None:
        """Store the plan with the metrics that the positions so far call for."""
        by_section = defaultdict(list)
        for (index, _), position in sorted(self._made.items()):
            by_section[index].append(position)
        plan = self._folder.plan
        sections = [
            described(section, by_section[index]) if by_section[index] else section
            for index, section in enumerate(plan.sections)
        ]
        if sections != plan.sections:
            self._folder.write_plan(plan.model_copy(update={"sections": sections}))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for series in self._series.values():
            if not series.gi_running:  # type: ignore[attr-defined]
                series.close()
        self._log.close()

    @cached_property
    def _answered(self) -> dict[tuple[int, int], int]:
        return answered_seeds(self._folder) if self._folder.state.games else {}

    async def _make_next(self, index: int) -> None:
        if self._failure:  # Those who waited their turn must not go on with a broken series.
            raise self._failure
        try:
            making = self._threads.submit(next, self._rest_of(index))
            self._keep(index, *await asyncio.wrap_future(making))
        except Exception as error:
            self._failure = error
            raise

    def _rest_of(self, index: int) -> Generator[tuple[int, Position]]:
        if index not in self._series:
            plan, scoring = self._prepared.plan, self._prepared.scorings[index]
            section = plan.sections[index]
            if section.positions != series_digest(scoring, plan.seed, section.split):
                raise self._lost()
            # A new scoring has its own grader, which no other thread uses.
            made = Series(type(scoring)(scoring.game), plan.seed, section.split).first(
                section.deals, self._processes
            )
            self._series[index] = (each for each in enumerate(made))
        return self._series[index]

    def _keep(self, index: int, deal: int, position: Position) -> None:
        if (index, deal) in self._made:
            return
        if self._answered.get((index, deal), position.seed) != position.seed:
            raise self._lost()
        self._log.append(position_line(index, deal, position))
        self._made[index, deal] = position

    def _lost(self) -> UsageError:
        return UsageError(
            f"{self._log.path} is missing or damaged, and its positions cannot be made again."
            " Restore the file to go on."
        )
