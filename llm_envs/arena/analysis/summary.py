"""From a stored evaluation to its results."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from llm_envs.arena.analysis.measurements import complete_deals, read_sums
from llm_envs.arena.analysis.results import SCORE, Difference, Evaluation, PlayerResult, Scorecard
from llm_envs.arena.analysis.statistics import Estimate, estimate, relative_score
from llm_envs.arena.analysis.usage import Usage, read_usage, total
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.steps import FALLBACK_RATE, FAULT_RATES, MOST_FALLBACKS
from llm_envs.core.types import Array

RATES = (*FAULT_RATES.values(), FALLBACK_RATE)
NEVER = Estimate(0.0, 0.0, 0.0)
"""A player that is never asked for a reply cannot give a bad one."""
_MOST_COMPARED_IN_FULL = 4


def summarise(folder: RunFolder, index: int = 0) -> Evaluation:
    """Of an unfinished run, the deals that every player has completed."""
    plan, section = folder.plan, folder.plan.sections[index]
    has_models = bool(section.prompts)
    used = Store(folder.path).read(read_usage, views=False) if has_models else {}
    spending = {player: usage for (_, place, player), usage in used.items() if place == index}
    deals = complete_deals(folder, index)
    results = _player_results(folder, index, deals, spending) if deals else {}
    remarks = list(section.remarks)
    if not (finished := folder.state.status == "finished"):
        remarks.append(f"The run is unfinished. This is its first {deals:,} complete deals.")
    if section.against in section.prompts and section.against not in section.players:
        remarks += _about_opponent(folder, index)
    return Evaluation(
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
    )


def scorecard(folder: RunFolder) -> Scorecard:
    plan = folder.plan
    tasks = [summarise(folder, index) for index in range(len(plan.sections))]
    players = []
    for name in plan.sections[0].players:
        if not (results := [task[name] for task in tasks if task.players]):
            continue
        metrics = {
            rate.name: max((each.metrics[rate.name] for each in results), key=lambda e: e.mean)
            for rate in RATES
        }
        scores = [each.metrics[SCORE.name] for each in results if each.has_scale]
        if scores:
            metrics[SCORE.name] = _mean_of_independent(scores)
        games = sum(each.games for each in results)
        players.append(PlayerResult(name, games, metrics, total(each.spending for each in results)))
    return Scorecard(plan.run, plan.suite or "", tasks, players, tasks[0].finished, folder.path)


def _player_results(
    folder: RunFolder, index: int, deals: int, spending: Mapping[str, Usage]
) -> dict[str, PlayerResult]:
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
    weak, strong = (by_deal[end][primary] for end in section.ends or ())
    results = {}
    for name, measured in estimates.items():
        if section.margin and name == section.against and not by_deal[name][primary].any():
            measured[primary] = NEVER  # Against itself it breaks even, by symmetry.
        for rate in RATES:
            measured.setdefault(rate.name, NEVER)
        if score := relative_score(by_deal[name][primary], weak, strong):
            own = measured[primary]
            if score.half_width == 0 and name not in (section.ends or ()):
                # Matching an end of the scale on every deal so far does not make it that player.
                reach = (own.low or 0) - own.mean, (own.high or 0) - own.mean
                ends = sorted(score.mean + each / (strong - weak).mean() for each in reach)
                score = Estimate(score.mean, *map(float, ends))
            measured[SCORE.name] = score
        usage = spending.get(name) or total([])
        results[name] = PlayerResult(name, deals * section.seats, measured, usage, by_deal[name])
    return results


def _differences(section: Section, results: Mapping[str, PlayerResult]) -> list[Difference]:
    """Among many players, only between neighbours in the ranking."""
    metric = section.metrics[0]
    names = sorted(section.players, key=lambda name: -results[name].metrics[metric.name].mean)
    few, span = len(names) <= _MOST_COMPARED_IN_FULL, metric.high - metric.low
    differences = []
    for first, second in combinations(names, 2) if few else pairwise(names):
        gaps = results[first].by_deal[metric.name] - results[second].by_deal[metric.name]
        if found := estimate(gaps, np.ones(len(gaps)), -span, span):
            differences.append(Difference(first, second, found))
    return differences


def _about_opponent(folder: RunFolder, index: int) -> list[str]:
    name = folder.plan.sections[index].against
    ((rate,),) = Store(folder.path).read(
        lambda db: db.execute(
            "SELECT sum(total) / sum(count) FROM measures"
            " WHERE section = ? AND player = ? AND metric = ?",
            [index, name, FALLBACK_RATE.name],
        ).fetchall()
    )
    if (rate or 0) <= MOST_FALLBACKS:
        return []
    return [
        f"(!) {rate:.0%} of the moves of the opponent, {name}, were fallbacks, not its own play."
    ]


def _mean_of_independent(estimates: Sequence[Estimate]) -> Estimate:
    """Each side of the interval is the root of the summed squares of the parts' own."""
    mean = sum(each.mean for each in estimates) / len(estimates)
    below = math.hypot(*(each.mean - (each.low or 0) for each in estimates))
    above = math.hypot(*((each.high or 0) - each.mean for each in estimates))
    return Estimate(mean, mean - below / len(estimates), mean + above / len(estimates))
