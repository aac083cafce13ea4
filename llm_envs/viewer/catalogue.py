"""The stored runs and games, as the dashboard shows them."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import duckdb
from pydantic import Field

from llm_envs.arena.analysis.leaderboard import Ranking, Tournament, leaderboard
from llm_envs.arena.analysis.results import Evaluation, Result, Scorecard
from llm_envs.arena.api import read_outcome
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.reports.sheets import Sheet, sheets
from llm_envs.arena.run.terminal import HUMAN
from llm_envs.arena.store import health
from llm_envs.arena.store.database import as_dicts
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.schema import ROWS
from llm_envs.arena.store.stopped import StoppedGame, load_game
from llm_envs.core import registry
from llm_envs.core.errors import UsageError
from llm_envs.core.scoring import WIN_RATE
from llm_envs.core.settings import Settings
from llm_envs.viewer.recording import Json, Recording
from llm_envs.viewer.studies import scorecard_chart

PAGE = 25
_FALLBACKS = (
    "list_bool_or([m.\"values\"['fallback_rate'][1] > 0 FOR m IN measures"
    " IF $player IN ('', players[m.seat + 1])])"
)
# Among others, a reward's sign tells. Alone, it takes the whole reward to have solved the game.
_OUTCOMES = {
    "won": "CASE WHEN len(players) > 1 THEN rewards[i] > 0 ELSE rewards[i] >= 1 END",
    "lost": "CASE WHEN len(players) > 1 THEN rewards[i] < 0 ELSE rewards[i] < 1 END",
}
_ORDERS = {
    "newest": "finished_at DESC",
    "oldest": "finished_at",
    "longest": "len(actions) DESC",
    "shortest": "len(actions)",
}


class NotFound(UsageError):
    pass


class GameFilter(Settings):
    game: str = ""
    run: str = ""
    player: str = ""
    only: Literal["", "won", "lost", "fallbacks"] = ""
    order: Literal["newest", "oldest", "longest", "shortest"] = "newest"
    page: int = Field(1, ge=1, le=10**7)


class Catalogue:
    """Answers the page's questions about stored runs."""

    def __init__(self, out: Path) -> None:
        self._store = Store(out.absolute())  # So that the commands it gives work in any folder.
        # Results are kept for as long as the states of their runs stay the same.
        self._boards = lru_cache(1)(self._read_boards)
        self._results = lru_cache(32)(self._read_results)
        self._recordings = lru_cache(16)(self._read_recording)
        self._warnings = lru_cache(4096)(lambda folder, _: health.warnings(folder))
        self._rating = threading.Lock()

    def runs(self) -> Json:
        folders, warnings = RunFolder.scan(self._store.out)
        for folder in folders:
            # The page asks every few seconds, too often to read all the rows of a running one.
            if (state := folder.state).status != "running":
                warnings += self._warnings(folder, (state, _stamps(folder)))
        return {"runs": list(map(_described, reversed(folders))), "warnings": warnings}

    def run(self, run: str) -> Json:
        return _described(self.folder(run))

    def results(self, run: str) -> Json:
        folder = self.folder(run)
        state = folder.state
        if folder.plan.kind == "play" or not state.games:
            return {"sheets": []}
        with self._rating:
            return self._results(folder, (state.games, state.status, _stamps(folder)))

    def leaderboard(self) -> Json:
        rated = (folder for folder in self._store.folders() if folder.plan.kind != "play")
        states = tuple((folder.plan.run, folder.state.games, _stamps(folder)) for folder in rated)
        with self._rating:
            return self._boards(states)

    def games(self, wanted: GameFilter) -> Json:
        folders = [self.folder(wanted.run)] if wanted.run else self._store.folders()
        sections = {
            f"{folder.plan.run}.{index}": section
            for folder in folders
            for index, section in enumerate(folder.plan.sections)
            if wanted.game in ("", section.game) and wanted.player in ("", *section.versions)
            if wanted.only not in _OUTCOMES or _can_be_lost(section)
        }
        conditions = ["run || '.' || section IN (SELECT unnest($sections))", "question IS NULL"]
        parameters: dict[str, Any] = {"sections": list(sections)}
        if wanted.player or wanted.only:
            parameters["player"] = wanted.player
        if wanted.player:
            conditions.append("list_contains(players, $player)")
        if wanted.only == "fallbacks":
            conditions.append(_FALLBACKS)
        elif wanted.only:
            if not wanted.player:
                raise UsageError(f"Choose a player, to see the games that it {wanted.only}.")
            conditions.append(
                f"counted AND list_bool_or([{_OUTCOMES[wanted.only]}"
                " FOR name, i IN players IF name = $player])"
            )
        matching = f"FROM stored_games WHERE {' AND '.join(conditions)}"
        listing = (
            "SELECT run, section, number, stage, players, rewards, len(actions) AS moves,"
            f" truncated, counted, finished_at {matching}"
            f" ORDER BY {_ORDERS[wanted.order]}, run, number"
            f" LIMIT {PAGE} OFFSET {(wanted.page - 1) * PAGE}"
        )

        def read(db: duckdb.DuckDBPyConnection) -> tuple[int, list[Json]]:
            ((count,),) = db.execute(f"SELECT count(*) {matching}", parameters).fetchall()
            return count, as_dicts(db.execute(listing, parameters))

        store = Store(folders[0].path) if wanted.run else self._store
        count, rows = store.read(read, views=False) if sections else (0, [])
        for row in rows:
            section = sections[f"{row['run']}.{row.pop('section')}"]
            row |= {"game": section.game, "options": section.changed_options}
            row["reward_unit"] = _reward_unit(section.game)
        return {"count": count, "page_size": PAGE, "games": rows}

    def recording(self, game_id: str) -> Recording:
        return self._recordings(game_id)

    def folder(self, run: str) -> RunFolder:
        """Find a run in the store's own list. Unlike `RunFolder.find`, this takes no path."""
        for folder in self._store.folders():
            if folder.plan.run == run:
                return folder
        raise NotFound(f"There is no run {run!r} here.")

    def _read_recording(self, game_id: str) -> Recording:
        folder = self.folder(game_id.rpartition(".")[0] or game_id)
        return Recording.of(load_game(game_id, folder.path))

    def _read_boards(self, states: object) -> Json:
        rated = leaderboard(self._store.out)
        return {"sheets": _sheets(rated.boards), "warnings": rated.warnings}

    def _read_results(self, folder: RunFolder, state: object) -> Json:
        result = read_outcome(folder)
        played = result.tasks if isinstance(result, Scorecard) else ()
        return {"sheets": _sheets([result, *(task for task in played if task.players)])}


def _can_be_lost(section: Section) -> bool:
    """Not so a game for one that is scored on an open scale, such as by the moves that it took."""
    first, names = section.metrics[0], [metric.name for metric in section.metrics]
    return section.seats > 1 or (first.low, first.high) == (0, 1) or WIN_RATE.name in names


def _reward_unit(game: str) -> str:
    return registry.game_class(game).reward_unit if game in registry.game_names() else ""


def _stamps(folder: RunFolder) -> tuple[int, ...]:
    """When the run's files of rows last changed, which shows damage that its state does not."""
    stamps = []
    for path in (*map(folder.archive, ROWS), *map(folder.log, ROWS)):
        with suppress(FileNotFoundError):
            stamps.append(path.stat().st_ctime_ns)
    return tuple(stamps)


def _described(folder: RunFolder) -> Json:
    """A run for the page. It omits the seed, which would give away a game that is still going."""
    plan, state = folder.plan, folder.state
    is_seated = state.status == "running" and any(
        entrant.source == HUMAN for entrant in plan.entrants.values()
    )
    return {
        "run": plan.run,
        "kind": plan.pairing or plan.kind,
        "games_played": list(dict.fromkeys(section.game for section in plan.sections)),
        "options": "" if plan.kind == "suite" else plan.sections[0].changed_options,
        "players": plan.sections[0].players,
        "entrants": list(plan.entrants),
        "has_models": any(entrant.is_model for entrant in plan.entrants.values()),
        "started_at": plan.started_at,
        "status": state.status,
        "reason": state.reason,
        "resume": None if plan.kind == "play" else folder.resume_command,
        "has_moves": plan.kind == "play" and (state.games > 0 or StoppedGame.is_in(folder)),
        "games": state.games,
        "planned_games": state.planned_games,
        "counting": plan.sections[0].row_noun,
        # A rising cost would show which of the models' moves were forced.
        "cost": None if is_seated else state.cost,
        "budget": state.budget,
    }


def _sheets(results: Sequence[Result]) -> list[Json]:
    return [_drawn(sheet) for result in results for sheet in sheets(result)]


def _drawn(sheet: Sheet) -> Json:
    result = sheet.result
    drawn: Json = {
        "title": sheet.title,
        "subtitle": sheet.subtitle,
        "grids": [grid._asdict() for grid in sheet.grids],
        "notes": sheet.notes,
    }
    if isinstance(result, Ranking):
        drawn["board"] = result.as_dict()
        drawn["own_play"] = {each.name: each.own_play for each in result.players}
    if isinstance(result, Tournament):
        drawn["entrants"] = len(result.section.players)
    if isinstance(result, Scorecard):
        drawn["scorecard"] = scorecard_chart(result)
    if isinstance(result, Evaluation) and result.section.positions:
        drawn["positions"] = {"run": result.run, "task": result.section.task}
    return drawn
