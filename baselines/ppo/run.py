"""A training run's folder: its plan, checkpoints and learning curve."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic import Field

from llm_envs.baselines.ppo.player import POLICY_FILE
from llm_envs.baselines.ppo.weights import Weights
from llm_envs.core.errors import UsageError
from llm_envs.core.files import read_text
from llm_envs.core.settings import Settings


class TrainingPlan(Settings):
    """What a run trains, as kept in `training.json`."""

    game: str
    options: dict[str, Any]
    against: tuple[str, ...]
    steps: int = Field(ge=1, le=10**12, description="The learner's moves, 1 or more.")
    seed: int = Field(ge=0, lt=2**64, description="0 to 2**64 - 1.")


class CurvePoint(NamedTuple):
    """The mean reward per game of a checkpoint, with its 95% interval."""

    steps: int
    mean: float
    low: float
    high: float
    games: int
    cpu_seconds: float


class TrainingFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.trainer = path / "trainer.pt"
        self.plot = path / "curve.png"
        self._plan = path / "training.json"

    def create(self, plan: TrainingPlan) -> None:
        if self._plan.exists():
            raise UsageError(
                f"{self.path} holds a training run. Add --resume to go on with it, or give another"
                " --out."
            )
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise UsageError(f"{self.path} is in use. Give a new or empty folder as --out.")
        (self.path / "checkpoints").mkdir(parents=True)
        self.save_plan(plan)

    def plan(self) -> TrainingPlan:
        if not self._plan.exists():
            raise UsageError(f"There is no training run to resume in {self.path}.")
        try:
            return TrainingPlan.read(json.loads(read_text(self._plan)), f"setting in {self._plan}")
        except json.JSONDecodeError as error:
            raise UsageError(f"{self._plan} is not valid JSON: {error}.") from None

    def save_plan(self, plan: TrainingPlan) -> None:
        with replacing(self._plan) as file:
            file.write(plan.model_dump_json(indent=2).encode())

    def has_trained(self) -> bool:
        """Whether the folder holds progress, which starting afresh would overwrite."""
        return self.trainer.exists() or len(list(self.path.glob("checkpoints/*.npz"))) > 1

    def checkpoint(self, steps: int) -> Path:
        return self.path / "checkpoints" / f"{steps}.npz"

    def save(self, weights: Weights, curve: list[CurvePoint]) -> None:
        for path in (self.checkpoint(curve[-1].steps), self.path / POLICY_FILE):
            with replacing(path) as file:
                weights.save(file)
        rows = [CurvePoint._fields, *([round(number, 4) for number in point] for point in curve)]
        with replacing(self.path / "curve.csv") as file:
            file.write("".join(",".join(map(str, row)) + "\n" for row in rows).encode())

    def draw(self, curve: list[CurvePoint], title: str) -> None:
        from matplotlib.figure import Figure  # Slow to import.
        from matplotlib.ticker import EngFormatter

        steps, mean, low, high, *_ = zip(*curve, strict=True)
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        axes.fill_between(steps, low, high, alpha=0.25, linewidth=0)
        axes.plot(steps, mean, marker=".")
        axes.set(xlabel="Steps trained", ylabel="Reward per game, with 95% interval")
        axes.set_title(title, parse_math=False)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        with replacing(self.plot) as file:
            figure.savefig(file, format="png", dpi=120)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole, so a kill leaves no half file."""
    draft = path.with_name(f"{path.name}.part")
    with draft.open("wb") as file:
        yield file
    draft.replace(path)
