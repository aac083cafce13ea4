"""A run's files."""

import secrets
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from llm_envs.arena.plan import Plan
from llm_envs.core.errors import UsageError, unknown

PLAN = "plan.json"
CALLS = "calls.jsonl"
GAMES = "games.jsonl"
SUMMARY = "summary.json"


def new_run_id(game: str) -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{game}-{secrets.token_hex(2)}"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, out: Path, plan: Plan) -> Self:
        folder = cls(out / new_run_id(plan.game))
        try:
            folder.path.mkdir(parents=True)
        except OSError as error:
            raise UsageError(f"Cannot write results to {out}: {error.strerror}.") from None
        folder.write(PLAN, plan.model_dump_json(indent=2))
        return folder

    @classmethod
    def find(cls, out: Path, run: str | None) -> Self:
        """The named run, or the latest unfinished one."""
        plans = sorted(out.glob(f"*/{PLAN}"), key=lambda plan: plan.stat().st_mtime_ns)
        runs = {plan.parent.name: plan.parent for plan in plans}
        if run is not None:
            if run not in runs:
                raise UsageError(unknown(f"run in {out}:", run, list(runs)[-10:]))
            return cls(runs[run])
        unfinished = [path for path in runs.values() if not (path / SUMMARY).exists()]
        if not unfinished:
            raise UsageError(f"There is no unfinished run in {out}.")
        return cls(unfinished[-1])

    def plan(self) -> Plan:
        try:
            return Plan.model_validate_json((self.path / PLAN).read_bytes())
        except ValidationError as error:
            problem = error.errors()[0]
            raise UsageError(
                f"Cannot read {self.path / PLAN}: {problem['loc']} {problem['msg']}."
            ) from None

    def write(self, name: str, text: str) -> None:
        """The file appears whole or not at all."""
        partial = self.path / f"{name}.partial"
        partial.write_text(text + "\n", encoding="utf-8")
        partial.replace(self.path / name)
