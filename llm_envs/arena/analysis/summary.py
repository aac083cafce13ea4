"""From a stored evaluation to its results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from llm_envs.arena.analysis.comparisons import mean_score_gap, task_gap
from llm_envs.arena.analysis.differences import corrected
from llm_envs.arena.analysis.measurements import (
    Scope,
    Sums,
    count_games,
    deals_to_count,
    is_lower_better,
    read_sums,
    scope_at,
)
from llm_envs.arena.analysis.results import (
    SCORE,
    Evaluation,
    ListenerUsage,
    Origin,
    PlayerResult,
    Scorecard,
)
from llm_envs.arena.analysis.scores import scored_tiers
from llm_envs.arena.analysis.statistics import Estimate, mean_of_independent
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


class StoredSection(NamedTuple):
    """One task of a stored run."""

    folder: RunFolder
    number: int
    """Its index among the plan's sections."""

    @property
    def section(self) -> Section:
        return self.folder.plan.sections[self.number]


def summarise(folder: RunFolder) -> Evaluation:
    """The results of an evaluation, over the deals that its players have completed."""
    evaluation = _stored_task(StoredSection(folder, 0), run_spending(folder))
    return replace(evaluation, warnings=health.warnings(folder))


def scorecard(folder: RunFolder) -> Scorecard:
    """The results of several tasks. Those of a stopped run each rest on their first whole deals."""
    plan, used = folder.plan, run_spending(folder)
    tasks = [_stored_task(StoredSection(folder, at), used) for at in range(len(plan.sections))]
    card = scorecard_of(tasks, plan.suite or "")
    return replace(card, folder=folder.path, warnings=health.warnings(folder))


def scorecard_of(tasks: Sequence[Evaluation], suite: str) -> Scorecard:
    """The tasks together. There is a mean score only if every one of them has a score."""
    is_whole, players = not any(task.no_score for task in tasks), []
    played = [task for task in tasks if task.players]
    for name in tasks[0].section.players if played else ():
        if not all(_has_result(task, name) for task in played):
            continue
        results = [task[name] for task in played]
        metrics = {
            rate.name: max((each.metrics[rate.name] for each in results), key=lambda e: e.mean)
            for rate in RATES
        }
        if is_whole:
            scores = [each.metrics[SCORE.name] for each in results]
            metrics[SCORE.name] = mean_of_independent(scores)
        spending = total(each.spending for each in results)
        counted = sum(each.counted_share * each.spending.known_cost for each in results)
        players.append(
            PlayerResult(
                name,
                sum(each.games for each in results),
                metrics,
                spending,
                truncated=sum(each.truncated for each in results),
                counted_share=counted / spending.known_cost if spending.known_cost else 1.0,
            )
        )
    origins = [each for task in tasks for each in task.origins]
    card = Scorecard(tasks[0].run, suite, tasks, players, tasks[0].finished, origins=origins)
    pairs = combinations((each.name for each in card.ranked), 2) if is_whole else ()
    return replace(card, differences=corrected({two: mean_score_gap(tasks, *two) for two in pairs}))


def _has_result(task: Evaluation, name: str) -> bool:
    """A player that is behind may have no deal yet, or too few for the score that others have."""
    own = [each for each in task.players if each.name == name]
    return any(task.no_score or SCORE.name in each.metrics for each in own)


def run_spending(folder: RunFolder) -> Mapping[Any, Usage]:
    has_models = any(section.prompts for section in folder.plan.sections)
    return Store(folder.path).read(read_usage, views=False) if has_models else {}


def section_spending(used: Mapping[Any, Usage], stored: StoredSection) -> dict[str, Usage]:
    """By model, out of what `read_usage` gives."""
    key = stored.folder.plan.run, stored.number
    return {name: used[*key, name] for name in stored.section.versions if (*key, name) in used}


def _stored_task(stored: StoredSection, used: Mapping[Any, Usage]) -> Evaluation:
    origin = Origin(stored.folder.plan, stored.section, section_spending(used, stored))
    reached = deals_to_count(*stored)
    tiers = [
        player_results(stored, origin.spending, scope_at(*stored, reached, deals))
        for deals in sorted(set(reached.values()), reverse=True)
    ]
    return replace(
        evaluation_of([stored], [origin], stored.section, tiers), folder=stored.folder.path
    )


def evaluation_of(
    stored: Sequence[StoredSection],
    origins: Sequence[Origin],
    section: Section,
    tiers: Sequence[Mapping[str, PlayerResult]],
) -> Evaluation:
    """Score and compare players, from one run or from several. `tiers` are as in `Evaluation`."""
    metric, scale, lower_is_better = section.metrics[0], None, is_lower_better(*stored[0])
    tiers = [tier for tier in tiers if tier]
    if tiers and not section.positions:  # Those have their score among their metrics.
        scale, tiers = scored_tiers(section, tiers, lower_is_better)
    results = {name: each for tier in reversed(tiers) for name, each in tier.items()}
    listener = None
    if section.listener:
        heard = filter(None, (each.spending.get(section.listener) for each in origins))
        listener = ListenerUsage(section.listener, total(heard))
    task = Evaluation(
        listener=listener,
        run=" + ".join(each.plan.run for each in origins),
        seed=origins[0].plan.seed,
        section=section,
        players=[result for name, result in results.items() if name in section.players],
        yardsticks=[result for name, result in results.items() if name not in section.players],
        differences=[],
        spending=total(usage for each in origins for usage in each.spending.values()),
        remarks=[],
        finished=all(each.folder.state.status == "finished" for each in stored),
        zero=scale.zero if scale else None,
        no_score=scale.flaw if scale else "" if results else "no complete deal counts",
        lower_is_better=lower_is_better,
        origins=origins,
        tiers=tiers,
    )
    remarks = [*_about_grading(section, results), *section.remarks]
    if not task.finished:
        counted = "positions" if section.positions else "complete deals"
        remarks.append(f"The run is unfinished. This is its first {task.deals:,} {counted}.")
    if section.against in section.prompts and section.against not in section.players:
        remarks += [remark for each in stored for remark in _about_opponent(*each)]
    falling = sorted(task.players, key=lambda each: -each.metrics[metric.name].mean)
    pairs = combinations((each.name for each in falling), 2)
    differences = corrected({pair: task_gap(task, *pair) for pair in pairs})
    return replace(task, remarks=remarks, differences=differences)


def player_results(
    stored: StoredSection, spending: Mapping[str, Usage], scope: Scope
) -> dict[str, PlayerResult]:
    if not (counts := count_games(*stored, scope)):
        return {}
    section, entrants = stored.section, stored.folder.plan.entrants
    primary = section.metrics[0].name
    kept = {primary, section.distribution and section.distribution.metric.name}
    estimates: dict[str, dict[str, Estimate]] = {name: {} for name in scope.players}
    by_deal: dict[str, dict[str, Array]] = {name: {} for name in scope.players}
    primary_sums: dict[str, Sums] = {}
    metrics = [*section.metrics, *(RATES if section.prompts else ())]
    for by_player in read_sums(*stored, metrics, scope):
        primary_sums = primary_sums or by_player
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
        is_function = entrants[name].is_model and entrants[name].source is None
        results[name] = PlayerResult(
            name,
            counts[name].counted,
            measured,
            spending.get(name) or total([]),
            by_deal[name],
            counts[name].truncated,
            sums=primary_sums[name],
            identity=None if is_function else section.versions[name],
            counted_share=counts[name].counted / counts[name].stored,
        )
    return results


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
