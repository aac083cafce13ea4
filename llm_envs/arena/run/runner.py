"""Playing every game of a plan that is not yet stored."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Coroutine, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

from llm_envs.arena.analysis.standings import StoredStandings
from llm_envs.arena.plan.planning import Prepared, opening_request
from llm_envs.arena.plan.schedules import Match, Stage, evaluation_matches, rounds, stages
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.run.early_grading import Reviewer
from llm_envs.arena.run.examiner import Examiner
from llm_envs.arena.run.journal import TRIAL
from llm_envs.arena.run.listener import listener_request, may_be_heard
from llm_envs.arena.run.progress import Bars
from llm_envs.arena.run.referee import Official, PlayedGame, Referee
from llm_envs.arena.run.session import Session
from llm_envs.arena.run.supply import PositionSupply
from llm_envs.arena.run.workers import Workers
from llm_envs.arena.run.yardsticks import YardstickCache
from llm_envs.core.errors import UsageError
from llm_envs.core.teams import TeamScoring
from llm_envs.llm import Model

_LARGEST_PIECE = 2000
MOST_UNREVIEWED = 1000
"""The finished games that may wait in memory for their review, before calls wait too."""


class Officials(Official):
    """Hands each match to its section's referee or examiner, who is made when first needed."""

    def __init__(self, makers: Sequence[Callable[[], Official]]) -> None:
        self._of_section: Callable[[int], Official] = cache(lambda index: makers[index]())

    async def play(
        self, match: Match, client_for: Callable[[Match, int], Model] | None = None
    ) -> PlayedGame:
        return await self._of_section(match.section).play(match, client_for)


def official_maker(
    prepared: Prepared, with_models: bool, reviewer: Reviewer | None = None
) -> Callable[[], Official]:
    """Without models it can be pickled, and holds nothing about them."""
    plan, is_teams = prepared.plan, prepared.plan.pairing == "teams"
    players = {name: each for name, each in prepared.players.items() if with_models or each.make}
    makers: list[Callable[[], Official]] = [
        partial(Examiner, scoring, players)
        if section.positions
        else partial(Referee, scoring, section, players, plan.seed, plan.grade, is_teams, reviewer)
        for section, scoring in zip(plan.sections, prepared.scorings, strict=True)
    ]
    return partial(Officials, makers)


class Runner:
    """Plays a plan's games in lanes: those with a model through the gateway, others on workers."""

    def __init__(
        self,
        prepared: Prepared,
        session: Session,
        workers: Workers,
        supply: PositionSupply,
        bars: Bars,
        concurrency: int,
    ) -> None:
        self.prepared, self.session, self.workers = prepared, session, workers
        self.supply, self.bars, self.concurrency = supply, bars, concurrency
        self._makers = {
            False: official_maker(prepared, False),
            True: official_maker(prepared, True, workers.review),
        }
        self._yardsticks = YardstickCache(prepared)
        self._models = {name for name, each in prepared.plan.entrants.items() if each.is_model}

    async def run(self, replayed: Collection[int] = ()) -> None:
        """The `replayed` games come first, since the results that the run had rest on them."""
        gateway, plan = self.session.gateway, self.prepared.plan
        try:
            await self._try_models()
            if replayed:
                again = partial(iter, [m for m in evaluation_matches(plan) if m.number in replayed])
                await self._play(again, self._add_bars(again))
                self.session.finished_games.update(replayed)
            for stage in stages(plan, StoredStandings(self.session.folder)):
                bars = self._add_bars(stage)
                for part in rounds(plan, stage):
                    await self._play(part, bars)
                    self.supply.describe()
        except BaseException:
            with suppress(OSError):  # The disk may be full.
                self.supply.describe()
            raise
        finally:
            await gateway.close()

    async def _try_models(self) -> None:
        """Make one trial call to each model, so that a wrong key fails before others cost money."""
        gateway, sections = self.session.gateway, self.prepared.plan.sections
        players = self.prepared.players.values()
        served = [each for each in players if each.config]
        for player in served if len(served) > 1 else ():
            if player.name not in self.session.journal.answered:
                index = next(n for n, each in enumerate(sections) if player.name in each.versions)
                scoring, listener = self.prepared.scorings[index], sections[index].listener
                trial = Match(TRIAL, index, 0, 0, (player.name,))
                client = gateway.client(trial, 0)
                if player.name == listener and isinstance(scoring, TeamScoring):
                    asked = scoring.questionnaire, "Nothing has happened yet.", client.output
                    await client.complete(listener_request(*asked))
                elif request := opening_request(player.policy(scoring.game, client)):
                    await client.complete(request)

    def _is_paid(self, match: Match) -> bool:
        section = self.prepared.plan.sections[match.section]
        return not self._models.isdisjoint(match.players) or may_be_heard(section, match)

    def _add_bars(self, stage: Stage) -> dict[bool, Callable[[int], None]]:
        """What advances the bar of the paid games, and that of the free, if any are left."""
        plan, finished = self.prepared.plan, self.session.finished_games
        counts = Counter((self._is_paid(match), match.number in finished) for match in stage())
        bars = {}
        for paid in (False, True):
            waiting, done = counts[paid, False], counts[paid, True]
            if waiting + done:
                advance = self.bars.add(plan.game, paid, waiting + done, done, plan.row_noun)
                if waiting:
                    bars[paid] = advance
        return bars

    async def _play(self, stage: Stage, bars: Mapping[bool, Callable[[int], None]]) -> None:
        gateway, finished = self.session.gateway, self.session.finished_games

        def left(paid: bool) -> Iterator[Match]:
            for match in stage():
                if self._is_paid(match) == paid and match.number not in finished:
                    yield match

        lanes: list[Coroutine[Any, Any, None]] = []
        paid_lanes = len(list(islice(left(True), self.concurrency))) if True in bars else 0
        if False in bars:
            work = self._makers[False], left(False), bars[False], bool(paid_lanes)
            lanes += [self._free_lane(*work) for _ in range(self.workers.lanes)]
        if paid_lanes:
            lanes += self._paid_lanes(self._makers[True], left(True), bars[True], paid_lanes)
        tasks = [asyncio.create_task(self._guarded(lane)) for lane in lanes]
        try:
            if tasks:
                await asyncio.wait(tasks)
        except asyncio.CancelledError as interrupt:
            gateway.stop(interrupt)
            for each in tasks:  # Their calls in flight go on, and the gateway waits for them.
                each.cancel()
            await asyncio.wait(tasks)
            raise
        if gateway.failure:
            raise gateway.failure

    async def _guarded(self, lane: Coroutine[Any, Any, None]) -> None:
        """The other games are not cancelled, since their calls in flight are paid for."""
        try:
            await lane
        except Exception as error:
            self.session.gateway.stop(error)
        except SystemExit as error:  # It would end the event loop's thread, and not the program.
            self.session.gateway.stop(UsageError(f"A player called sys.exit: {error}"))

    def _paid_lanes(
        self,
        make: Callable[[], Official],
        matches: Iterator[Match],
        advance: Callable[[int], None],
        count: int,
    ) -> list[Coroutine[Any, Any, None]]:
        """Lanes that play games with models, and lanes that review and store them meanwhile.

        A game that is not yet stored at Ctrl-C is played again from the journal, with no call.
        """
        gateway = self.session.gateway
        room, played = asyncio.Semaphore(MOST_UNREVIEWED), asyncio.Queue[PlayedGame | None]()
        playing = count

        async def play() -> None:
            nonlocal playing
            try:
                referee = make()
                while not gateway.failure and (match := next(matches, None)):
                    game = await referee.play(await self.supply.attach(match), gateway.client)
                    if game.request:
                        await room.acquire()
                        played.put_nowait(game)
                    else:
                        self.session.record(game.row(), 1)
                        advance(1)
                    await asyncio.sleep(0)  # A game of stored replies never waits.
            finally:
                gateway.answered.set()
                playing -= 1
                if not playing:
                    played.put_nowait(None)

        async def store() -> None:
            try:
                while game := await played.get():
                    self.session.record(await self.workers.row(game), 1)
                    advance(1)
                    room.release()
                played.put_nowait(None)  # For the next lane.
            finally:
                for _ in range(count):  # After a failure, no lane must wait for room.
                    room.release()

        storing = self.workers.lanes if count else 0
        return [*(play() for _ in range(count)), *(store() for _ in range(storing))]

    async def _free_lane(
        self,
        make: Callable[[], Official],
        matches: Iterator[Match],
        advance: Callable[[int], None],
        held: bool,
    ) -> None:
        gateway, size = self.session.gateway, 1
        if held:  # Until a model has shown that the run can go ahead.
            await gateway.answered.wait()
        # These games cost nothing, and the paid ones that were finished need them.
        while gateway.failure is None or isinstance(gateway.failure, BudgetReached):
            if not (piece := list(islice(matches, size))):
                return
            started = time.monotonic()
            known, unplayed = self._yardsticks.split(await self._with_positions(piece))
            seconds, rows = time.monotonic() - started, b""
            if unplayed:
                rows, playing = await self.workers.play(make, unplayed)
                self._yardsticks.keep(unplayed, rows)
                seconds += playing
            else:
                await asyncio.sleep(0)
            self.session.record(b"".join([*known, rows]), len(known) + len(unplayed))
            advance(len(known) + len(unplayed))
            fitting = int(len(piece) * self.workers.piece_seconds / max(seconds, 1e-6))
            size = max(1, min(fitting, 4 * size, _LARGEST_PIECE))

    async def _with_positions(self, matches: list[Match]) -> list[Match]:
        """Once the run is stopping no more are made, and the matches that need them are left."""
        if not any(section.positions for section in self.prepared.plan.sections):
            return matches
        gateway, supply = self.session.gateway, self.supply
        return [
            await supply.attach(match)
            for match in matches
            if not gateway.failure or supply.is_ready(match)
        ]
