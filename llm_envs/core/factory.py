"""Making envs and batches by name, and adding games."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import gymnasium
import pettingzoo

from llm_envs.core import registry
from llm_envs.core.batch import Batch
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.scoring import Scoring


def make(
    game: str, /, *, text: bool = True, render_mode: str | None = None, **options: Any
) -> GameEnv:
    """A PettingZoo AEC env. `text=False` leaves the text out of its observations."""
    return GameEnv(registry.load_game(game, options), text, render_mode)


def make_batch(
    game: str, count: int, /, seed: int | None = None, *, reuse: bool = False, **options: Any
) -> Batch:
    """`count` games that step together, with numeric observations."""
    return Batch(registry.load_game(game, options), count, seed, reuse)


def register(
    game: type[Game],
    policies: Mapping[str, type[Policy]] | None = None,
    scoring: type[Scoring] = Scoring,
) -> None:
    """Make a game from outside the package available by its name.

    List `policies` weakest first: without a `scoring`, the last is the top of the 0-1 score.
    """
    if not isinstance(game, type) or not issubclass(game, Game):
        raise UsageError(f"A game is a subclass of llm_envs.Game, not {game!r}.")
    if not re.fullmatch(r"\w+", getattr(game, "name", "")):
        raise UsageError(f"{game.__name__} needs a `name` of letters, digits and underscores.")
    if game.name in registry.built_in_games():
        raise UsageError(f"{game.name!r} is the name of a built-in game.")
    if policies and scoring is Scoring:
        scoring = type("Scoring", (Scoring,), {"strongest": list(policies)[-1]})
    if game.name not in registry.OUTSIDE_GAMES:
        _register_ids(game.name)
    registry.OUTSIDE_GAMES[game.name] = registry.Entry(game, policies or {}, scoring)


def register_built_in() -> None:
    for name in registry.built_in_games():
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
