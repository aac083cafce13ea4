"""Who sits where in a single-seat env: the learner, and a pool of opponents for the rest."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from os import PathLike, fspath
from pkgutil import resolve_name
from typing import Any, TypeAlias

from llm_envs.core import registry
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy

Opponent: TypeAlias = str | PathLike[str] | type[Policy] | Policy
Opponents: TypeAlias = Opponent | Sequence[Opponent] | None
MakePolicy: TypeAlias = Callable[[], Policy]


def read_pool(opponents: Opponents, game: Game) -> list[MakePolicy]:
    """By default the opponent of `eval`. A game with one seat needs none, but takes the argument,
    so that one script can run every game."""
    if opponents is None:
        opponents = registry.scoring_class(game.name)(game).opponent
    if not (listed := as_list(opponents)):
        raise UsageError("opponents: name at least one.")
    pool = [_maker(opponent, game) for opponent in listed]
    return pool if game.seats > 1 else []


def as_list(opponents: Opponents) -> list[Any]:
    return list(opponents) if isinstance(opponents, list | tuple) else [opponents]


def checked_seat(seat: int | None, game: Game) -> int | None:
    if seat is not None and not (isinstance(seat, Integral) and 0 <= seat < game.seats):
        raise UsageError(f"seat is from 0 to {game.seats - 1}, or None to rotate, not {seat!r}.")
    return seat


def checked_penalty(name: str, size: Any) -> float:
    if not isinstance(size, Real) or not 0 <= float(size) < math.inf:
        raise UsageError(f"{name} is subtracted from the reward, so it is 0 or more, not {size!r}.")
    return float(size)


def _maker(opponent: Any, game: Game) -> MakePolicy:
    if isinstance(opponent, str | PathLike):
        opponent = _find(fspath(opponent).strip(), game)
    if isinstance(opponent, type) and issubclass(opponent, Policy):
        opponent(game)  # It may refuse these options, which should not wait for the first game.
        return partial(opponent, game)
    if not isinstance(opponent, Policy):
        raise UsageError(f"An opponent is a player's name or an llm_envs.Policy, not {opponent!r}.")
    if (opponent.game.name, opponent.game.options) != (game.name, game.options):
        name = type(opponent).__name__
        raise UsageError(f"The opponent {name} was made for other options than {game.options}.")
    # Each seat needs a random stream and a memory of its own, but a model's connection is shared.
    model = getattr(opponent, "model", None) if opponent.reads == "text" else None
    return partial(_copy_sharing, opponent, model)


def _copy_sharing(policy: Policy, shared: object) -> Policy:
    return copy.deepcopy(policy, {id(shared): shared})


def _find(name: str, game: Game) -> Any:
    known = registry.baselines(game.name)
    if name in known:
        return known[name]
    if trained := registry.trained_policy(name, game):
        return trained
    if ":" not in name:
        others = " An opponent may also be a checkpoint, PROVIDER:MODEL or module:attribute."
        raise UsageError(unknown(f"{game.name} baseline", name, known) + others)

    from llm_envs.llm.providers import PROVIDERS
    from llm_envs.wrappers.llm_policy import LLMPolicy

    if name.partition(":")[0] in PROVIDERS:
        return LLMPolicy(name, game)
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"The opponent {name!r} cannot be imported: {error}.") from None
