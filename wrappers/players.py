"""From what the user gave as a player to what plays, for the arena and the single-seat envs."""

import copy
import json
import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeAlias, TypeVar

from llm_envs.core import registry
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.llm import Model, ModelConfig
from llm_envs.llm.providers import PROVIDERS
from llm_envs.wrappers.llm_policy import LLMPolicy, ModelLike, as_model
from llm_envs.wrappers.personalities import PERSONALITIES

AnyPolicy = TypeVar("AnyPolicy", bound=Policy)
PolicyFactory: TypeAlias = Callable[[Game], Policy]
PlayerSpec: TypeAlias = ModelLike | os.PathLike[str] | Mapping[str, Any] | type[Policy] | Policy

# Some models have an @ in their names, but always with a digit or a slash after it.
_WITH_PERSONALITY = re.compile(r"(.+[^:])@([a-z_]+)")


def resolve(player: object) -> ModelConfig | Model | LLMPolicy | PolicyFactory:
    """The model that a `PlayerSpec` stands for or, for any other player, what makes its policy.

    Text names a baseline, a checkpoint, PROVIDER:MODEL or module:attribute, or is a model's
    settings as JSON.
    """
    if isinstance(player, str | os.PathLike):
        text = os.fspath(player).strip()
        if text.startswith("{"):
            player = json_settings(text)
        elif _names_model(text):
            return _model_config(text)
        elif ":" not in text or os.path.lexists(text):
            return partial(_baseline_or_checkpoint, text)
        else:
            player = _imported(text)
    if isinstance(player, Mapping):
        return ModelConfig.read(player, "model setting")
    if isinstance(player, ModelConfig | Model | LLMPolicy):
        return player
    if isinstance(player, Policy):
        return partial(copy_for, player)
    if isinstance(player, type):
        if issubclass(player, Policy):
            return player
    elif callable(player):
        return as_model(player)
    raise UsageError(
        "A player is a name, an llm_envs.Policy or a function from messages to text,"
        f" not {player!r}."
    )


def copy_for(policy: AnyPolicy, game: Game, model: Model | None = None) -> AnyPolicy:
    """A copy of `policy` for one seat, with a random stream and a memory of its own.

    The copy shares the policy's connection to its model, or uses `model` in its place.
    """
    if (policy.game.name, policy.game.options) != (game.name, game.options):
        raise UsageError(f"{type(policy).__name__} was made for other options than {game.options}.")
    own_model = getattr(policy, "model", None) if policy.reads == "text" else None
    return copy.deepcopy(policy, {id(own_model): model or own_model})


def json_settings(text: str) -> Mapping[str, Any]:
    try:
        settings: Mapping[str, Any] = json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UsageError(
            f"A player's settings are not valid JSON: {error}. Put the whole player in single"
            " quotes, so that the shell keeps the double ones."
        ) from None
    return settings


def _names_model(text: str) -> bool:
    provider, colon, _ = text.partition(":")
    return bool(colon) and provider in PROVIDERS


def _model_config(text: str) -> ModelConfig:
    """The settings for PROVIDER:MODEL or PROVIDER:MODEL@PERSONALITY."""
    if not (match := _WITH_PERSONALITY.fullmatch(text)):
        return ModelConfig.named(text)
    model, personality = match.groups()
    if personality not in PERSONALITIES:
        raise UsageError(unknown("personality", personality, PERSONALITIES))
    return ModelConfig.named(model, personality=personality)


def _baseline_or_checkpoint(name: str, game: Game) -> Policy:
    known = registry.baselines(game.name)
    if name in known:
        return known[name](game)
    if trained := registry.trained_policy(name, game):
        return trained
    others = " A player may also be PROVIDER:MODEL, a checkpoint or module:attribute."
    raise UsageError(unknown(f"{game.name} baseline", name, known) + others)


def _imported(text: str) -> Any:
    """The object at module:attribute. The error allows that a provider's name was mistyped."""
    try:
        return resolve_name(text)
    except (ImportError, AttributeError, ValueError) as error:
        as_provider = unknown("provider", text.partition(":")[0], PROVIDERS)
        raise UsageError(f"{as_provider} Nor can {text!r} be imported: {error}.") from None
