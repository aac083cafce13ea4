"""Ranking the players of the stored games. Each game and set of options has a board of its own."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import duckdb

from llm_envs.arena.analysis.pools import Pool
from llm_envs.arena.analysis.rankings import Leaderboard, Ranking, Standing, Tournament
from llm_envs.arena.analysis.rated_boards import rated_board
from llm_envs.arena.analysis.solo_boards import solo_board
from llm_envs.arena.analysis.standings import StoredStandings
from llm_envs.arena.analysis.summary import StoredSection
from llm_envs.arena.analysis.usage import read_usage
from llm_envs.arena.plan.schedules import Tie, knockout
from llm_envs.arena.store import health
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.core.errors import UsageError, unknown

__all__ = ["Leaderboard", "Ranking", "Standing", "Tournament", "leaderboard", "tournament_result"]


class ChosenRuns(Store):
    """A store of some runs, wherever their folders lie."""

    def __init__(self, folders: Sequence[RunFolder]) -> None:
        super().__init__(folders[0].path)
        self._folders = list(folders)

    def folders(self) -> list[RunFolder]:
        return self._folders

    def warnings(self) -> list[str]:
        return [each for folder in self._folders for each in health.warnings(folder)]


def leaderboard(
    out: str | Path = "results", game: str | None = None, run: str | None = None
) -> Leaderboard:
    """Rank the players of the whole games in `out`, from runs that are finished or not."""
    return rank_store(Store(out, run), game)


def rank_store(store: Store, game: str | None = None) -> Leaderboard:
    pools: defaultdict[tuple[str, str, int], list[StoredSection]] = defaultdict(list)
    for folder in store.folders():
        for index, section in enumerate(folder.plan.sections):
            if folder.plan.kind != "play" and not section.positions:
                key = section.game, json.dumps(section.options, sort_keys=True), section.rules
                pools[key].append(StoredSection(folder, index))
    if game and game not in (games := sorted({key[0] for key in pools})):
        problem = unknown(f"game with rated results in {store.out}:", game, games)
        raise UsageError("\n".join([problem, *store.warnings()]))

    def rank(connection: duckdb.DuckDBPyConnection) -> list[Ranking]:
        used, boards = read_usage(connection), []
        for key in sorted(key for key in pools if game in (None, key[0])):
            pool = Pool(connection, pools[key], used)
            if board := rated_board(pool) if pool.section.seats > 1 else solo_board(pool):
                boards.append(board)
        return boards

    boards = store.read(rank, views=False)
    origins = [each for board in boards for each in board.origins]
    return Leaderboard(boards, warnings=store.warnings(), origins=origins)


def tournament_result(folder: RunFolder) -> Tournament:
    plan, section = folder.plan, folder.plan.sections[0]
    rated = leaderboard(folder.path)
    (board,) = rated.boards or [Ranking(section, [plan.run], 0, [], {})]
    bracket: list[Tie] = []
    if plan.pairing == "knockout":
        list(knockout(section, StoredStandings(folder), bracket))
    return Tournament(
        **vars(replace(board, warnings=rated.warnings)),
        run=plan.run,
        pairing=plan.pairing or "",
        bracket=bracket,
        finished=folder.state.status == "finished",
        folder=folder.path,
    )
