"""Finding a player by what the user wrote, for the arena and the single-seat envs alike."""

import copy
from pkgutil import resolve_name
from typing import Any

from llm_envs.core import registry
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.llm.providers import PROVIDERS


def names_model(text: str) -> bool:
    provider, colon, _ = text.partition(":")
    return bool(colon) and provider in PROVIDERS


def baseline_or_checkpoint(name: str, game: Game) -> Policy:
    known = registry.baselines(game.name)
    if name in known:
        return known[name](game)
    if trained := registry.trained_policy(name, game):
        return trained
    others = " A player may also be PROVIDER:MODEL, a checkpoint or module:attribute."
    raise UsageError(unknown(f"{game.name} baseline", name, known) + others)


def imported(text: str) -> Any:
    """From module:attribute, which may as well be a mistyped provider."""
    try:
        return resolve_name(text)
    except (ImportError, AttributeError, ValueError) as error:
        as_provider = unknown("provider", text.partition(":")[0], PROVIDERS)
        raise UsageError(f"{as_provider} Nor can {text!r} be imported: {error}.") from None


def copy_for(policy: Policy, game: Game) -> Policy:
    """Each seat needs a random stream and a memory of its own. A model's connection is shared."""
    if (policy.game.name, policy.game.options) != (game.name, game.options):
        raise UsageError(f"{type(policy).__name__} was made for other options than {game.options}.")
    model = getattr(policy, "model", None) if policy.reads == "text" else None
    return copy.deepcopy(policy, {id(model): model})
