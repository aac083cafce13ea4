"""The arguments that the single-seat envs share: the learner's seat, its opponents, penalties."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, TypeAlias

from llm_envs.core import registry
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.llm import Model, ModelConfig
from llm_envs.wrappers.llm_policy import LLMPolicy
from llm_envs.wrappers.players import PlayerSpec, copy_for, resolve

Opponent: TypeAlias = PlayerSpec
Opponents: TypeAlias = Opponent | Sequence[Opponent] | None
MakePolicy: TypeAlias = Callable[[], Policy]


def read_pool(opponents: Opponents, game: Game) -> list[MakePolicy]:
    """For each opponent, what makes its policy. The default is the scoring's `opponent`.

    A game with one seat has an empty pool, but takes the argument, so that one script can run
    every game.
    """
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


def _maker(opponent: Opponent, game: Game) -> MakePolicy:
    found = resolve(opponent)
    # One policy is made now, so that options which it refuses fail before the first game.
    policy: Policy
    if isinstance(found, ModelConfig | Model):
        policy = LLMPolicy(found, game)
    elif isinstance(found, LLMPolicy):
        policy = copy_for(found, game)
    else:
        policy = found(game)
        is_baseline = isinstance(opponent, str) and opponent in registry.baselines(game.name)
        if is_baseline or isinstance(found, type):
            return partial(found, game)
    # Copies share a model's connection, and read a checkpoint's file only once.
    return partial(copy_for, policy, game)
