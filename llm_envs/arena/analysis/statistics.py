"""95% intervals. The independent unit is always the deal, however many games or moves it holds."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from llm_envs.core.types import Array

_TAIL = 0.025
_UNSEEN_RESULTS = 0.2
_IMAGINED_GAMES = 10
"""The fewest games that a simulated result is taken to be the mean of."""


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


def estimate(
    totals: Array,
    counts: Array,
    low: float = -math.inf,
    high: float = math.inf,
    simulated: bool = False,
) -> Estimate | None:
    """The mean of a quantity within [low, high], from its sum and count in each deal.

    Results are `simulated` if play-outs knew every player, so that each stands for many games.
    """
    totals, counts = totals[counts > 0], counts[counts > 0]
    deals = len(counts)
    if deals == 0:
        return None
    mean = float(totals.sum() / counts.sum())
    deviations = (totals - mean * counts) / counts.mean()
    mean = min(max(mean, low), high)  # With their luck removed, results can stray past a bound.
    agree = np.allclose(deviations, 0, atol=1e-12)
    if agree and not (simulated and deals > 1):
        # Deals that differ may still be this common, and as different as the bounds allow.
        unseen = 1 - _TAIL ** (1 / deals) if deals > 1 else 1.0
        ends = mean - unseen * (mean - low), mean + unseen * (high - mean)
    else:
        below, above = (0.0, 0.0) if agree else _skewed_t(deviations)
        # A rare, large result, such as an all-in, may not have come up yet.
        unseen = _UNSEEN_RESULTS * t_quantile(deals) ** 2 / counts.sum()
        if simulated:
            unseen /= _IMAGINED_GAMES
        rare = (unseen * room if math.isfinite(room) else 0 for room in (mean - low, high - mean))
        below, above = map(math.hypot, (below, above), rare)
        ends = mean - below, mean + above
    lower, upper = max(ends[0], low), min(ends[1], high)
    return Estimate(mean, _finite(lower), _finite(upper))


def relative_score(player: Array, weak: Array, strong: Array) -> Estimate | None:
    """Where a player stands between `weak` (0) and `strong` (1), from their values per deal.

    The interval is Fieller's, which allows for the luck that the three share. There is no score
    unless these deals tell the two ends apart.
    """
    gain, span, deals = player - weak, strong - weak, len(player)
    # With no spread to judge by, only a sign test can tell them apart.
    if deals < 2 or (np.allclose(span, span[0]) and 0.5**deals > _TAIL):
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


def _skewed_t(deviations: Array) -> tuple[float, float]:
    """Student's reach below and above, longer on the long tail's side by Johnson's correction."""
    deals = len(deviations)
    spread = float(deviations.std(ddof=1))
    t = t_quantile(deals)
    shift = float(np.mean(deviations**3)) / spread**3 * (2 * t**2 + 1) / (6 * math.sqrt(deals))
    error = spread / math.sqrt(deals)
    return (t - min(shift, 0)) * error, (t + max(shift, 0)) * error


def t_quantile(deals: int) -> float:
    """How many standard errors a 95% interval reaches, by Student's t."""
    return float(scipy.special.stdtrit(max(deals - 1, 1), 1 - _TAIL))


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
