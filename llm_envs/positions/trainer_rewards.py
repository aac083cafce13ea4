"""`reward`, under the signatures by which TRL and veRL call a reward function."""

import json
from collections.abc import Sequence
from typing import Any

from llm_envs.core.errors import UsageError
from llm_envs.positions.rows import GRADING_COLUMNS, Reply, reward


def trl_reward(completions: Sequence[Reply], **columns: Any) -> list[float]:
    """For `reward_funcs` of TRL's trainers, which pass each column of the rows as a list."""
    given = [name for name in GRADING_COLUMNS if name in columns]
    return [
        reward({name: columns[name][index] for name in given}, completion)
        for index, completion in enumerate(completions)
    ]


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: object = None, **_: Any
) -> float:
    """For veRL's `custom_reward_function`. `ground_truth` is that of a row's `reward_model`."""
    try:
        row = json.loads(ground_truth)
    except (TypeError, ValueError, RecursionError):
        raise UsageError(f"This ground_truth from {data_source} is not a position's.") from None
    return reward(row, solution_str)
