"""A game that is being played: its pace, and what the page may know of it so far."""

import asyncio
import logging
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from llm_envs.arena.run.single_game import SingleGame
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.steps import Listener, PlayedMove
from llm_envs.arena.store.stopped import StoppedGame
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.llm import ModelError, loop
from llm_envs.viewer.calls import CallMonitor
from llm_envs.viewer.controls import targets_of
from llm_envs.viewer.person import GameAborted, HumanInput
from llm_envs.viewer.recording import PUBLIC, Frame, Json, Recording
from llm_envs.viewer.wakeup import Signal


class Forbidden(UsageError):
    """The page asked for what it may not have."""


class LiveGame(Listener):
    """A game in play. It runs on the models' event loop, so that no move holds up the server.

    While a person is seated, a move that the seat learns nothing of leaves no trace: it has no
    number, takes no pause and wakes no request.
    """

    def __init__(
        self, match: SingleGame, human: HumanInput, changed: Signal, seat: int | None, out: Path
    ) -> None:
        self.id, self.human, self.seat, self.changed = match.id, human, seat, changed
        self.recording = Recording(match.id, match.plan.sections[0], match.players)
        self.is_paid = any(entrant.is_model for entrant in match.plan.entrants.values())
        self.status, self.reason = "running", ""
        self.is_stored = False
        """Whether it is over, and can be read from its folder."""
        self.paused, self.pace = False, 0.0
        self._match, self._out = match, out
        self._shown: list[int] = []
        """The indices of the frames that the page is told of."""
        self._allowed = 0
        """While paused, the game goes on until so many are shown."""
        self._shown_at, self._resumed_at = 0.0, time.monotonic()
        self._held: Frame | None = None
        self._thinking_time: dict[int, float] = {}
        """For each model's seat, the seconds that its last call took."""
        self._awaited_since: dict[int, float] = {}
        """For each seat that may move now, since when."""
        self._calls = CallMonitor(changed, self._may_go_on, is_discreet=seat is not None)
        match.wrap_models(self._calls.watch)
        self._task: asyncio.Task[object] | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def _ending(self) -> bool:
        return self._calls.is_ending

    def _may_go_on(self) -> bool:
        return not self.paused or len(self._shown) < self._allowed

    def start(self, paused: bool, pace: float) -> None:
        self.paused, self.pace = paused, pace
        self._thread.start()

    def control(self, paused: bool | None, advance: bool, pace: float | None, end: bool) -> None:
        if pace is not None:
            self.pace = pace
        if paused is not None or advance:
            self._allowed = max(self._allowed, len(self._shown), 1) + 1 if advance else 0
            self.paused, self._resumed_at = advance or bool(paused), time.monotonic()
        if end:
            self._calls.is_ending = True
            self.human.close()
        self.changed.send()

    def abandon(self, deadline: float) -> None:
        """Wait for an ended game, but only so long: a policy of the user's may be blocked."""
        self._thread.join(max(0, deadline - time.monotonic()))
        if self._thread.is_alive() and self._task:
            self._task.get_loop().call_soon_threadsafe(self._task.cancel)
            self._thread.join()

    async def news(self, version: int, seconds: float | None) -> None:
        await self.changed.until(lambda: self.changed.count != version, seconds)

    def story(self, view: str, since: int) -> Json:
        version, turn, status = self.changed.count, self.human.turn, self.status
        if status == "running" and self._ending:
            status = "ending"
        frames = [self.recording.frames[index] for index in self._shown[since:]]
        return self.recording.story(self._checked(view), frames) | {
            "status": status,
            "reason": self.reason,
            "version": version,
            "since": since,
            "paused": self.paused,
            "advancing": self.paused and self._may_go_on(),
            "calls": self._calls.report(),
            "seconds_waited": time.monotonic() - max(self._shown_at, self._resumed_at),
            "pace": self.pace,
            "seat": self.seat,
            "turn": turn and turn | {"targets": self._targets(turn["moves"])},
            **({} if self.seat is None else {"views": [str(self.seat)]}),
        }

    def position(self, step: int, view: str, heat: bool) -> Json:
        if step >= len(self._shown):
            raise UsageError(f"The game has not reached move {step}.")
        return self.recording.position(self._shown[step], self._checked(view), heat)

    def dealt(self, env: GameEnv) -> None:
        self._env = env
        self.recording.dealt(env)
        self._show()

    def moved(self, step: PlayedMove) -> None:
        self._held = self.recording.capture(step)

    async def before_move(self) -> None:
        await self._release()
        while not self._ending:
            version, left = self.changed.count, self._shown_at + self.pace - time.monotonic()
            if self._may_go_on() and (self.paused or left <= 0):
                await asyncio.sleep(0)  # Other games share the loop.
                self._note_awaited_seats()
                return
            await self.news(version, None if self.paused else left)
        raise GameAborted

    def _targets(self, moves: list[str]) -> list[Json]:
        return targets_of(self.recording.picture(self._shown[-1], self.seat), moves)

    def _checked(self, view: str) -> str:
        if self.seat is None:
            return view or PUBLIC
        if view not in ("", str(self.seat)):
            raise Forbidden("While a person is seated, only that seat's view is shown.")
        return str(self.seat)

    def _note_awaited_seats(self) -> None:
        for seat, agent in enumerate(self._env.possible_agents):
            if self._env.waits_for(agent):
                self._awaited_since.setdefault(seat, time.monotonic())

    async def _release(self) -> None:
        """Record the last move, and show it unless a seated person learns nothing of it."""
        frame, self._held = self._held, None
        if not (frame and frame.step):
            return
        seat, decision = frame.step.seat, frame.step.decision
        now = time.monotonic()
        waited = now - self._awaited_since.pop(seat, now)
        if decision and decision.attempts:
            self._thinking_time[seat] = decision.seconds
        elif self.seat is not None:
            # A model's forced move needs no call, and its speed would give away the hand.
            # Seats that answer together are called together, so their waits overlap too.
            left = max(0, self._thinking_time.get(seat, 0) - waited)
            await self.changed.until(lambda: self._ending, left)
        self.recording.frames.append(frame)
        if self.seat is None or frame.shows(self.seat):
            self._show()

    def _show(self) -> None:
        self._shown.append(len(self.recording.frames) - 1)
        self._shown_at = time.monotonic()
        self.changed.send()

    def _run(self) -> None:
        with suppress(CancelledError):
            loop.run(self._play())

    async def _play(self) -> None:
        self._task, status = asyncio.current_task(), "stopped"
        try:
            await self._match.play(self, self._out)
            status = "finished"
        except (GameAborted, ModelError, UsageError, OSError) as error:
            self.reason = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("The game %s failed.", self.id)
            self.reason = f"{type(error).__name__}: see the terminal that runs the viewer."
        finally:
            folder = RunFolder(self._out / self._match.plan.run)
            self.is_stored = status == "finished" or StoppedGame.is_in(folder)
            self.status = status
            self.human.close()
