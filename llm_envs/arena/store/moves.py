"""A stored game's row as its deal and moves."""

import json
from collections.abc import Container, Mapping, Sequence
from typing import Any

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.moves import Move
from llm_envs.core.scoring import Scoring
from llm_envs.core.types import Observation


def deal(env: GameEnv, row: Mapping[str, Any]) -> None:
    env.reset(seed=row["seed"], options=json.loads(row["setup"] or "{}"))


def stored_moves(row: Mapping[str, Any]) -> list[int | Move]:
    moves: list[int | Move] = list(row["actions"])
    for each in row["details"] or ():
        action, amounts = row["actions"][each["move"]], tuple(each["amounts"] or ())
        moves[each["move"]] = Move(
            action, each["amount"], each["say"], tuple(each["then"]), amounts=amounts
        )
    return moves


def gradable_moves(
    env: GameEnv, moves: Sequence[int | Move], seats: Container[int], fallbacks: Container[int]
) -> list[tuple[int, Observation]]:
    """Play a dealt game, and return the number and observation of those seats' own moves.

    These are what a grader is asked about. It gives no grade for one that was forced.
    """
    found = []
    for number, move in enumerate(moves):
        agent = env.agent_selection
        if env.possible_agents.index(agent) in seats and number not in fallbacks:
            found.append((number, env.observe(agent)))
        env.step(move)
    return found


def replays(row: Mapping[str, Any], env: GameEnv, scoring: Scoring) -> bool:
    """Whether the row's seed and moves lead to a game's end, with its roles and rewards."""
    try:
        deal(env, row)
        rewards = list(env.rewards.values())
        for move in stored_moves(row):
            env.step(move)
            rewards = [sum(pair) for pair in zip(rewards, env.rewards.values(), strict=True)]
    except (UsageError, ValueError, IndexError, TypeError):
        return False
    return (
        env.over
        and list(map(list, scoring.parts(env))) == row["parts"]
        and len(rewards) == len(row["rewards"])
        and all(abs(one - other) < 1e-6 for one, other in zip(rewards, row["rewards"], strict=True))
    )
