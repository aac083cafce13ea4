"""Who sits where in a single-seat env: the learner, and a pool of opponents for the rest."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from os import PathLike, fspath
from os.path import lexists
from typing import Any, TypeAlias

from llm_envs.core import registry
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.wrappers import lookup
from llm_envs.wrappers.llm_policy import LLMPolicy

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
        name = fspath(opponent).strip()
        if lookup.names_model(name):
            opponent = LLMPolicy(name, game)
        elif ":" in name and not lexists(name):
            opponent = lookup.imported(name)
        else:
            opponent = lookup.baseline_or_checkpoint(name, game)
            if name in registry.baselines(game.name):
                opponent = type(opponent)
    if isinstance(opponent, Policy):
        make = partial(lookup.copy_for, opponent, game)
    elif isinstance(opponent, type) and issubclass(opponent, Policy):
        make = partial(opponent, game)
    else:
        raise UsageError(f"An opponent is a player's name or an llm_envs.Policy, not {opponent!r}.")
    make()  # It may refuse these options, which should not wait for the first game.
    return make
