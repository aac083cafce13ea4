"""Joining runs that share their conditions into one result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from llm_envs.arena.analysis.leaderboard import ChosenRuns, rank_store
from llm_envs.arena.analysis.measurements import deals_to_count, scope_at, whole_deals
from llm_envs.arena.analysis.rankings import Leaderboard
from llm_envs.arena.analysis.results import Evaluation, Origin, PlayerResult, Scorecard
from llm_envs.arena.analysis.summary import (
    StoredSection,
    evaluation_of,
    player_results,
    run_spending,
    scorecard_of,
    section_spending,
)
from llm_envs.arena.analysis.usage import Usage
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.store import health
from llm_envs.arena.store.folder import RunFolder
from llm_envs.core.errors import UsageError
from llm_envs.core.scoring import REGRET
from llm_envs.core.settings import as_typed

_MOST_REASONS = 8
_OTHER_POSITIONS = "positions: they were drawn or graded by different releases"
_KINDS = {"eval": "one task", "suite": "several tasks", "tournament": "a tournament"}


def join(
    runs: Sequence[str | Path], out: str | Path = "results"
) -> Evaluation | Scorecard | Leaderboard:
    """One result from several runs, named or given by their folders.

    Evaluations are paired on the deals that all have completed. Tournaments are rated together.
    """
    if isinstance(runs, str | Path) or not runs:
        raise UsageError("Give a list of the runs to join.")
    found = (RunFolder.find(Path(out).expanduser(), str(run)) for run in runs)
    first, *others = folders = list({folder.plan.run: folder for folder in found}.values())
    for folder in folders:
        if folder.plan.kind == "play" or folder.plan.exploit:
            raise UsageError(f"{folder.plan.run} is no evaluation or tournament, so cannot join.")
    for other in others:
        if reasons := list(dict.fromkeys(_obstacles(first, other))):
            lines = [f"{first.plan.run} and {other.plan.run} cannot be joined. They differ in:"]
            lines += [f"- {reason}" for reason in reasons[:_MOST_REASONS]]
            raise UsageError("\n".join(lines))
    if first.plan.kind == "tournament":
        return rank_store(ChosenRuns(sorted(folders, key=lambda each: each.plan.started_at)))
    used = {key: usage for folder in folders for key, usage in run_spending(folder).items()}
    tasks = [
        [
            _task_in(folder, section.task)
            if folder.plan.kind == "suite"
            else StoredSection(folder, 0)
            for folder in folders
        ]
        for section in first.plan.sections
    ]
    joined = _joined_tasks(tasks, used)
    warnings = [each for folder in folders for each in health.warnings(folder)]
    if first.plan.kind != "suite":
        return replace(joined[0], warnings=warnings)
    suites = dict.fromkeys(folder.plan.suite or "" for folder in folders)
    return replace(scorecard_of(joined, " + ".join(suites)), warnings=warnings)


def _task_in(folder: RunFolder, task: str) -> StoredSection:
    return StoredSection(folder, [each.task for each in folder.plan.sections].index(task))


def _obstacles(first: RunFolder, second: RunFolder) -> Iterator[str]:
    """What differs between two runs that must not, each with both values."""
    if first.plan.kind != second.plan.kind:
        yield from _differing(*({"kind": _KINDS[each.plan.kind]} for each in (first, second)))
        return
    if first.plan.kind != "tournament" and first.plan.seed != second.plan.seed:
        yield f"seed: {first.plan.seed} and {second.plan.seed} give other deals, which do not pair"
    if first.plan.kind != "suite":
        yield from _task_obstacles(StoredSection(first, 0), StoredSection(second, 0))
        return
    own, its = ({each.task for each in folder.plan.sections} for folder in (first, second))
    if own != its:
        yield f"tasks: only one of them has {', '.join(sorted(own ^ its))}"
    for task in sorted(own & its):
        for reason in _task_obstacles(_task_in(first, task), _task_in(second, task)):
            yield f"{task}, {reason}"


def _task_obstacles(first: StoredSection, second: StoredSection) -> list[str]:
    is_paired = first.folder.plan.kind != "tournament"
    for conditions in (_of_game, _of_options, *([_of_table] if is_paired else [])):
        if reasons := _differing(conditions(first.section), conditions(second.section)):
            return reasons
    sections = first.section, second.section
    if is_paired and all(each.prompts for each in sections):
        asked = ({"models that are not asked to speak": each.silenced} for each in sections)
        if reasons := _differing(*asked):
            return reasons
    is_same_seed = first.folder.plan.seed == second.folder.plan.seed
    if is_same_seed and first.section.positions != second.section.positions:
        return [_OTHER_POSITIONS]
    return []


def _differing(first: Mapping[str, str], second: Mapping[str, str]) -> list[str]:
    return [
        f"{name}: {first.get(name, 'none')} in the first, {second.get(name, 'none')} in the second"
        for name in {**first, **second}
        if first.get(name) != second.get(name)
    ]


def _of_game(section: Section) -> dict[str, str]:
    return {"game": section.game, "what is played": "positions" if section.positions else "games"}


def _of_options(section: Section) -> dict[str, str]:
    options = {f"option {name}": as_typed(value) for name, value in section.options.items()}
    return {"version of the rules": str(section.rules), **options}


def _of_table(section: Section) -> dict[str, str]:
    others = {"opponent": section.against, "listener": section.listener}
    is_graded = any(each.name == REGRET.name for each in section.metrics) or section.simulated
    return {
        **{role: f"{name} #{section.versions[name]}" for role, name in others.items() if name},
        "split of the positions": section.split,
        "first metric": section.metrics[0].name,
        "grading": "graded" if is_graded else "--no-grade",
    }


def _common_deals(task: Sequence[StoredSection], reached: Sequence[Mapping[str, int]]) -> set[int]:
    seeds = [whole_deals(*each, own) for each, own in zip(task, reached, strict=True)]
    common = set.intersection(*map(set, seeds))
    if any(own[deal] != seeds[0][deal] for own in seeds for deal in common):
        raise UsageError(f"The runs cannot be joined. They differ in {_OTHER_POSITIONS}.")
    return common


def _tiers(
    task: Sequence[StoredSection], used: Mapping[Any, Usage]
) -> list[list[dict[str, PlayerResult]]]:
    """Each run's results on the deals in common, and then on the fewer of any player behind."""
    reached = [deals_to_count(*each) for each in task]
    common = _common_deals(task, reached)
    end = max(common, default=-1) + 1
    lacking = set(range(end)) - common
    ends = {end, *(deals for own in reached for deals in own.values() if 0 < deals < end)}
    return [
        [
            player_results(
                each,
                section_spending(used, each),
                scope_at(*each, own, deals)._replace(without=lacking),
            )
            for each, own in zip(task, reached, strict=True)
        ]
        for deals in sorted(ends, reverse=True)
    ]


def _joined_tasks(
    tasks: Sequence[Sequence[StoredSection]], used: Mapping[Any, Usage]
) -> list[Evaluation]:
    """Each task from its section in every run. The score's scale is the first run's."""
    by_task = [_tiers(task, used) for task in tasks]
    if not any(tiers[0][0] for tiers in by_task):
        raise UsageError("These runs have no complete deal in common. Resume the stopped ones.")
    entries = _entries(tasks, [tiers[-1] for tiers in by_task])
    joined = []
    for task, tiers in zip(tasks, by_task, strict=True):
        origins = [
            Origin(one.folder.plan, one.section, section_spending(used, one)) for one in task
        ]
        merged = [_merged_results(task[0].section, found, entries) for found in tiers]
        evaluation = evaluation_of(task, origins, _merged_section(task, entries), merged)
        remarks = [*evaluation.remarks, *_about_joining(task, tiers[0], entries)]
        joined.append(replace(evaluation, remarks=remarks))
    return joined


def _entries(
    tasks: Sequence[Sequence[StoredSection]],
    results: Sequence[Sequence[Mapping[str, PlayerResult]]],
) -> dict[tuple[int, str], str]:
    """The joined table's players, by their run's place and their name there, with their labels.

    One that several runs have is taken from the first. Namesakes are numbered by their run.
    """

    def is_same(name: str, place: int, other_place: int) -> bool:
        for task, found in zip(tasks, results, strict=True):
            one, other = (found[at].get(name) for at in (place, other_place))
            if len({task[at].section.versions[name] for at in (place, other_place)}) > 1:
                return False
            # Two functions have one version, so only their results can tell them apart.
            if one and other and not one.identity:
                metric = task[0].section.metrics[0].name
                if not np.array_equal(one.by_deal[metric], other.by_deal[metric]):
                    return False
        return True

    kept: list[tuple[int, str]] = []
    for place, stored in enumerate(tasks[0]):
        for name in stored.section.players:
            if not any(name == other and is_same(name, at, place) for at, other in kept):
                kept.append((place, name))
    namesakes = Counter(name for _, name in kept)
    # A later run's player may be named like a yardstick of the first, and be another.
    namesakes.update(
        name
        for place, name in kept
        for task in tasks
        if task[0].section.versions.get(name) not in (None, task[place].section.versions[name])
    )
    return {
        (place, name): name if namesakes[name] == 1 else f"{name} #{place + 1}"
        for place, name in kept
    }


def _merged_section(
    task: Sequence[StoredSection], entries: Mapping[tuple[int, str], str]
) -> Section:
    """As if one run had held all the players."""
    first = task[0].section
    shortest = min((each.section for each in task), key=lambda section: section.games)
    renamed = {name: label for (place, name), label in entries.items() if place == 0}
    blind = [renamed.get(name, name) for name in first.blind]
    strongest = first.strongest and renamed.get(first.strongest, first.strongest)
    fields = {"players": list(entries.values()), "blind": blind, "strongest": strongest}
    return first.model_copy(update=fields | {"games": shortest.games, "metrics": shortest.metrics})


def _merged_results(
    first: Section,
    found: Sequence[Mapping[str, PlayerResult]],
    entries: Mapping[tuple[int, str], str],
) -> dict[str, PlayerResult]:
    results = {
        label: replace(found[at][name], name=label)
        for (at, name), label in entries.items()
        if name in found[at]
    }
    yardsticks = {name: each for name, each in found[0].items() if name not in first.players}
    return results | {name: yardsticks[name] for name in yardsticks if name not in results}


def _about_joining(
    task: Sequence[StoredSection],
    found: Sequence[Mapping[str, PlayerResult]],
    entries: Mapping[tuple[int, str], str],
) -> Iterator[str]:
    if any(each.counted_share < 1 for results in found for each in results.values()):
        yield "The runs differ in length, so only the deals that all have completed count."
    if any(label != name for (_, name), label in entries.items()):
        yield "A name with # stood for several players. The number is that of its run, as listed."
    for place, each in enumerate(task):
        for name in each.section.players:
            if name in each.section.prompts and (place, name) not in entries:
                yield f"{name} is also in {each.folder.plan.run}. Only its first run counts here."
