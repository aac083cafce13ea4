"""A run's players: their names, their settings, and what finds them again for a resume."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from llm_envs.arena.plan.plan import MAX_PLAYERS
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.llm import Model, ModelConfig
from llm_envs.llm.prices import read_prices
from llm_envs.wrappers.llm_policy import LLMPolicy
from llm_envs.wrappers.personalities import PERSONALITIES
from llm_envs.wrappers.players import PlayerSpec, PolicyFactory, copy_for, json_settings, resolve
from llm_envs.wrappers.template import Template

_NAMED = re.compile(r"([^:={]+)=(.*)", re.DOTALL)
_LONGEST_NAME = 200


class ModelDefaults(TypedDict, total=False):
    """Settings for each model of a run that has none of its own. `prices` is a file's path."""

    personality: str | None
    template: str | Path | None
    prices: str | Path | None
    requests_per_minute: float | None
    tokens_per_minute: float | None
    max_tokens: int | None
    reasoning_effort: str | None


@dataclass(frozen=True)
class Player:
    """A named player in a run. It has either a `model` or a policy to `make`."""

    name: str
    source: str | dict[str, Any] | None
    """What finds the player again, or None for an object from the caller's program."""
    make: PolicyFactory | None = None
    model: ModelConfig | Model | None = None
    personality: str | None = None
    template: str | None = None
    origin: object = None
    """The caller's object, where there is no source."""
    prototype: LLMPolicy | None = None
    """The caller's own LLMPolicy, perhaps of a subclass, which each seat copies."""

    @property
    def config(self) -> ModelConfig | None:
        return self.model if isinstance(self.model, ModelConfig) else None

    def is_same(self, other: "Player") -> bool:
        if self.source is None:
            return self.origin is other.origin and other.source is None
        return (self.source, self.config) == (other.source, other.config)

    def policy(self, game: Game, model: Model | None = None) -> Policy:
        """A new policy for one seat. A model player makes its calls to `model`."""
        if self.make:
            return self.make(game)
        assert model is not None
        if self.prototype:
            return copy_for(self.prototype, game, model)
        return LLMPolicy(
            model, game, personality=self.personality, template=self.template, config=self.config
        )


PlayerLike: TypeAlias = PlayerSpec | Player
Players: TypeAlias = Iterable[PlayerLike] | Mapping[str, PlayerLike]


def read_players(players: Players, defaults: ModelDefaults) -> list[Player]:
    if isinstance(players, Mapping):
        found = [read_player(player, defaults, name) for name, player in players.items()]
    else:
        listed = [players] if isinstance(players, str | os.PathLike) else players
        found = [read_player(player, defaults) for player in listed]
    if not 1 <= len(found) <= MAX_PLAYERS:
        raise UsageError(f"Name from 1 to {MAX_PLAYERS} players, not {len(found)}.")
    names = [player.name for player in found]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two players are called {twice!r}. Rename one, as in other={twice}.")
    return found


def read_player(player: PlayerLike, defaults: ModelDefaults, name: str | None = None) -> Player:
    if isinstance(player, Player):
        return replace(player, name=name or player.name)
    source = None
    if isinstance(player, str | os.PathLike):
        source = os.fspath(player).strip()
        if isinstance(player, str) and name is None and (named := _NAMED.fullmatch(source)):
            name, source = named[1].strip(), named[2].strip()
        player = json_settings(source) if source.startswith("{") else source
    if isinstance(player, Mapping):
        player = dict(player)
        own_name = player.pop("name", None)
        name = name or own_name
    resolved = resolve(player)
    if isinstance(resolved, ModelConfig):
        found = _from_config(name, _with_defaults(resolved, defaults))
    else:
        name = name or source or str(getattr(player, "__name__", type(player).__name__))
        found = _from_object(
            Player(name, source, origin=None if source else player), resolved, defaults
        )
    if not (isinstance(found.name, str) and found.name.isprintable() and found.name.strip()):
        raise UsageError(f"A player's name must be printable text on one line, not {name!r}.")
    if len(found.name) > _LONGEST_NAME:
        raise UsageError(f"A player's name may have {_LONGEST_NAME} characters. Use NAME=PLAYER.")
    return found


def check_prices(players: Iterable[Player], defaults: ModelDefaults) -> None:
    """Refuse a price that matches no player, since its name is likely to be mistyped."""
    if path := defaults.get("prices"):
        configs = [player.config for player in players if player.config]
        names = [config.name for config in configs]
        listed = read_prices(Path(path).expanduser()).keys()
        if unused := listed - {*names, *(config.model for config in configs)}:
            models = f"The models are {', '.join(names)}." if names else "None is a named model."
            raise UsageError(f"The price for {min(unused)!r} in {path} matches no player. {models}")


def _from_config(name: str | None, config: ModelConfig) -> Player:
    suffix = f"@{config.personality}" if config.personality in PERSONALITIES else ""
    return Player(
        name or config.name + suffix,
        config.stored(),
        model=config,
        personality=config.personality,
        template=config.template,
    )


def _with_defaults(config: ModelConfig, defaults: ModelDefaults) -> ModelConfig:
    settings: dict[str, Any] = {k: v for k, v in defaults.items() if v not in (None, "")}
    if path := settings.pop("prices", None):
        prices = read_prices(Path(path).expanduser())
        if price := prices.get(config.name, prices.get(config.model)):
            settings["price"] = price
    settings |= config.model_dump(exclude_unset=True, exclude_none=True)
    if "template" in settings:
        # The run keeps the text, and so does not depend on the file.
        settings["template"] = Template(settings["template"]).text
    return ModelConfig.read(settings, "model setting")


def _settings_of(model: Model, defaults: ModelDefaults) -> ModelConfig | Model:
    """A connected model as its settings, which the budget, the prices and the limits need."""
    config = getattr(model, "config", None)
    return _with_defaults(config, defaults) if isinstance(config, ModelConfig) else model


def _from_object(
    player: Player, found: Model | LLMPolicy | PolicyFactory, defaults: ModelDefaults
) -> Player:
    if isinstance(found, LLMPolicy):
        model, text = _settings_of(found.model, defaults), found.template.text
        return replace(
            player, model=model, personality=found.personality, template=text, prototype=found
        )
    if isinstance(found, Model):
        return replace(
            player,
            model=_settings_of(found, defaults),
            personality=defaults.get("personality"),
            template=Template(defaults.get("template")).text,
        )
    return replace(player, make=found)
