"""The games of a study's yardsticks, kept in the user's cache so that each is played once."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from llm_envs.arena.plan.planning import Prepared, digest
from llm_envs.arena.plan.positions import positions_digest
from llm_envs.arena.plan.schedules import Match
from llm_envs.arena.store.log import encode
from llm_envs.core.registry import baselines, built_in_games
from llm_envs.positions.cache import cache_path

_MOST_DEALS = 5000
"""Of one task that are kept, which bounds a file's size."""


class YardstickCache:
    """Rows of games between a built-in game's baselines, which no player of the user's is in."""

    def __init__(self, prepared: Prepared) -> None:
        self._prepared = prepared
        self._path, self._rows = cache(self._find_path), cache(self._read_rows)

    def split(self, matches: Sequence[Match]) -> tuple[list[bytes], list[Match]]:
        """The rows of the matches that have been played before, and the other matches."""
        if self._prepared.plan.kind != "suite":
            return [], list(matches)
        rows, left = [], []
        for match in matches:
            if (key := self._key(match)) and (row := self._rows(match.section).get(key)):
                place = {"number": match.number, "section": match.section}
                rows.append(encode(row | place | {"finished_at": time.time()}))
            else:
                left.append(match)
        return rows, left

    def keep(self, matches: Sequence[Match], rows: bytes) -> None:
        """`rows` has a line for each match."""
        if self._prepared.plan.kind != "suite":
            return
        for match, row in zip(matches, rows.splitlines(), strict=True):
            if (key := self._key(match)) and (path := self._path(match.section)):
                with suppress(OSError):  # The cache may be read-only.
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("ab", buffering=0) as file:
                        file.write(f"{key} {digest(row.decode())} ".encode() + row + b"\n")

    def _key(self, match: Match) -> str | None:
        plan = self._prepared.plan
        if match.deal >= _MOST_DEALS or not self._path(match.section):
            return None
        section = plan.sections[match.section]
        if (name := match.players[match.subject or 0]) in section.players:
            return None
        if plan.entrants[name].source != name:
            return None
        position = positions_digest([match.position]) if match.position else ""
        return f"{name}/{match.deal}/{match.rotation}/{position}"

    def _find_path(self, index: int) -> Path | None:
        plan, section = self._prepared.plan, self._prepared.plan.sections[index]
        if section.found_as not in built_in_games():
            return None
        opponent = section.against
        is_baseline = opponent in baselines(section.game) and opponent is not None
        if opponent and not (is_baseline and plan.entrants[opponent].source == opponent):
            return None
        played = section.positions or [plan.grade, [metric.name for metric in section.metrics]]
        conditions = plan.seed, opponent, played
        path = cache_path(self._prepared.scorings[index], conditions, also=("arena", "wrappers"))
        return path and path.with_suffix(".yardsticks")

    def _read_rows(self, index: int) -> dict[str, dict[str, Any]]:
        rows, path = {}, self._path(index)
        assert path is not None
        with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
            for line in file:
                with suppress(ValueError):
                    key, check, row = line.rstrip("\n").split(" ", 2)
                    if check == digest(row):
                        rows[key] = from_json(row)
        return rows
