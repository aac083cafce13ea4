"""How well team against team recovers known abilities, on simulated results."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from llm_envs.arena.analysis.opposition import adjust
from llm_envs.arena.analysis.teams import side_ratings
from llm_envs.core.types import Array

HIDING = np.array([-0.8, -0.3, 0.0, 0.3, 0.8])
SEEKING = np.array([0.2, 0.9, -0.7, -0.6, 0.2])
"""In logits, each with a mean of 0."""
RATINGS = 1200 + np.concatenate([HIDING, SEEKING]) * 400 / np.log(10)
TRUST = 0.5 + 0.15 * HIDING
SCHEDULES = {
    "complete": list(permutations(range(5), 2)),
    # Two groups that share one player, so that some meet only strong seekers and some only weak.
    "incomplete": [*permutations((0, 1, 4), 2), *permutations((2, 3, 4), 2)],
}


class Recovery(NamedTuple):
    """The share of intervals that hold the truth, and the largest mean error of a player."""

    coverage: float
    bias: float


def simulate(
    pairs: Sequence[tuple[int, ...]], deals: int, rng: np.random.Generator
) -> tuple[Array, ...]:
    """Each game's players, deal, reward, and total and count of trust. Deals differ in luck."""
    hider, seeker = np.tile(pairs, (deals, 1)).T
    deal = np.arange(deals).repeat(len(pairs))
    luck = rng.normal(size=deals)[deal]
    edge = HIDING[hider] - SEEKING[seeker]
    reward = np.where(rng.random(len(deal)) < expit(0.4 + edge + 0.3 * luck), 1.0, -1.0)
    counts = rng.integers(4, 20, len(deal)).astype(float)
    trust = 0.5 + 0.15 * edge + 0.03 * luck + rng.normal(0, 0.08, len(deal))
    return hider, seeker, deal, reward, trust * counts, counts


def recover(schedule: str, deals: int, studies: int) -> tuple[Recovery, Recovery]:
    """The recovery of the ratings, and of trust."""
    rng, ratings, trust = np.random.default_rng(0), [], []
    for _ in range(studies):
        hider, seeker, deal, reward, totals, counts = simulate(SCHEDULES[schedule], deals, rng)
        hiding, seeking, _ = side_ratings(hider, seeker, deal, reward)
        adjusted = adjust(hider, seeker, deal, totals, counts).figures
        ratings.append([[*vars(each).values()] for each in (*hiding.values(), *seeking.values())])
        trust.append([[*vars(each).values()] for each in adjusted.values()])
    return _compare(np.array(ratings), RATINGS), _compare(np.array(trust), TRUST)


def _compare(found: Array, truth: Array) -> Recovery:
    mean, low, high = np.moveaxis(found, 2, 0)
    covered = (low <= truth) & (truth <= high)
    return Recovery(float(covered.mean()), float(abs(mean.mean(axis=0) - truth).max()))


if __name__ == "__main__":
    for schedule in SCHEDULES:
        for deals in (10, 60):
            ratings, trust = recover(schedule, deals, studies=300)
            print(
                f"| {schedule} | {deals} | {ratings.coverage:.1%} | {ratings.bias:.0f}"
                f" | {trust.coverage:.1%} | {trust.bias:.3f} |"
            )
