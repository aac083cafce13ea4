"""The division of all of a game's decisions into those for training and those for tests."""

from typing import Literal, TypeAlias, get_args

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.grading import Grader
from llm_envs.core.seeds import derive
from llm_envs.core.types import Observation

Split: TypeAlias = Literal["train", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
_ONE_TEST_IN = 5


def split_of(grader: Grader, observation: Observation) -> Split:
    """A decision's side. It follows from what the seat sees, so no seed can bring it across."""
    return "train" if derive(grader.situation(observation), "split") % _ONE_TEST_IN else "test"


def checked_split(split: str | None) -> Split | None:
    if split is None or split in SPLITS:
        return split
    raise UsageError(unknown("split", split, SPLITS))
