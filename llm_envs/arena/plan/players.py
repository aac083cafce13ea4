"""Who is playing: from what the user wrote to a policy."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

from llm_envs.arena.plan.plan import MAX_PLAYERS
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.llm import Model, ModelConfig
from llm_envs.llm.prices import read_prices
from llm_envs.wrappers import lookup
from llm_envs.wrappers.llm_policy import LLMPolicy, ModelLike, as_model
from llm_envs.wrappers.personalities import PERSONALITIES
from llm_envs.wrappers.template import Template

_NAMED = re.compile(r"([^:={]+)=(.*)", re.DOTALL)
_LONGEST_NAME = 200


class ModelDefaults(TypedDict, total=False):
    """For every model of a run that has no setting of its own. Prices are a file's path."""

    personality: str | None
    template: str | Path | None
    prices: str | Path | None
    requests_per_minute: float | None
    tokens_per_minute: float | None


@dataclass(frozen=True)
class Player:
    """Has either `model` or `make`."""

    name: str
    source: str | dict[str, Any] | None
    """What finds the player again, or None for an object from the caller's program."""
    make: Callable[[Game], Policy] | None = None
    model: ModelConfig | Model | None = None
    personality: str | None = None
    template: str | None = None
    origin: object = None
    """The caller's object, where there is no source."""

    prototype: LLMPolicy | None = None
    """The caller's own, which may be a subclass."""

    @property
    def config(self) -> ModelConfig | None:
        return self.model if isinstance(self.model, ModelConfig) else None

    def is_same(self, other: "Player") -> bool:
        if self.source is None:
            return self.origin is other.origin and other.source is None
        return self.source == other.source

    def policy(self, game: Game, model: Model | None = None) -> Policy:
        """A model player speaks through `model`."""
        if self.make:
            return self.make(game)
        assert model is not None
        if self.prototype:
            policy = lookup.copy_for(self.prototype, game)
            vars(policy)["model"] = model
            return policy
        return LLMPolicy(model, game, personality=self.personality, template=self.template)


PlayerLike: TypeAlias = ModelLike | type[Policy] | Policy | Mapping[str, Any] | Player
Players: TypeAlias = Iterable[PlayerLike] | Mapping[str, PlayerLike]


def read_players(players: Players, defaults: ModelDefaults) -> list[Player]:
    if isinstance(players, Mapping):
        found = [read_player(player, defaults, name) for name, player in players.items()]
    else:
        listed = [players] if isinstance(players, str) else players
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
    if isinstance(player, str):
        source = player.strip()
        if name is None and (named := _NAMED.fullmatch(source)):
            name, source = named[1].strip(), named[2].strip()
        if source.startswith("{"):
            player, source = _json_settings(source), None
        else:
            player = _find(source)
    if isinstance(player, Mapping):
        settings = dict(player)
        own_name = settings.pop("name", None)
        name, player = name or own_name, ModelConfig.read(settings, "model setting")
    if isinstance(player, ModelConfig):
        config = _with_defaults(player, defaults)
        character = f"@{config.personality}" if config.personality in PERSONALITIES else ""
        found = Player(
            name or config.name + character,
            config.model_dump(exclude_unset=True),
            model=config,
            personality=config.personality,
            template=config.template,
        )
    else:
        name = name or source or str(getattr(player, "__name__", type(player).__name__))
        found = _from_object(
            Player(name, source, origin=None if source else player), player, defaults
        )
    if not (isinstance(found.name, str) and found.name.isprintable() and found.name.strip()):
        raise UsageError(f"A player's name must be printable text on one line, not {name!r}.")
    if len(found.name) > _LONGEST_NAME:
        raise UsageError(f"A player's name may have {_LONGEST_NAME} characters. Use NAME=PLAYER.")
    return found


def _json_settings(text: str) -> Mapping[str, Any]:
    try:
        settings: Mapping[str, Any] = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(
            f"A player's settings are not valid JSON: {error}. Put the whole player in single"
            " quotes, so that the shell keeps the double ones."
        ) from None
    return settings


def _find(text: str) -> Any:
    if lookup.names_model(text):
        # Some models have an @ in their names, but always with a digit or a slash after it.
        if with_character := re.fullmatch(r"(.+[^:])@([a-z_]+)", text):
            model, personality = with_character.groups()
            if personality not in PERSONALITIES:
                raise UsageError(unknown("personality", personality, PERSONALITIES))
            return ModelConfig.named(model, personality=personality)
        return ModelConfig.named(text)
    if ":" not in text or os.path.lexists(text):
        return _Maker(partial(lookup.baseline_or_checkpoint, text))
    return lookup.imported(text)


def _with_defaults(config: ModelConfig, defaults: ModelDefaults) -> ModelConfig:
    settings: dict[str, Any] = {name: value for name, value in defaults.items() if value}
    if path := settings.pop("prices", None):
        prices = read_prices(Path(path).expanduser())
        if price := prices.get(config.name, prices.get(config.model)):
            settings["price"] = price
    settings |= config.model_dump(exclude_unset=True, exclude_none=True)
    if "template" in settings:
        # The run keeps the text, and so does not depend on the file.
        settings["template"] = Template(settings["template"]).text
    return ModelConfig.read(settings, "model setting")


@dataclass(frozen=True)
class _Maker:
    make: Callable[[Game], Policy]


def _accountable(model: Model, defaults: ModelDefaults) -> ModelConfig | Model:
    """A connected model as its settings, which the budget, the prices and the limits need."""
    config = getattr(model, "config", None)
    return _with_defaults(config, defaults) if isinstance(config, ModelConfig) else model


def _from_object(player: Player, found: Any, defaults: ModelDefaults) -> Player:
    if isinstance(found, _Maker):
        return replace(player, make=found.make)
    if isinstance(found, type) and issubclass(found, Policy):
        return replace(player, make=found)
    if isinstance(found, LLMPolicy):
        model, text = _accountable(found.model, defaults), found.template.text
        return replace(
            player, model=model, personality=found.personality, template=text, prototype=found
        )
    if isinstance(found, Policy):
        return replace(player, make=partial(lookup.copy_for, found))
    if isinstance(found, Model) or (callable(found) and not isinstance(found, type)):
        return replace(
            player,
            model=_accountable(as_model(found), defaults),
            personality=defaults.get("personality"),
            template=Template(defaults.get("template")).text,
        )
    raise UsageError(
        f"{player.name} is neither an llm_envs.Policy nor a function from messages to text."
    )
