"""From a stored evaluation to its results."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from llm_envs.arena.analysis.measurements import (
    count_games,
    deals_to_count,
    is_lower_better,
    read_sums,
)
from llm_envs.arena.analysis.results import (
    SCORE,
    Difference,
    Evaluation,
    ListenerUsage,
    PlayerResult,
    Scorecard,
)
from llm_envs.arena.analysis.scores import find_scale, mean_score, with_scores
from llm_envs.arena.analysis.statistics import Estimate, estimate
from llm_envs.arena.analysis.usage import Usage, read_usage, total
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.store import health
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.steps import FALLBACK_RATE, FAULT_RATES, MOST_FALLBACKS
from llm_envs.core.errors import UsageError
from llm_envs.core.scoring import REGRET
from llm_envs.core.types import Array

RATES = (*FAULT_RATES.values(), FALLBACK_RATE)
NEVER = Estimate(0.0, 0.0, 0.0)
"""A player that is never asked for a reply cannot give a bad one."""
_MOST_COMPARED_IN_FULL = 4


def summarise(folder: RunFolder) -> Evaluation:
    """The results of an evaluation, over the deals that every player has completed."""
    return replace(_evaluation(folder, 0), warnings=health.warnings(folder))


def _evaluation(folder: RunFolder, index: int) -> Evaluation:
    plan, section = folder.plan, folder.plan.sections[index]
    has_models = bool(section.prompts)
    used = Store(folder.path).read(read_usage, views=False) if has_models else {}
    spending = {player: usage for (_, place, player), usage in used.items() if place == index}
    finished, deals = folder.state.status == "finished", deals_to_count(folder, index)
    results, scale = _player_results(folder, index, deals, spending), None
    if results and not section.positions:  # Those have their score among their metrics.
        scale = find_scale(section, results, is_lower_better(folder, index))
        results = with_scores(results, section.metrics[0].name, scale, bool(section.simulated))
    remarks = [*_about_grading(section, results), *section.remarks]
    if not finished:
        counted = "positions" if section.positions else "complete deals"
        remarks.append(f"The run is unfinished. This is its first {deals:,} {counted}.")
    if section.against in section.prompts and section.against not in section.players:
        remarks += _about_opponent(folder, index)
    listener = None
    if section.listener:
        listener = ListenerUsage(section.listener, spending.get(section.listener) or total([]))
    return Evaluation(
        listener=listener,
        run=plan.run,
        seed=plan.seed,
        section=section,
        players=[result for name, result in results.items() if name in section.players],
        yardsticks=[result for name, result in results.items() if name not in section.players],
        differences=_differences(section, results) if results else [],
        spending=total(spending.values()),
        remarks=remarks,
        finished=finished,
        folder=folder.path,
        zero=scale.zero if scale else None,
        no_score=scale.flaw if scale else "" if results else "no complete deal counts",
    )


def scorecard(folder: RunFolder) -> Scorecard:
    plan = folder.plan
    tasks = [_evaluation(folder, index) for index in range(len(plan.sections))]
    players = []
    for name in plan.sections[0].players:
        if not (results := [task[name] for task in tasks if task.players]):
            continue
        metrics = {
            rate.name: max((each.metrics[rate.name] for each in results), key=lambda e: e.mean)
            for rate in RATES
        }
        scores = [each.metrics[SCORE.name] for each in results if SCORE.name in each.metrics]
        if scores and tasks[0].finished:  # The tasks played so far would give another measure.
            metrics[SCORE.name] = mean_score(scores)
        games = sum(each.games for each in results)
        spending = total(each.spending for each in results)
        truncated = sum(each.truncated for each in results)
        players.append(PlayerResult(name, games, metrics, spending, truncated=truncated))
    finished, warnings = tasks[0].finished, health.warnings(folder)
    return Scorecard(plan.run, plan.suite or "", tasks, players, finished, folder.path, warnings)


def _player_results(
    folder: RunFolder, index: int, deals: int, spending: Mapping[str, Usage]
) -> dict[str, PlayerResult]:
    if not (counts := count_games(folder, index, deals)):
        return {}
    section = folder.plan.sections[index]
    primary = section.metrics[0].name
    kept = {primary, section.distribution and section.distribution.metric.name}
    estimates: dict[str, dict[str, Estimate]] = {name: {} for name in section.evaluated}
    by_deal: dict[str, dict[str, Array]] = {name: {} for name in section.evaluated}
    metrics = [*section.metrics, *(RATES if section.prompts else ())]
    for by_player in read_sums(folder, index, metrics, deals):
        for name, sums in by_player.items():
            if found := sums.estimate():
                estimates[name][sums.metric.name] = found
                if sums.metric.name in kept:
                    by_deal[name][sums.metric.name] = sums.by_deal()
    results = {}
    for name, measured in estimates.items():
        if primary not in measured:
            raise UsageError(
                f"No game of {name} gave {primary!r}, the first of the game's metrics."
            )
        if section.margin and name == section.against and not by_deal[name][primary].any():
            measured[primary] = NEVER  # Against itself it breaks even, by symmetry.
        for rate in RATES:
            measured.setdefault(rate.name, NEVER)
        usage, (games, truncated) = spending.get(name) or total([]), counts[name]
        results[name] = PlayerResult(name, games, measured, usage, by_deal[name], truncated)
    return results


def _differences(section: Section, results: Mapping[str, PlayerResult]) -> list[Difference]:
    """The paired differences: of every two players or, among many, of neighbours in rank."""
    metric = section.metrics[0]
    names = sorted(section.players, key=lambda name: -results[name].metrics[metric.name].mean)
    few, span = len(names) <= _MOST_COMPARED_IN_FULL, metric.high - metric.low
    differences = []
    for first, second in combinations(names, 2) if few else pairwise(names):
        gaps = results[first].by_deal[metric.name] - results[second].by_deal[metric.name]
        simulated = {first, second} <= {*section.simulated_tables}
        if found := estimate(gaps, np.ones(len(gaps)), -span, span, simulated):
            differences.append(Difference(first, second, found))
    return differences


def _about_grading(section: Section, results: Mapping[str, PlayerResult]) -> list[str]:
    measured = {name for result in results.values() for name in result.metrics}
    first, remarks = section.metrics[0], []
    if section.simulated:
        remarks.append(f"The luck is taken out of {first.label}; {first.raw.label} is as played.")
    return remarks + [
        f"Regret is a move's mean loss against the best move ({metric.unit})."
        for metric in section.metrics
        if metric.name == REGRET.name and metric.unit and metric.name in measured
    ]


def _about_opponent(folder: RunFolder, index: int) -> list[str]:
    name = folder.plan.sections[index].against
    query = f"""
        SELECT sum(fallbacks[1]) / sum(fallbacks[2]) FROM (
            SELECT players[judged.seat + 1] AS player,
                judged."values"['{FALLBACK_RATE.name}'] AS fallbacks
            FROM (SELECT *, unnest(measures) AS judged FROM stored_games)
            WHERE section = {index} AND counted
        ) WHERE player = ?"""
    ((rate,),) = Store(folder.path).read(
        lambda db: db.execute(query, [name]).fetchall(), views=False
    )
    if (rate or 0) <= MOST_FALLBACKS:
        return []
    return [
        f"(!) {rate:.0%} of the moves of the opponent, {name}, were fallbacks, not its own play."
    ]
