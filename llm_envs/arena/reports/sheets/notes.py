"""The notes that several kinds of result share."""

from collections.abc import Sequence
from pathlib import Path

from llm_envs.arena.analysis.differences import Difference
from llm_envs.arena.analysis.results import Evaluation, ListenerUsage, PlayerResult, StoredResult
from llm_envs.arena.analysis.usage import Usage
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.reports.sheets.cells import count
from llm_envs.arena.run.terminal import printable
from llm_envs.arena.store.steps import FALLBACK_RATE, MOST_FALLBACKS
from llm_envs.core.teams import DECEPTION, LISTENER_BELIEFS

INTERVALS = "Ranges are 95% intervals."
LEVEL_WITH = (
    "Level with: the ranks from which it cannot be told apart, allowing for the many pairs."
)
_FEW_DEALS = 30


def saved_in(folder: Path | None) -> str:
    return f"Saved in {folder}" if folder else ""


def warning_notes(result: StoredResult) -> list[str]:
    return [f"(!) {printable(warning)}" for warning in result.warnings]


def deal_notes(games: int, deals: int) -> list[str]:
    if games == deals or deals >= _FEW_DEALS:
        return []
    return [
        f"These {games:,} games are only {count(deals, 'deal')}, replayed with the seats changed."
        " The intervals rest on the deals."
    ]


def behind_notes(tasks: Sequence[Evaluation], shown: Sequence[PlayerResult]) -> list[str]:
    """About the players that joined later, and have not caught up."""
    nouns = {"position" if task.section.positions else "game" for task in tasks}
    full = sum(task.deals * task.section.seats for task in tasks)
    notes = []
    for name in dict.fromkeys(name for task in tasks for name in task.behind):
        own = sum(task.behind.get(name, task.deals * task.section.seats) for task in tasks)
        effect = "too few to show"
        if any(each.name == name for each in shown):
            effect = "on which its results and its differences from them rest"
        notes.append(
            f"(!) {name} is not finished. It has {own:,} of the others' {full:,}"
            f" {'s and '.join(sorted(nouns))}s, {effect}."
        )
    return notes


def correction_notes(differences: Sequence[Difference]) -> list[str]:
    if len(differences) < 2:
        return []
    return [
        f'p and "told apart" allow for all {len(differences):,} pairs, by Holm\'s method.'
        " A range is of one pair alone."
    ]


def listener_notes(
    section: Section, listener: ListenerUsage | None, results: Sequence[PlayerResult]
) -> list[str]:
    if listener is None:
        is_old = section.deception_basis is None
        if is_old and any(DECEPTION.name in each.metrics for each in results):
            return ["This deception is an earlier release's: against baselines, by moves alone."]
        return []
    notes = [f"Deception is by the listener {_usage_note(*listener)}"]
    for each in results:
        given = each.metrics.get(LISTENER_BELIEFS.name)
        if given and given.mean < 1 - MOST_FALLBACKS:
            notes.append(
                f"(!) The listener gave only {given.mean:.0%} of its beliefs in the games of"
                f" {each.name}, whose deception leaves the rest out."
            )
    return notes


def conduct_notes(results: Sequence[PlayerResult]) -> list[str]:
    notes = []
    if any(each.usage for each in results):
        notes.append(
            "First try: the share of decisions whose first reply was usable."
            " Invalid, and any other cause: the share that ended in a fallback move."
        )
    if any(each.truncated for each in results):
        notes.append("Truncated: games stopped at the limit of moves, with the rewards until then.")
    return notes


_USAGE_DETAILS = {
    "lost_calls": ", {:,} without a reply",
    "cached_tokens": " ({:,} of them cached)",
    "reasoning_tokens": " ({:,} of them reasoning)",
}


def usage_notes(results: Sequence[PlayerResult]) -> list[str]:
    return [_usage_note(each.name, each.spending) for each in results if each.usage]


def _usage_note(player: str, spending: Usage) -> str:
    usage = spending.counts
    rejected = sum(count for name, count in usage.items() if name.endswith("_replies"))
    unusable = f", {rejected:,} unusable" if usage["decisions"] else ""
    lost, cached, reasoning = (
        text.format(usage[name]) if usage[name] else "" for name, text in _USAGE_DETAILS.items()
    )
    return (
        f"{player}: {usage['calls']:,} calls ({usage['calls_with_schema']:,} with a schema)"
        f"{unusable}{lost}, {usage['input_tokens']:,} tokens in{cached} and"
        f" {usage['output_tokens']:,} out{reasoning}, cost {spending}."
    )


def fallback_notes(results: Sequence[PlayerResult], where: str = "") -> list[str]:
    return [
        f"(!) {result.name}: {result.metrics[FALLBACK_RATE.name].mean:.0%} of its moves were"
        f" fallbacks{where}, over the limit of {MOST_FALLBACKS:.0%}."
        " This is not the model's own score."
        for result in results
        if not result.own_play
    ]
