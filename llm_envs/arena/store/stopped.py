"""A single game that was stopped. It has no row and counts in no result, but its moves are kept."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic_core import from_json

from llm_envs.arena.store.database import as_dicts
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.store.schema import GAMES
from llm_envs.core.errors import UsageError

MOVES = "moves"
"""The log of a single game until it has a row: a line for the deal, then one for each move."""

_CALLS = "FROM stored_calls WHERE NOT discarded ORDER BY attempt"


@dataclass(frozen=True)
class StoppedGame(StoredGame):
    """The moves that a single game had come to. It has no rewards."""

    reason: str

    @staticmethod
    def is_in(folder: RunFolder) -> bool:
        """Never while the game is going, since its moves and seed are secrets until then."""
        return folder.log(MOVES).exists() and folder.state.status == "stopped"

    @classmethod
    def read(cls, folder: RunFolder) -> Self:
        row = _row(folder.log(MOVES))
        calls = Store(folder.path).read(lambda db: as_dicts(db.execute(_CALLS)), views=False)
        return cls(folder.plan_to_replay(), row, calls, folder.state.reason)


def load_game(game_id: str, out: str | Path) -> StoredGame:
    """A game by its ID, whether it finished or was stopped."""
    run, _, number = game_id.rpartition(".")
    if run and number == "0":
        folder = RunFolder.find(Path(out).expanduser(), run)
        if StoppedGame.is_in(folder):
            return StoppedGame.read(folder)
    return StoredGame.load(game_id, out)


def _row(log: Path) -> dict[str, Any]:
    """The log as a row of `games`, up to any line that is damaged or that a kill cut short."""
    row: dict[str, Any] = dict.fromkeys(GAMES) | {"number": 0, "section": 0, "counted": True}
    row |= {name: [] for name in ("actions", "details", "steps", "measures", "rewards")}
    with log.open("rb") as file, suppress(ValueError, LookupError, TypeError):
        deal = from_json(file.readline())
        row |= {"players": deal["players"], "seed": deal["seed"]}
        for number, move in enumerate(map(from_json, file)):
            step, (action,) = {"regret": None, "fault": None} | move["step"], move["actions"]
            row["details"] += [each | {"move": number} for each in move.get("details", ())]
            row["steps"].append(step)
            row["actions"].append(action)
    if row["seed"] is None:
        raise UsageError(f"{log} is damaged: its first line does not hold the deal.")
    return row
