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
    def __init__(self, deals: int) -> None:
        self.games = 0
        self.usage: Counter[str] = Counter()
        self._totals: defaultdict[str, Array] = defaultdict(lambda: np.zeros(deals))
        self._counts: defaultdict[str, Array] = defaultdict(lambda: np.zeros(deals))

    def add(self, deal: int, measures: Mapping[str, Measure], decisions: list[Decision]) -> None:
        self.games += 1
        for name, value in measures.items():
            self._add(name, deal, *(value if isinstance(value, tuple) else (value, 1)))
        if decisions:
            self.usage.update(usage(decisions))
            faults = [decision.fault for decision in decisions]
            for fault, metric in FAULT_RATES.items():
                self._add(metric.name, deal, faults.count(fault), len(faults))
            self._add(FALLBACK_RATE.name, deal, len(faults) - faults.count(None), len(faults))

    def by_deal(self, metric: Metric) -> Array:
        means: Array = self._totals[metric.name] / self._counts[metric.name]
        return means

    def estimates(self, metrics: Iterable[Metric]) -> dict[str, Estimate]:
        """Those that were measured at all."""
        return {
            name: found
            for metric in metrics
            if (name := metric.name) in self._counts
            and (found := estimate(self._totals[name], self._counts[name], metric.low, metric.high))
        }

    def _add(self, name: str, deal: int, total: float, count: float) -> None:
        self._totals[name][deal] += total
        self._counts[name][deal] += count
