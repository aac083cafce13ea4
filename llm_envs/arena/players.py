"""Who is playing: from what the user wrote to a policy."""

import copy
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, TypeAlias

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.llm import Model, ModelConfig
from llm_envs.llm.config import PROVIDERS
from llm_envs.wrappers.llm_policy import LLMPolicy, ModelLike, as_model

PlayerLike: TypeAlias = ModelLike | type[Policy] | Policy | Mapping[str, Any]
Players: TypeAlias = Iterable[PlayerLike] | Mapping[str, PlayerLike]

_NAMED = re.compile(r"([^:={]+)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Player:
    name: str
    source: str | dict[str, Any] | None
    """What finds the player again, or None for an object from the caller's program."""
    brain: Model | Callable[[], Policy]

    @property
    def is_model(self) -> bool:
        return isinstance(self.brain, Model)


def read_players(players: Players, game: Game) -> list[Player]:
    if isinstance(players, Mapping):
        found = [read_player(player, game, name) for name, player in players.items()]
    else:
        listed = [players] if isinstance(players, str) else players
        found = [read_player(player, game) for player in listed]
    if not found:
        raise UsageError("Name at least one player.")
    names = [player.name for player in found]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two players are called {twice!r}. Rename one, as in other={twice}.")
    return found


def read_player(player: PlayerLike, game: Game, name: str | None = None) -> Player:
    if isinstance(player, str):
        player = player.strip()
        if name is None and (named := _NAMED.fullmatch(player)):
            name, player = named[1].strip(), named[2].strip()
        if player.startswith("{"):
            player = _json_settings(player)
    if isinstance(player, Mapping):
        player = ModelConfig.read(player, "model setting")

    source: str | dict[str, Any] | None = None
    if isinstance(player, ModelConfig):
        source = player.model_dump(exclude_unset=True)
        name = name or f"{player.provider}:{player.model}"
    elif isinstance(player, str):
        source, name, player = player, name or player, _find(player, game)
    name = name or str(getattr(player, "__name__", type(player).__name__))
    if not name.isprintable():
        raise UsageError(f"A player's name must be printable text on one line, not {name!r}.")
    return Player(name, source, _brain(player, game, name))


def _json_settings(text: str) -> Mapping[str, Any]:
    try:
        settings: Mapping[str, Any] = json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(
            f"A player's settings are not valid JSON: {error}. Put the whole player in single"
            " quotes, so that the shell keeps the double ones."
        ) from None
    return settings


def _find(text: str, game: Game) -> Any:
    prefix, colon, _ = text.partition(":")
    if not colon:
        known = baselines(game.name)
        if text not in known:
            others = " A player may also be PROVIDER:MODEL or module:attribute."
            raise UsageError(unknown(f"{game.name} baseline", text, known) + others)
        return known[text]
    if prefix in PROVIDERS:
        return ModelConfig.named(text)
    try:
        return resolve_name(text)
    except (ImportError, AttributeError, ValueError) as error:
        as_provider = unknown("provider", prefix, PROVIDERS)
        raise UsageError(f"{as_provider} Nor can {text!r} be imported: {error}.") from None


def _brain(player: Any, game: Game, name: str) -> Model | Callable[[], Policy]:
    if isinstance(player, type) and issubclass(player, Policy):
        return lambda: player(game)
    if isinstance(player, LLMPolicy):
        return player.model
    if isinstance(player, Policy):
        if (player.game.name, player.game.options) != (game.name, game.options):
            raise UsageError(f"The policy {name} was made for other options than {game.options}.")
        # Each seat needs a random stream and a memory of its own.
        return lambda: copy.deepcopy(player)
    if isinstance(player, ModelConfig | Model) or (
        callable(player) and not isinstance(player, type)
    ):
        return as_model(player)
    raise UsageError(f"{name} is neither an llm_envs.Policy nor a function from messages to text.")
