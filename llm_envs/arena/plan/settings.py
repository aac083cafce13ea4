"""The settings of a run that are no part of its plan: where it is kept, its limits and scale."""

from pathlib import Path

from llm_envs.arena.plan.players import ModelDefaults
from llm_envs.core.errors import UsageError, unknown


class RunSettings(ModelDefaults, total=False):
    """How a run is carried out. `out=None` keeps nothing."""

    out: str | Path | None
    budget: float | None
    concurrency: int
    workers: int
    cluster: str | None
    progress: bool


def model_defaults(running: RunSettings) -> ModelDefaults:
    """The settings that apply to each model."""
    if strange := running.keys() - RunSettings.__optional_keys__:
        raise UsageError(unknown("setting", min(strange), sorted(RunSettings.__optional_keys__)))
    shared = ModelDefaults.__optional_keys__
    return {name: value for name, value in running.items() if name in shared}  # type: ignore[return-value]
