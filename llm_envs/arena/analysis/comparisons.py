"""Comparing players: in one task, in the mean score, or on a board."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from llm_envs.arena.analysis.differences import Difference, Gap, corrected
from llm_envs.arena.analysis.rankings import Leaderboard, Ranking
from llm_envs.arena.analysis.results import SCORE, Evaluation, Scorecard, StoredResult
from llm_envs.arena.analysis.statistics import Estimate, interval_of_mean, mean_of_independent
from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.scoring import Metric

_NONE = Gap(lambda tail: Estimate(0.0, 0.0, 0.0), is_same=True)


@dataclass(frozen=True)
class Comparison(StoredResult):
    """The differences among some players. `comparison[first, second]` is one of them."""

    subject: str
    metric: Metric
    differences: Sequence[Difference]

    def __getitem__(self, pair: tuple[str, str]) -> Difference:
        return {(each.first, each.second): each for each in self.differences}[pair]

    def as_dict(self) -> dict[str, Any]:
        differences = [each.as_dict(self.metric) for each in self.differences]
        return {"subject": self.subject, "differences": differences, "warnings": [*self.warnings]}


def compare(result: StoredResult, players: Sequence[str] = ()) -> Comparison:
    """Compare every two of `players`, in their order, or by default of all in order of rank.

    The p-values are corrected for the number of these pairs, and so for two players not at all.
    """
    warnings = result.warnings
    if isinstance(result, Leaderboard):
        result = _only_board(result, players)
    gap: Callable[[str, str], Gap]
    if isinstance(result, Evaluation):
        subject, metric = result.section.task, result.section.metrics[0]
        ranked, others, gap = result.ranked, result.yardsticks, partial(task_gap, result)
    elif isinstance(result, Scorecard):
        if result.no_score:
            raise UsageError(f"There is no mean score to compare, as {result.no_score}.")
        subject, metric = "mean score", SCORE
        ranked, others, gap = result.ranked, (), partial(mean_score_gap, result.tasks)
    elif isinstance(result, Ranking):
        subject, metric = result.section.game, result.metric
        ranked, others, gap = [*result.players], (), partial(_board_gap, result.gaps)
    else:
        raise UsageError("Only the players of an evaluation or a tournament can be compared.")
    known = [each.name for each in (*ranked, *others)]
    names = list(dict.fromkeys(players)) or [each.name for each in ranked]
    if stranger := next((name for name in names if name not in known), None):
        raise UsageError(unknown("player", stranger, known))
    if len(names) < 2:
        raise UsageError(f"It takes two players to compare. There are: {', '.join(known)}.")
    if isinstance(result, Ranking) and not players:
        differences = corrected(result.gaps)
    else:
        differences = corrected({pair: gap(*pair) for pair in combinations(names, 2)})
    return Comparison(subject, metric, differences, warnings=warnings, origins=result.origins)


def task_gap(task: Evaluation, first: str, second: str, in_score: bool = False) -> Gap:
    """The paired difference in the task's first metric, or in its score."""
    results = task.paired(first, second)
    one, other, metric = results[first], results[second], task.section.metrics[0]
    gaps = one.by_deal[metric.name] - other.by_deal[metric.name]
    is_same, widest = not gaps.any(), metric.high - metric.low
    if is_same and one.identity and one.identity == other.identity:
        return _NONE  # One player under two names: no deal that is yet to come can part them.
    if in_score and (ends := task.section.known_ends):
        gaps, widest = gaps / (ends[1] - ends[0]), widest / abs(ends[1] - ends[0])
    elif in_score and task.zero and task.section.strongest:
        weak, strong = (
            results[end].by_deal[metric.name] for end in (task.zero, task.section.strongest)
        )
        span = float((strong - weak).mean())
        # The scale is estimated too. This is each deal's influence on the ratio.
        gaps = (gaps - gaps.mean() * ((strong - weak) / span - 1)) / span
        widest /= abs(span)
    assert one.sums
    assert other.sums
    simulated = one.sums.simulated and other.sums.simulated
    staked = max(one.sums.staked, other.sums.staked)
    interval = interval_of_mean(gaps, np.ones(len(gaps)), -widest, widest, simulated, staked)
    return Gap(interval, is_same)


def mean_score_gap(tasks: Sequence[Evaluation], first: str, second: str) -> Gap:
    gaps = [task_gap(task, first, second, in_score=True) for task in tasks]
    return Gap(
        lambda tail: mean_of_independent([each.interval(tail) for each in gaps]),
        all(each.is_same for each in gaps),
    )


def _board_gap(gaps: Mapping[tuple[str, str], Gap], first: str, second: str) -> Gap:
    if (first, second) in gaps:
        return gaps[first, second]
    if not (reverse := gaps.get((second, first))):
        raise UsageError(f"No chain of games connects {first} and {second}.")

    def interval(tail: float) -> Estimate:
        found = reverse.interval(tail)
        return Estimate(-found.mean, found.high and -found.high, found.low and -found.low)

    return Gap(interval, reverse.is_same)


def _only_board(leaderboard: Leaderboard, players: Sequence[str]) -> Ranking:
    boards = leaderboard.boards
    if not boards:
        raise UsageError("There are no ranked games to compare.")
    boards = [one for one in boards if {*players} <= {each.name for each in one.players}] or boards
    if len(boards) > 1:
        names = ", ".join(f"{b.section.game} {b.section.changed_options}".strip() for b in boards)
        raise UsageError(f"There are several boards: {names}. Name a run, or a game with --game.")
    return boards[0]
