"""Games and their baselines by name, imported only when asked for.

A built-in game is `llm_envs/games/NAME/game.py` with a class `GAME`. Its baselines
are `llm_envs.baselines.NAME` with `POLICIES` and `SCORING`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring


@dataclass(frozen=True)
class Entry:
    game: type[Game]
    policies: Mapping[str, type[Policy]]
    scoring: type[Scoring]


OUTSIDE_GAMES: dict[str, Entry] = {}


def package_folder(name: str) -> Path:
    """Where a subpackage lies, without importing it."""
    spec = find_spec(f"llm_envs.{name}")
    assert spec is not None
    return Path(str(spec.origin)).parent


@cache
def built_in_games() -> list[str]:
    return sorted(path.parent.name for path in package_folder("games").glob("*/game.py"))


def game_names() -> list[str]:
    return [*built_in_games(), *OUTSIDE_GAMES]


def game_class(name: str) -> type[Game]:
    if name not in game_names():
        raise UsageError(unknown("game", name, game_names()))
    if name in OUTSIDE_GAMES:
        return OUTSIDE_GAMES[name].game
    found: type[Game] = resolve_name(f"llm_envs.games.{name}.game:GAME")
    return found


def load_game(name: str, options: Mapping[str, Any]) -> Game:
    game = game_class(name)
    return game(game.options_type.read(options, f"{name} option"))


def baselines(name: str) -> dict[str, type[Policy]]:
    """The game's reference policies, weakest first."""
    return {"random": resolve_name("llm_envs.baselines.uniform:Random"), **_entry(name).policies}


def trained_policy(path: str, game: Game) -> Policy | None:
    """The player that `llm-envs train` saved there, or None if `path` is some other name."""
    ppo = import_module("llm_envs.baselines.ppo")
    return ppo.load_checkpoint(path, game) if ppo.is_checkpoint(path) else None


def scoring_class(name: str) -> type[Scoring]:
    return _entry(name).scoring


def _entry(name: str) -> Entry:
    game = game_class(name)
    if name in OUTSIDE_GAMES:
        return OUTSIDE_GAMES[name]
    module = import_module(f"llm_envs.baselines.{name}")
    return Entry(game, module.POLICIES, module.SCORING)
