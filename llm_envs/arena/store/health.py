"""Finding the damage in a stored run: unreadable files, lost rows, games that do not replay.

Release 0.1.0 could store games that no seed leads to, if a process played two. So games are played
again unless this format's writer stored them and their file has not changed since. That is done
once, and the findings are remembered.
"""

import logging
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import duckdb
from pydantic import ValidationError

from llm_envs.arena.plan.plan import FORMAT
from llm_envs.arena.plan.planning import stored_scoring
from llm_envs.arena.store import memory
from llm_envs.arena.store.database import as_dicts, connect, count_rows, select_archives
from llm_envs.arena.store.folder import STATE, RunFolder
from llm_envs.arena.store.moves import replays
from llm_envs.arena.store.schema import IS_WHOLE, ROWS
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.registry import built_in_games
from llm_envs.core.settings import Settings

_SLOW_TO_CHECK = 10_000
"""With so many games, the user is told what the wait is for."""


class Findings(Settings):
    """What a check of one file found."""

    stamp: str = ""
    """Changes whenever the file does."""
    is_readable: bool = True
    rows: int | None = None
    """None for a file that needed no check."""
    false_games: int = 0
    """Those that do not follow from their seed and moves."""
    void_deals: list[tuple[int, int]] = []  # noqa: RUF012
    """The section and deal of each. A deal's games are compared, and so are dropped, together."""


def findings(folder: RunFolder, table: str) -> Findings:
    if folder.archive(table).exists():
        path = folder.archive(table)
    elif table == "games" and folder.plan.format < FORMAT:
        path = folder.log(table)
    else:
        return Findings()
    try:
        stat = path.stat()
    except FileNotFoundError:
        return Findings()
    stamp = f"{FORMAT} {folder.plan.run} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return _findings(folder, table, path, stamp)


def warnings(folder: RunFolder) -> list[str]:
    """A sentence for each way in which the run is damaged."""
    state, run = folder.state, folder.plan.run
    found = []
    if folder.stored_state is None and (state.games or folder.log("calls").exists()):
        found.append(f"{STATE} is missing or damaged. Its status is read from its games.")
    # Release 0.1.0 did not count calls, but a cost shows that there was one.
    calls = state.calls or int(state.cost is not None)
    for table, expected in (("games", state.games), ("calls", calls)):
        with suppress(FileNotFoundError, duckdb.IOException):  # The run has just finished.
            found += _lost_rows(folder, table, expected)
    if state.lost_calls:
        found.append(
            f"{state.lost_calls:,} of its calls were lost. They count against its budget, but are"
            " missing from its costs and tokens."
        )
    if count := findings(folder, "games").false_games:
        found.append(
            f"{count:,} of its games do not follow from their seed and moves, so their deals count"
            " in no result. Run it again."
        )
    return [f"Run {run}: {each}" for each in found]


def _lost_rows(folder: RunFolder, table: str, expected: int) -> list[str]:
    has_log, path = folder.log(table).exists(), folder.archive(table)
    advice = " To play them again: llm-envs resume " + folder.plan.run
    if table != "games" or folder.plan.kind == "play":
        advice = ""
    if path.exists():
        found = findings(folder, table)
        if not found.is_readable:
            return [f"{path.name} is damaged, so its {table} are left out.{advice}"]
        rows, advice = expected if found.rows is None else found.rows, ""
    elif has_log:
        path, lines = folder.log(table), folder.count_lines(table)
        key = "DISTINCT number" if table == "games" else "1"
        rows = count_rows(f"SELECT {key} FROM ({folder.select_log(table)})")
        if lines > rows:
            return [
                f"{path.name} has damaged lines ({lines - rows:,}), which are left out.{advice}"
            ]
    elif expected:
        name = (path if folder.state.status == "finished" else folder.log(table)).name
        return [f"{name} is missing, so its {table} are left out.{advice}"]
    else:
        return []
    if rows < expected:
        return [f"{path.name} holds only {rows:,} of its {expected:,} {table}.{advice}"]
    return []


@lru_cache(4096)
def _findings(folder: RunFolder, table: str, path: Path, stamp: str) -> Findings:
    is_archive = path == folder.archive(table)
    if is_archive and folder.is_unchanged(table):
        return Findings()
    with suppress(ValidationError):
        if (earlier := Findings.model_validate_json(memory.recall(path))).stamp == stamp:
            return earlier
    rows = select_archives(table, [path]) if is_archive else folder.select_log(table)
    count = _whole_rows(table, rows)
    false = _false_games(folder, rows) if table == "games" and count else []
    found = Findings(
        stamp=stamp,
        is_readable=count is not None,
        rows=count,
        false_games=len(false),
        void_deals=sorted(set(false)),
    )
    if found.is_readable:  # A failure to read may not last, and is quick to find again.
        memory.remember(path, found.model_dump_json())
    return found


def _whole_rows(table: str, rows: str) -> int | None:
    """How many rows there are, or None unless every value of every one can be read."""
    values = ", ".join(f'"{name}"::{kind}' for name, kind in ROWS[table].items())
    query = f"SELECT count(*), count_if({IS_WHOLE[table]}), max(hash({values})) FROM ({rows})"
    try:
        with connect() as connection:
            ((count, whole, _),) = connection.execute(query).fetchall()
    except (duckdb.Error, UnicodeDecodeError):  # The error's text may quote the damaged bytes.
        return None
    return int(count) if count == (whole or 0) else None


def _false_games(folder: RunFolder, rows: str) -> list[tuple[int, int]]:
    """The section and deal of each game that does not replay."""
    if folder.state.games >= _SLOW_TO_CHECK:
        logging.getLogger(__name__).warning("Checking the games of %s, once.", folder.plan.run)
    false = []
    for index, section in enumerate(folder.plan.sections):
        if section.positions:
            continue  # Its rows are single answers.
        if section.found_as not in built_in_games():
            continue  # Reading results must not import what a plan names.
        try:
            scoring = stored_scoring(section)
        except UsageError:
            continue  # A file that its options name has gone, which says nothing of its games.
        if scoring.game.version != section.rules:
            continue
        env = GameEnv(scoring.game, text=False)
        columns = "deal, seed, setup, actions, details, parts, rewards"
        with connect() as connection:
            games = connection.execute(f"SELECT {columns} FROM ({rows}) WHERE section = {index}")
            while some := as_dicts(games, 2048):
                false += [(index, row["deal"]) for row in some if not replays(row, env, scoring)]
    return false
