"""The division of all of a game's decisions into those for training and those for tests."""

from collections.abc import Iterator
from itertools import count, islice
from typing import Literal, TypeAlias, get_args

import numpy as np

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.grading import Grader
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.types import Observation
from llm_envs.core.wording import FreeformWording
from llm_envs.positions.position import grader_of

Split: TypeAlias = Literal["train", "test", "all"]
SPLITS: tuple[Split, ...] = get_args(Split)
_FEWEST_SITUATIONS = 100
"""Only some of them are fair, and with fewer a half could not be balanced."""
_MOST_DECISIONS_SEEN = 3000


def split_of(grader: Grader, observation: Observation) -> Split:
    """A decision's side. It follows from what the seat sees, so no seed can bring it across."""
    return "train" if derive(grader.situation(observation), "split") % 2 else "test"


def can_split(scoring: Scoring) -> bool:
    """Whether the game has enough different decisions for two sets."""
    grader, situations = grader_of(scoring), set()
    for observation in islice(_random_decisions(scoring), _MOST_DECISIONS_SEEN):
        situations.add(grader.situation(observation))
        if len(situations) == _FEWEST_SITUATIONS:
            return True
    return False


def checked_split(split: str) -> Split:
    if split in SPLITS:
        return split
    raise UsageError(unknown("split", split, SPLITS))


def chosen_split(scoring: Scoring, split: str | None, usual: Split = "test") -> Split:
    """The one that is asked for, or else the `usual` one, or all of a game that is too small."""
    wanted = usual if split is None else checked_split(split)
    if wanted == "all" or can_split(scoring):
        return wanted
    if split is None:
        return "all"
    raise UsageError(f"{scoring.game.name} is too small for a {split} split. Use the split 'all'.")


def _random_decisions(scoring: Scoring) -> Iterator[Observation]:
    env, rng = GameEnv(scoring.game, text=False), np.random.default_rng(0)
    for deal in count():
        env.reset(deal, scoring.setup(deal % (scoring.most_deals or deal + 1)))
        while not env.over:
            yield (observation := env.observe(env.agent_selection))
            if isinstance(scoring.game.wording, FreeformWording):
                break  # One reply answers the whole puzzle.
            env.step(int(rng.choice(np.flatnonzero(observation["action_mask"]))))
