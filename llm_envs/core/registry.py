"""Games and their baselines by name, imported only when asked for.

A built-in game is `llm_envs/games/NAME/game.py` with a class `GAME`. Its baselines
are `llm_envs.baselines.NAME` with `POLICIES` and `SCORING`. An outside game is found once it is
registered, or as `module:Class`, or through an installed package's entry point.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import gymnasium
import pettingzoo

from llm_envs.core.batch import Batch
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring


@dataclass(frozen=True)
class Entry:
    game: type[Game]
    policies: Mapping[str, type[Policy]]
    scoring: type[Scoring]


ENTRY_POINTS = "llm_envs.games"
OUTSIDE_GAMES: dict[str, Entry] = {}
_BLIND = {"random": "Random", "first_legal": "First", "last_legal": "Last"}
"""The baselines that ignore the position in any game, with their classes."""


def package_folder(name: str) -> Path:
    """Where a subpackage lies, without importing it."""
    spec = find_spec(f"llm_envs.{name}")
    assert spec is not None
    return Path(str(spec.origin)).parent


@cache
def built_in_games() -> list[str]:
    return sorted(path.parent.name for path in package_folder("games").glob("*/game.py"))


@cache
def _installed_games() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


def game_names() -> list[str]:
    return list(dict.fromkeys([*built_in_games(), *OUTSIDE_GAMES, *_installed_games()]))


def game_class(name: str) -> type[Game]:
    if name in built_in_games():
        found: type[Game] = resolve_name(f"llm_envs.games.{name}.game:GAME")
        return found
    if name in OUTSIDE_GAMES:
        return OUTSIDE_GAMES[name].game
    if ":" not in str(name) and name not in _installed_games():
        own = " A game of your own is named as module:Class."
        raise UsageError(unknown("game", name, game_names()) + own)
    return _import_game(_installed_games().get(name, name))


def _import_game(where: str) -> type[Game]:
    try:
        game = resolve_name(where)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"The game {where!r} cannot be imported: {error}.") from error
    # Its module may have registered it, with baselines.
    known = OUTSIDE_GAMES.get(getattr(game, "name", ""))
    if known is None or known.game is not game:
        register(game)
    return OUTSIDE_GAMES[game.name].game


def load_game(name: str, options: Mapping[str, Any]) -> Game:
    game = game_class(name)
    return game(game.options_type.read(options, f"{game.name} option"))


def make(
    game: str, /, *, text: bool = True, render_mode: str | None = None, **options: Any
) -> GameEnv:
    """A PettingZoo AEC env. `text=False` leaves the text out of its observations."""
    return GameEnv(load_game(game, options), text, render_mode)


def make_batch(
    game: str,
    count: int,
    /,
    seed: int | None = None,
    *,
    reuse: bool = False,
    threads: int = 1,
    **options: Any,
) -> Batch:
    """`count` games that step together, with numeric observations."""
    return Batch(load_game(game, options), count, seed, reuse, threads=threads)


def baselines(name: str) -> dict[str, type[Policy]]:
    """The game's reference policies, weakest first."""
    entry, uniform = _entry(name), import_module("llm_envs.baselines.uniform")
    blind = {
        key: getattr(uniform, kind) for key, kind in _BLIND.items() if key in entry.scoring.blind
    }
    return {"random": uniform.Random, **blind, **entry.policies}


def trained_policy(path: str, game: Game) -> Policy | None:
    """The player that `llm-envs train` saved there, or None if `path` is some other name."""
    ppo = import_module("llm_envs.baselines.ppo")
    return ppo.load_checkpoint(path, game) if ppo.is_checkpoint(path) else None


def scoring_class(name: str) -> type[Scoring]:
    return _entry(name).scoring


def _entry(name: str) -> Entry:
    game = game_class(name)
    if game.name in OUTSIDE_GAMES:
        return OUTSIDE_GAMES[game.name]
    module = import_module(f"llm_envs.baselines.{name}")
    return Entry(game, module.POLICIES, module.SCORING)


def register(
    game: type[Game],
    policies: Mapping[str, type[Policy]] | None = None,
    scoring: type[Scoring] = Scoring,
) -> None:
    """Make a game from outside the package available by its name.

    List `policies` weakest first: without a `scoring`, the last is the top of the 0-1 score. Its
    zero is the best of `random`, `first_legal` and `last_legal`, unless `scoring` sets `blind`.
    """
    if not isinstance(game, type) or not issubclass(game, Game):
        raise UsageError(f"A game is a subclass of llm_envs.Game, not {game!r}.")
    if not re.fullmatch(r"\w+", getattr(game, "name", "")):
        raise UsageError(f"{game.__name__} needs a `name` of letters, digits and underscores.")
    if game.name in built_in_games():
        raise UsageError(f"{game.name!r} is the name of a built-in game.")
    if policies and scoring is Scoring:
        scoring = type("Scoring", (Scoring,), {"strongest": list(policies)[-1]})
    if scoring.blind is Scoring.blind and scoring.strongest != Scoring.strongest:
        scoring = type(scoring.__name__, (scoring,), {"blind": tuple(_BLIND)})
    if game.name not in OUTSIDE_GAMES:
        _register_ids(game.name)
    OUTSIDE_GAMES[game.name] = Entry(game, policies or {}, scoring)


def register_built_in() -> None:
    for name in built_in_games():
        _register_ids(name)


def _register_ids(name: str) -> None:
    pettingzoo.register("aec", f"llm_envs/{name}-v0", partial(make, name))
    single = {"": "gym.env:SeatEnv", "_text": "gym.text:TextSeatEnv"}
    for suffix, env in single.items():
        gymnasium.register(
            f"llm_envs/{name}{suffix}-v0",
            f"llm_envs.wrappers.{env}",
            vector_entry_point=None if suffix else "llm_envs.wrappers.gym.vector:SeatVectorEnv",
            kwargs={"game": name},
            # Gymnasium's wrappers for these two would hide `action_masks`.
            order_enforce=False,
            disable_env_checker=True,
        )
