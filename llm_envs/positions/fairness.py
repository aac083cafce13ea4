"""Whether a decision makes a fair question, and if so what its moves are worth.

A cheap sample screens it, and more are added if they are needed to choose the best moves. Those
must stay ahead under every other opinion, and stand clear on a fresh sample that gives the values.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from llm_envs.core.grading import CLEAR, Grader, seed_of
from llm_envs.core.moves import Move
from llm_envs.core.seeds import derive
from llm_envs.core.types import Array, Observation
from llm_envs.positions.position import valuing_samples

# As shares of the effort that values a position.
_SCREENING_EFFORT = 0.25
_CHOOSING_EFFORT = 0.75
_OPINION_EFFORT = 0.5
_ROUNDING = 1e-9


class Verdict(NamedTuple):
    """A fair question's values, in the order of its moves, and the place of the best."""

    values: Array
    best: int


def assess(
    grader: Grader, observation: Observation, moves: list[Move], is_wanted: Callable[[Array], bool]
) -> Verdict | None:
    """None unless the question is fair. `is_wanted` may turn it down early, by its values."""

    def sample(purpose: str, effort: float, opinion: int = 0) -> Array | None:
        seed = derive(seed_of(observation), purpose)
        return grader.sample_values(
            observation, moves, seed, effort * grader.position_effort, opinion
        )

    least = grader.least_lead * grader.worst
    choosing = sample("screen", _SCREENING_EFFORT)
    if choosing is None or (top := _leaders(choosing)).all() or not is_wanted(choosing.mean(0)):
        return None
    other_opinions = []
    for opinion in range(1, grader.opinions):
        samples = sample("opinion", _OPINION_EFFORT, opinion)
        if samples is None or not top[samples.mean(axis=0).argmax()] or _leaders(samples).all():
            return None
        other_opinions.append(samples)
    if top.sum() > 1:
        if (more := sample("choose", _CHOOSING_EFFORT)) is None:
            return None
        choosing = np.concatenate([choosing, more])
        top = _leaders(choosing)
    if top.all() or not _stand_clear(choosing, top, least):
        return None
    if not all(_stay_ahead(samples, top) for samples in other_opinions):
        return None

    valuing = valuing_samples(grader, observation, moves)
    if valuing is None or not _stand_clear(valuing, top, least) or (_leaders(valuing) != top).any():
        return None
    values = valuing.mean(axis=0)
    values[top] = values[top].mean()  # What differences they show are noise.
    preference = sum(samples.mean(axis=0) for samples in (valuing, *other_opinions))
    best = int(np.where(top, preference, -np.inf).argmax())
    return Verdict(values, best) if is_wanted(values) else None


def _stay_ahead(samples: Array, top: Array) -> bool:
    """Whether each top move is ahead of the rest, and the best of them clearly so."""
    means = samples.mean(axis=0)
    return bool(means[top].min() > means[~top].max() and not _leaders(samples)[~top].any())


def _leaders(samples: Array) -> Array:
    """Which moves cannot be told from the best."""
    return ~_is_led(samples, int(samples.mean(axis=0).argmax()))


def _stand_clear(samples: Array, top: Array, least: float) -> bool:
    """Whether the weakest of the top moves leads the rest clearly, and by more than it trails."""
    means = samples.mean(axis=0)
    weakest = int(np.where(top, means, np.inf).argmin())
    lead = means[weakest] - means[~top].max()
    is_wide = lead > max(least, means[top].max() - means[weakest])
    return bool(is_wide and _is_led(samples, weakest)[~top].all())


def _is_led(samples: Array, leader: int) -> Array:
    """Which moves are clearly worse than the one in the column `leader`."""
    leads = samples[:, [leader]] - samples
    errors = leads.std(axis=0, ddof=1) / np.sqrt(len(leads))
    # With few rows the errors are rough, and Student's t asks for more of them.
    clear = scipy.special.stdtrit(len(leads) - 1, scipy.special.ndtr(CLEAR))
    is_led: Array = leads.mean(axis=0) > clear * errors + _ROUNDING
    return is_led
