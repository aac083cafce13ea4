"""Dividing a budget among a study's tasks, so that the mean score's interval is narrowest."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from llm_envs.arena.plan.planning import Prepared
from llm_envs.arena.plan.studies import PlannedStudy, with_sections
from llm_envs.arena.run.budget import check_budget
from llm_envs.arena.run.forecast import forecast
from llm_envs.arena.run.widths import score_spread

PLANNED_SHARE = 0.95
"""Of a budget. The rest covers the forecast's error, and the worst case of the last call."""
MOST_TIMES_STANDARD = 4
"""A task grows to at most so many times its size in the suite, which halves its interval."""
_FEWEST_DEALS = 2


class Demand(NamedTuple):
    """What one deal of a task costs and how much its score varies, and the most deals to play."""

    cost: float
    spread: float
    most: int


def allocate(demands: Sequence[Demand], money: float) -> list[int]:
    """Each task's deals, such that the sum of spread² / deals is least.

    Each further deal goes where it takes the most variance away for its cost. That comes to
    Neyman's rule, deals in proportion to spread / √cost, within the limits.
    """
    deals = [min(_FEWEST_DEALS, demand.most) for demand in demands]
    money -= sum(demand.cost * count for demand, count in zip(demands, deals, strict=True))

    def gain(task: int) -> float:
        demand = demands[task]
        return demand.spread**2 / (deals[task] * (deals[task] + 1)) / demand.cost

    while open_tasks := [
        task
        for task, demand in enumerate(demands)
        if deals[task] < demand.most and demand.cost <= money
    ]:
        task = max(open_tasks, key=gain)
        deals[task] += 1
        money -= demands[task].cost
    return deals


def fitted_to_budget(study: PlannedStudy, budget: float | None) -> Prepared:
    """The study, with what its other tasks leave of the budget given to those without a size."""
    prepared, plan = study.prepared, study.prepared.plan
    if budget is None or not study.unsized:
        return prepared
    check_budget(budget, prepared.players.values())
    costs = [task.known_cost for task in forecast(prepared, rough=True).tasks]
    demands = {}
    for index in study.unsized:
        section, scoring = plan.sections[index], prepared.scorings[index]
        if costs[index] and (spread := score_spread(section, scoring)):
            most = min(MOST_TIMES_STANDARD * section.deals, section.most_deals or math.inf)
            per_deal = costs[index] / section.deals, spread / math.sqrt(section.seats)
            demands[index] = Demand(*per_deal, int(most))
    if not demands:
        return prepared
    fixed = sum(cost for index, cost in enumerate(costs) if index not in demands)
    sections = list(plan.sections)
    deals = allocate(list(demands.values()), PLANNED_SHARE * budget - fixed)
    for index, count in zip(demands, deals, strict=True):
        sections[index] = sections[index].model_copy(
            update={"games": count * sections[index].seats}
        )
    plan = with_sections(plan, sections).model_copy(update={"budget": budget, "fits_budget": True})
    return replace(prepared, plan=plan)
