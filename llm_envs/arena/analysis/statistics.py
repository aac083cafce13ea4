"""95% intervals. The independent unit is always the deal, however many games or moves it holds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

from llm_envs.core.types import Array

TAIL = 0.025
"""The chance that is left beyond each end of an interval."""
_UNSEEN_RESULTS = 0.2
_IMAGINED_GAMES = 10
"""The fewest games that a simulated result is taken to be the mean of."""
_UNSEEN_STAKES = 5
"""For a player that never bets by choice, the largest result to allow for, in its forced bets."""


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. An end is None where the data set no limit."""

    mean: float
    low: float | None
    high: float | None

    @property
    def half_width(self) -> float:
        """The length of the interval's longer side."""
        if self.low is None or self.high is None:
            return math.inf
        return max(self.mean - self.low, self.high - self.mean)


Interval: TypeAlias = Callable[[float], Estimate]
"""An estimate at any level of confidence, given the chance to leave beyond each end."""


def estimate(
    totals: Array,
    counts: Array,
    low: float = -math.inf,
    high: float = math.inf,
    simulated: bool = False,
    staked: float = 1.0,
) -> Estimate | None:
    """The mean of a quantity within [low, high], from its sum and count in each deal.

    Results are `simulated` if play-outs knew every player, so that each stands for many games.
    A player that has only ever made forced bets has `staked` less than its whole stack.
    """
    if not (counts > 0).any():
        return None
    return interval_of_mean(totals, counts, low, high, simulated, staked)(TAIL)


def interval_of_mean(
    totals: Array,
    counts: Array,
    low: float,
    high: float,
    simulated: bool = False,
    staked: float = 1.0,
) -> Interval:
    """What `estimate` gives, at any level of confidence."""
    totals, counts = totals[counts > 0], counts[counts > 0]
    deals, count = len(counts), float(counts.sum())
    mean = float(totals.sum() / count)
    deviations = (totals - mean * counts) / counts.mean()
    mean = min(max(mean, low), high)  # With their luck removed, results can stray past a bound.
    agree = bool(np.abs(deviations).max() <= 1e-12)
    spread = 0.0 if agree else float(deviations.std(ddof=1))
    skewness = 0.0 if agree else float(np.mean(deviations**3)) / spread**3
    # How far from the mean a result that has not come up yet may lie.
    share = min(_UNSEEN_STAKES * staked, 1) if deals > 1 and staked else 1
    rooms = share * (mean - low), share * (high - mean)

    def interval(tail: float) -> Estimate:
        if agree and not (simulated and deals > 1):
            # Deals that differ may still be this common.
            unseen = 1 - tail ** (1 / deals) if deals > 1 else 1.0
            below, above = (unseen * room for room in rooms)
        else:
            t = t_quantile(deals, tail)
            # A rare, large result, such as an all-in, may not have come up yet.
            unseen = _UNSEEN_RESULTS * t**2 / count / (_IMAGINED_GAMES if simulated else 1)
            rare = (unseen * room if math.isfinite(room) else 0 for room in rooms)
            below, above = map(math.hypot, _skewed_t(t, deals, spread, skewness), rare)
        return Estimate(mean, _finite(max(mean - below, low)), _finite(min(mean + above, high)))

    return interval


def largest_stake(rewards: Array, seats: int, stack: float) -> float:
    """The largest share of its stack that a player's rewards show it to have put at risk."""
    return float(max(-rewards.min(), rewards.max() / max(seats - 1, 1)) / stack)


def mean_of_independent(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of independent estimates. The lengths of their intervals add in quadrature."""
    count = len(estimates)
    mean = math.fsum(each.mean for each in estimates) / count
    below = [each.mean - each.low for each in estimates if each.low is not None]
    above = [each.high - each.mean for each in estimates if each.high is not None]
    low = mean - math.hypot(*below) / count if len(below) == count else None
    high = mean + math.hypot(*above) / count if len(above) == count else None
    return Estimate(mean, low, high)


def relative_score(player: Array, weak: Array, strong: Array) -> Estimate | None:
    """Where a player stands between `weak` (0) and `strong` (1), from their values per deal.

    The interval is Fieller's, which allows for the luck that the three share. There is no score
    unless these deals tell the two ends apart.
    """
    gain, span, deals = player - weak, strong - weak, len(player)
    # With no spread to judge by, only a sign test can tell them apart.
    if deals < 2 or (np.allclose(span, span[0]) and 0.5**deals > TAIL):
        return None
    # The scores s for which the mean of (gain - s * span) is within chance of zero.
    slack = t_quantile(deals) ** 2 * np.cov(gain, span) / deals
    square = span.mean() ** 2 - slack[1, 1]
    if square <= 1e-24:
        return None
    score = float(gain.mean() / span.mean())
    centre = (gain.mean() * span.mean() - slack[0, 1]) / square
    reach = math.sqrt(max(centre**2 - (gain.mean() ** 2 - slack[0, 0]) / square, 0))
    reach = reach if reach > 1e-6 else 0.0  # Rounding error, under a square root.
    return Estimate(score, min(float(centre - reach), score), max(float(centre + reach), score))


def with_tails(score: Estimate, own: Estimate, values: Array) -> Estimate:
    """A score's interval, widened by what `own`, that of the player's `values`, adds to Student's.

    Once the luck is out, most of the spread comes from a few blunders. Fieller's interval allows
    neither for that skew, nor for blunders that have not come up yet.
    """
    student = t_quantile(len(values)) * float(values.std(ddof=1)) / math.sqrt(len(values))

    def widened(end: float | None, own_end: float | None, side: int) -> float | None:
        if end is None or own_end is None:
            return None
        added = max((own_end - own.mean) ** 2 - student**2, 0)
        return score.mean + side * math.sqrt((end - score.mean) ** 2 + added)

    return Estimate(score.mean, widened(score.low, own.low, -1), widened(score.high, own.high, 1))


def _skewed_t(t: float, deals: int, spread: float, skewness: float) -> tuple[float, float]:
    """Student's reach below and above, longer on the long tail's side by Johnson's correction."""
    shift = skewness * (2 * t**2 + 1) / (6 * math.sqrt(deals))
    error = spread / math.sqrt(deals)
    return (t - min(shift, 0)) * error, (t + max(shift, 0)) * error


def t_quantile(deals: int, tail: float = TAIL) -> float:
    """How many standard errors an interval reaches, by Student's t."""
    return float(scipy.special.stdtrit(max(deals - 1, 1), 1 - tail))


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
