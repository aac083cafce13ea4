"""A run's folder while one process writes to it."""

import logging
import shutil
import threading
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from types import TracebackType
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout

from llm_envs.arena.plan.plan import Plan
from llm_envs.arena.plan.players import Player
from llm_envs.arena.plan.schedules import planned_games
from llm_envs.arena.run.budget import Budget, check_budget
from llm_envs.arena.run.gateway import ModelGateway
from llm_envs.arena.run.journal import Journal, PromptsChanged
from llm_envs.arena.store.checksums import with_checksums
from llm_envs.arena.store.folder import (
    LOCK,
    PRIVATE_FILE,
    PRIVATE_FOLDER,
    STATE,
    SUMMARY,
    RunFolder,
)
from llm_envs.arena.store.health import findings
from llm_envs.arena.store.log import RowLog
from llm_envs.arena.store.reader import Store
from llm_envs.core.errors import UsageError
from llm_envs.llm import Model
from llm_envs.llm.access import address
from llm_envs.llm.loop import MAX_CONCURRENCY
from llm_envs.llm.model import NoSuchModel
from llm_envs.wrappers.llm_policy import as_model

_log = logging.getLogger(__name__)


def connect_models(
    players: Mapping[str, Player], budget: float | None, concurrency: int
) -> dict[str, Model]:
    """Connect the players' models, and check all that can be checked without a call."""
    if not 1 <= concurrency <= MAX_CONCURRENCY:
        raise UsageError(f"concurrency is from 1 to {MAX_CONCURRENCY}, not {concurrency}.")
    models = {name: as_model(player.model) for name, player in players.items() if player.model}
    check_budget(budget, players.values())
    for name, player in players.items():
        url = player.config and address(player.config)
        if player.config and url and not player.config.service.owns(url):
            _log.warning("%s is called at %s", name, url)
    return models


def finished_games(folder: RunFolder) -> set[int]:
    """The numbers of the games that the run has stored."""
    if not (folder.log("games").exists() or folder.archive("games").exists()):
        return set()
    return set(Store(folder.path).columns("SELECT number FROM stored_games")["number"].tolist())


class Revision(NamedTuple):
    """The plan with which a stored run goes on. It may have new limits, players or deals."""

    plan: Plan
    is_trusted: bool
    """Whether the user has named all the code and servers in it, now or when the run began."""
    dropped: Collection[int] = ()
    """The numbers of scripted games to take out of the store."""


class Session:
    """Holds a run's lock, appends its rows and keeps its state up to date."""

    def __init__(
        self,
        folder: RunFolder,
        players: Mapping[str, Player],
        models: Mapping[str, Model],
        budget: float | None,
        concurrency: int,
        revision: Revision | None = None,
    ) -> None:
        self.folder, self.store = folder, Store(folder.path)
        self._lock = FileLock(folder.path / LOCK, timeout=1, mode=PRIVATE_FILE, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout:
            raise UsageError(
                f"The run {folder.plan.run} is still going in another process."
            ) from None
        self._state, self._saving, self._over = folder.state, threading.Lock(), threading.Event()
        try:
            if revision:
                self._check_unchanged()
            self._reopen()
            if revision:
                self._revise(revision)
            self._logs = [
                RowLog(folder.log(table), self._allow_for) for table in ("games", "calls")
            ]
            self.finished_games = finished_games(folder)
            self._budget = Budget(budget, can_resume=folder.plan.kind != "play")
            configs = {name: player.config for name, player in players.items()}
            self.journal = Journal(
                self._logs[1],
                self.finished_games,
                lambda call: self._budget.recall(configs.get(call["player"]), call),
            )
        except BaseException:
            self._lock.release()
            raise
        self.games = len(self.finished_games)
        self.gateway = ModelGateway(players, models, self.journal, self._budget, concurrency)
        self._heartbeat = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        planned = planned_games(self.folder.plan)
        self._count_lost_calls()
        self._recall_spend()
        self._save(status="running", reason="", budget=self._budget.limit, planned_games=planned)
        self._heartbeat.start()
        return self

    def release(self) -> None:
        """Give up a session that is not to be entered."""
        self._lock.release()

    def record(self, rows: bytes, games: int) -> None:
        self._logs[0].append(b"".join(with_checksums(rows.splitlines())))
        self.games += games

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._over.set()
        self._heartbeat.join()
        for log in self._logs:
            log.close()
        try:
            if error is None:
                self.folder.compact()
                self._save(status="finished", planned_games=self.games)
        except (OSError, KeyboardInterrupt) as failure:
            self._stopped(failure)
            raise
        else:
            if error is not None:
                self._stopped(error)
        finally:
            self._lock.release()
        if (
            isinstance(error, NoSuchModel)
            and not self.games
            and self.journal.calls == self.journal.trials
        ):
            shutil.rmtree(self.folder.path)  # It holds no move, and could never be resumed.
            error.__notes__ = []

    def _stopped(self, error: BaseException) -> None:
        with suppress(OSError):  # The disk may be full.
            self._save(status="stopped", reason=str(error) or "It was interrupted.")
        if self.folder.plan.kind != "play" and not isinstance(error, PromptsChanged):
            kept = "No reply is lost."
            if unanswered := self.journal.unanswered:
                kept = f"Every call is stored, with {unanswered:,} that brought no reply."
            if self._state.lost_calls:
                kept = f"{self._state.lost_calls:,} earlier calls have gone from its files."
            error.add_note(f"{kept} To continue: {self.folder.resume_command}")

    def _reopen(self) -> None:
        """If the run's games are lost, make its stored replies ready to play them again."""
        folder = self.folder
        with suppress(OSError):  # It may be on a disk that has no modes.
            folder.path.chmod(PRIVATE_FOLDER)
        for table in ("games", "calls"):
            if folder.archive(table).exists() and not findings(folder, table).is_readable:
                folder.set_aside(folder.archive(table))
        if folder.archive("calls").exists() and not folder.archive("games").exists():
            folder.unpack("calls")

    def _check_unchanged(self) -> None:
        if RunFolder(self.folder.path).plan.extensions != self.folder.plan.extensions:
            raise UsageError(
                f"Another process has just extended {self.folder.plan.run}. Try again."
            )

    def _revise(self, revision: Revision) -> None:
        """Store the plan. It comes last, so that a kill before it leaves the earlier one whole."""
        folder = self.folder
        if revision.plan.extensions != folder.plan.extensions:
            self._state = self._state.model_copy(update={"status": "stopped"})
            folder.write(STATE, self._state.model_dump_json())
            (folder.path / SUMMARY).unlink(missing_ok=True)
            for table in ("games", "calls"):
                if folder.archive(table).exists():
                    folder.unpack(table)
            folder.drop_games(revision.dropped)
        folder.write_plan(revision.plan)
        if revision.is_trusted:
            folder.trust()

    def _count_lost_calls(self) -> None:
        """Note the calls that the state has counted, but the journal no longer holds."""
        lost = self._state.calls - self.journal.calls
        if lost > 0 and not self.folder.archive("calls").exists():
            lost += self._state.lost_calls
            self._state = self._state.model_copy(update={"lost_calls": lost})

    def _recall_spend(self) -> None:
        """Count what the state knows of and the journal lacks: calls since damaged, or killed."""
        state = self._state
        if state.cost is not None:
            self.journal.cost = max(self.journal.cost or 0.0, state.cost)
        self._budget.spent = max(self._budget.spent, state.charged, state.cost or 0.0)

    def _allow_for(self, size: int) -> None:
        if size > self._state.longest_line:
            self._save(longest_line=2 * size)

    def _beat(self) -> None:
        while not self._over.wait(1):
            with suppress(OSError):  # The next row will meet the same fault, and stop the run.
                for log in self._logs:
                    log.sync()
                self._save()

    def _save(self, **changes: Any) -> None:
        with self._saving:
            now = {"games": self.games, "cost": self.journal.cost, "updated_at": time.time()}
            now["charged"] = self._budget.spent + self._budget.reserved
            if not self.folder.archive("calls").exists():
                changes["calls"] = self.journal.calls
            self._state = self._state.model_copy(update=now | changes)
            self.folder.write(STATE, self._state.model_dump_json())
