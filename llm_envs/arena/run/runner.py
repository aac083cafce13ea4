"""Playing every game of a plan that is not yet stored."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from llm_envs.arena.analysis.standings import StoredStandings
from llm_envs.arena.plan.planning import Prepared, opening_request
from llm_envs.arena.plan.schedules import Match, Stage, stages
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.run.examiner import Examiner
from llm_envs.arena.run.journal import TRIAL
from llm_envs.arena.run.listener import listener_request, may_be_heard
from llm_envs.arena.run.progress import Bars
from llm_envs.arena.run.referee import Official, PlayedGame, Referee
from llm_envs.arena.run.session import Session
from llm_envs.arena.run.workers import Workers
from llm_envs.core.errors import UsageError
from llm_envs.core.teams import TeamScoring

_LARGEST_PIECE = 2000
MOST_UNREVIEWED = 1000
"""The finished games that may wait in memory for their review, before calls wait too."""


def official_maker(prepared: Prepared, index: int, with_models: bool) -> Callable[[], Official]:
    """Without models it can be pickled, and holds nothing about them."""
    plan, scoring = prepared.plan, prepared.scorings[index]
    players = {name: each for name, each in prepared.players.items() if with_models or each.make}
    if plan.sections[index].positions:
        return partial(Examiner, scoring, players, prepared.positions[index])
    is_teams = plan.pairing == "teams"
    return partial(Referee, scoring, plan.sections[index], players, plan.seed, plan.grade, is_teams)


@dataclass
class Runner:
    prepared: Prepared
    session: Session
    workers: Workers
    bars: Bars
    concurrency: int

    async def run(self) -> None:
        gateway = self.session.gateway
        try:
            await self._try_models()
            for stage in stages(self.prepared.plan, StoredStandings(self.session.folder)):
                await self._play(stage)
                if gateway.failure:
                    raise gateway.failure
        finally:
            await gateway.close()

    async def _try_models(self) -> None:
        """Make one trial call to each model, so that a wrong key fails before others cost money."""
        gateway, scoring = self.session.gateway, self.prepared.scorings[0]
        listener = self.prepared.plan.sections[0].listener
        players = self.prepared.players.values()
        served = [each for each in players if each.config]
        for player in served if len(served) > 1 else ():
            if player.name not in self.session.journal.answered:
                trial = Match(TRIAL, 0, 0, 0, (player.name,))
                client = gateway.client(trial, 0)
                if player.name == listener and isinstance(scoring, TeamScoring):
                    asked = scoring.questionnaire, "Nothing has happened yet.", client.output
                    await client.complete(listener_request(*asked))
                elif request := opening_request(player.policy(scoring.game, client)):
                    await client.complete(request)

    async def _play(self, stage: Stage) -> None:
        gateway, finished = self.session.gateway, self.session.finished_games
        models = {name for name, player in self.prepared.players.items() if player.model}

        def is_paid(match: Match) -> bool:
            section = self.prepared.plan.sections[match.section]
            return not models.isdisjoint(match.players) or may_be_heard(section, match)

        def left(paid: bool) -> Iterator[Match]:
            for match in stage():
                if is_paid(match) == paid and match.number not in finished:
                    yield match

        index = next(stage()).section
        counts = Counter((is_paid(match), match.number in finished) for match in stage())
        lanes: list[Coroutine[Any, Any, None]] = []
        for paid in (False, True):
            waiting, done = counts[paid, False], counts[paid, True]
            if not waiting + done:
                continue
            section = self.prepared.plan.sections[index]
            work = official_maker(self.prepared, index, paid), left(paid)
            advance = self.bars.add(section.task, paid, waiting + done, done, section.row_noun)
            if paid:
                lanes += self._paid_lanes(*work, advance, min(self.concurrency, waiting))
            else:
                held = bool(counts[True, False])
                lanes += [self._free_lane(*work, advance, held) for _ in range(self.workers.lanes)]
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
                    game = await referee.play(match, gateway.client)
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
            rows, seconds = await self.workers.play(make, piece)
            self.session.record(rows, len(piece))
            advance(len(piece))
            fitting = int(len(piece) * self.workers.piece_seconds / max(seconds, 1e-6))
            size = max(1, min(fitting, 4 * size, _LARGEST_PIECE))
