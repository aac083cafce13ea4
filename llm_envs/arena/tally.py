"""One player's measurements, summed by deal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import get_args

import numpy as np

from llm_envs.arena.statistics import Estimate, estimate
from llm_envs.core.scoring import Measure, Metric
from llm_envs.core.types import Array
from llm_envs.wrappers.llm_policy import Decision, Fault

# Shares of a model's decisions that ended in a fallback move: by cause, and in all.
FAULT_RATES = {
    fault: Metric(f"{fault}_rate", fault.replace("_", " "), ".1%", 0, 1)
    for fault in get_args(Fault)
}
FALLBACK_RATE = Metric("fallback_rate", "fallbacks", ".1%", 0, 1)


def usage(decisions: Iterable[Decision]) -> Counter[str]:
    used: Counter[str] = Counter()
    for attempt in (attempt for decision in decisions for attempt in decision.attempts):
        used["calls"] += 1
        used["calls_with_schema"] += attempt.completion.constrained
        used["input_tokens"] += attempt.completion.input_tokens or 0
        used["output_tokens"] += attempt.completion.output_tokens or 0
        if attempt.fault:
            used[f"{attempt.fault}_replies"] += 1
    return used


class Tally:
    def __init__(self, deals: int, seats: int) -> None:
        self.games = 0
        self.usage: Counter[str] = Counter()
        # For each metric, its totals and its counts, by deal and seat.
        self._sums: defaultdict[str, Array] = defaultdict(lambda: np.zeros((2, deals, seats)))

    def add(
        self, deal: int, seat: int, measures: Mapping[str, Measure], decisions: list[Decision]
    ) -> None:
        self.games += 1
        if decisions:
            self.usage.update(usage(decisions))
            measures = {**measures, **_fault_rates(decisions)}
        for name, value in measures.items():
            sums = self._sums[name]
            sums[0, deal, seat], sums[1, deal, seat] = (
                value if isinstance(value, tuple) else (value, 1)
            )

    def by_deal(self, metric: Metric) -> Array:
        totals, counts = self._sums[metric.name].sum(axis=2)
        means: Array = totals / counts
        return means

    def estimates(self, metrics: Iterable[Metric]) -> dict[str, Estimate]:
        """Those that were measured at all."""
        estimates = {}
        for metric in metrics:
            if (sums := self._sums.get(metric.name)) is not None:
                totals, counts = sums.reshape(2, -1) if metric.by_game else sums.sum(axis=2)
                if found := estimate(totals, counts, metric.low, metric.high):
                    estimates[metric.name] = found
        return estimates


def _fault_rates(decisions: list[Decision]) -> dict[str, Measure]:
    faults = [decision.fault for decision in decisions]
    counts = {metric.name: faults.count(fault) for fault, metric in FAULT_RATES.items()}
    counts[FALLBACK_RATE.name] = sum(counts.values())
    return {name: (count, len(faults)) for name, count in counts.items()}
