"""What a reader needs to repeat a result: releases, seeds, tasks, models and their prompts."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from llm_envs.arena.analysis.results import Origin, StoredResult
from llm_envs.arena.reports.sheets.cells import count
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable
from llm_envs.arena.run.terminal import printable
from llm_envs.core.settings import as_typed

_PRIVATE_SETTINGS = {"api_key_env", "headers"}
_SECRET_FIELD = re.compile(
    r"(key|token)$|secret|password|credential|auth|connection", re.IGNORECASE
)
"""The name of a field of `extra_body` in which a gateway or a data source may take a key."""
_EXPLANATION = (
    "The same release, seed and options give the same deals, and a setting that is not listed has"
    " that release's default. A prompt's digest is of its template and its first message in a fixed"
    " deal. A player's version is a digest of all that shapes its play."
)


class PlayerRecord(NamedTuple):
    """Who one player of one task was."""

    player: str
    settings: str
    served_models: str
    """As the provider named them in its replies."""
    prompt_digest: str
    version: str


def player_records(origin: Origin) -> Iterator[PlayerRecord]:
    for name, version in origin.section.versions.items():
        entrant, spending = origin.plan.entrants[name], origin.spending.get(name)
        settings = entrant.source or "an object in the program that began the run"
        if isinstance(settings, dict):
            public = {key: one for key, one in settings.items() if key not in _PRIVATE_SETTINGS}
            if server := public.pop("base_url", None):
                public["server"] = urlsplit(server).hostname
            settings = json.dumps(_without_secrets(public), ensure_ascii=False)
        elif entrant.personality:
            settings += f", with the personality {entrant.personality}"
        served = ", ".join(sorted(spending.served)) if spending else ""
        prompt = origin.section.prompts.get(name, "")
        yield PlayerRecord(name, printable(settings), printable(served), prompt, version)


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            name: "(left out)" if _SECRET_FIELD.search(name) else _without_secrets(each)
            for name, each in value.items()
        }
    return list(map(_without_secrets, value)) if isinstance(value, list) else value


def provenance(result: StoredResult) -> list[Sheet]:
    """One sheet, or none if the result rests on no run."""
    if not (origins := result.origins):
        return []
    records = [(each.section.task, one) for each in origins for one in player_records(each)]
    served: dict[tuple[str, str], dict[str, None]] = {}
    for _, one in records:
        served.setdefault((one.player, one.settings), {})[one.served_models] = None
    tables = [
        _table("Runs", ["run", "release", "seed", "begun (UTC)", "graded"], map(_run, origins)),
        _table("Tasks", ["task", "rules", "size", "conditions"], map(_task, origins)),
        _table(
            "Players",
            ["player", "served as", "settings"],
            (
                (name, ", ".join(filter(None, models)) or "-", settings)
                for (name, settings), models in served.items()
            ),
        ),
        _table(
            "Digests",
            ["task", "model", "prompt", "version"],
            (
                (task, one.player, one.prompt_digest, one.version)
                for task, one in records
                if one.prompt_digest
            ),
        ),
    ]
    return [
        Sheet(result, "To repeat this", "", [one for one in tables if one.rows], [_EXPLANATION])
    ]


def _table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> TextTable:
    cells = [list(map(Cell, row)) for row in dict.fromkeys(rows)]
    return TextTable(columns, cells, len(columns), caption)


def _run(origin: Origin) -> tuple[str, ...]:
    plan = origin.plan
    begun = f"{datetime.fromtimestamp(plan.started_at, UTC):%Y-%m-%d %H:%M}"
    graded = "yes" if plan.grade else "no"
    return plan.run, f"llm-envs {plan.release}", str(plan.seed), begun, graded


def _task(origin: Origin) -> tuple[str, ...]:
    plan, section = origin.plan, origin.section
    options = section.options.items()
    named = {
        "game": section.found_as if section.found_as != section.task else None,
        "format": plan.pairing,
        "fill" if plan.pairing else "against": section.against,
        "listener": section.listener,
        "precision": plan.precision,
        "positions": section.positions,
        "split": section.positions and section.split,
        "options": " ".join(f"{key}={as_typed(one)}" for key, one in options if one is not None),
    }
    conditions = "; ".join(f"{name} {value}" for name, value in named.items() if value)
    size = count(section.games, "position" if section.positions else "game")
    return section.task, str(section.rules), size, printable(conditions) or "-"
