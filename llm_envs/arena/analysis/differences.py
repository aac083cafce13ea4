"""Differences between players, tested with Holm's correction for the number of pairs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from llm_envs.arena.analysis.statistics import TAIL, Estimate, Interval
from llm_envs.core.scoring import Metric

_SMALLEST_P = 1e-12
_HALVINGS = 20


class Gap(NamedTuple):
    """One player's figure less another's."""

    interval: Interval
    is_same: bool = False
    """Whether the two had the same result on every deal."""

    def p_value(self) -> float:
        """Twice the smallest tail at which the interval leaves out zero."""

        def leaves_out_zero(log_p: float) -> bool:
            found = self.interval(math.exp(log_p) / 2)
            return (found.low or 0) > 0 or (found.high or 0) < 0

        low, high = math.log(_SMALLEST_P), 0.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (low, middle) if leaves_out_zero(middle) else (middle, high)
        return math.exp(high)


@dataclass(frozen=True)
class EstimatedGap(Estimate):
    """A difference, with the interval of its pair alone, and the test of whether it is zero."""

    p_value: float
    """Corrected for all the pairs that were compared with it."""
    is_same: bool
    """Whether the two had the same result on every deal."""


class Difference(NamedTuple):
    """The figure of `first` less that of `second`, paired on the deals that both have played."""

    first: str
    second: str
    estimate: EstimatedGap

    @property
    def told_apart(self) -> bool:
        return self.estimate.p_value < 2 * TAIL

    def as_dict(self, metric: Metric) -> dict[str, Any]:
        pair = {"first": self.first, "second": self.second, "metric": metric.name}
        return pair | asdict(self.estimate) | {"told_apart": self.told_apart}


def corrected(gaps: Mapping[tuple[str, str], Gap]) -> list[Difference]:
    """Test all these pairs, with at most a 5% chance that any two equal players are told apart."""
    alone = {pair: gap.p_value() for pair, gap in gaps.items()}
    together, largest = {}, 0.0
    for place, pair in enumerate(sorted(alone, key=alone.__getitem__)):
        together[pair] = largest = max(largest, min((len(alone) - place) * alone[pair], 1.0))
    differences = []
    for pair, gap in gaps.items():
        found, p_value = gap.interval(TAIL), float(f"{together[pair]:.3g}")
        estimate = EstimatedGap(found.mean, found.low, found.high, p_value, gap.is_same)
        differences.append(Difference(*pair, estimate))
    return differences


def level_with(differences: Iterable[Difference]) -> defaultdict[str, list[str]]:
    """For each player, those from whom it cannot be told apart."""
    level = defaultdict(list)
    for each in differences:
        if not each.told_apart:
            level[each.first].append(each.second)
            level[each.second].append(each.first)
    return level
