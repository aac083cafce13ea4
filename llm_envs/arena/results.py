"""What an evaluation found."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from llm_envs.arena.statistics import Estimate
from llm_envs.arena.tally import FALLBACK_RATE
from llm_envs.core.scoring import Metric
from llm_envs.core.types import Array

SCORE = Metric("score", "score", ".2f")
MOST_FALLBACKS = 0.1


@dataclass(frozen=True)
class PlayerResult:
    name: str
    games: int
    metrics: Mapping[str, Estimate]
    usage: Mapping[str, int]
    """A model's calls, tokens and rejected replies."""
    by_deal: Mapping[str, Array] = field(repr=False, compare=False)
    """The first metric and the plotted one, deal by deal."""

    @property
    def own_play(self) -> bool:
        """False when so many moves were fallbacks that the results are not the model's own."""
        return self.metrics[FALLBACK_RATE.name].mean <= MOST_FALLBACKS

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "games": self.games,
            "metrics": {name: asdict(estimate) for name, estimate in self.metrics.items()},
            "own_play": self.own_play,
            "usage": dict(sorted(self.usage.items())),
        }


@dataclass(frozen=True)
class Evaluation:
    """Prints as a table. `evaluation["density"]` is one player's result."""

    run: str
    game: str
    options: Mapping[str, Any]
    seed: int
    against: str | None
    players: Sequence[PlayerResult]
    yardsticks: Sequence[PlayerResult]
    """The ends of the score's scale that were not among the players."""
    strongest: str
    columns: Sequence[Metric] = field(repr=False)
    remarks: Sequence[str]
    folder: Path | None = None
    plot: Path | None = None

    def __getitem__(self, name: str) -> PlayerResult:
        return {result.name: result for result in (*self.players, *self.yardsticks)}[name]

    def __str__(self) -> str:
        from llm_envs.arena.table import as_text

        return as_text(self)

    def to_json(self) -> str:
        summary = {
            "run": self.run,
            "game": self.game,
            "options": self.options,
            "seed": self.seed,
            "against": self.against,
            "strongest": self.strongest,
            "players": [result.as_dict() for result in self.players],
            "yardsticks": [result.as_dict() for result in self.yardsticks],
            "remarks": list(self.remarks),
            "plot": self.plot and str(self.plot),
        }
        return json.dumps(summary, allow_nan=False)
