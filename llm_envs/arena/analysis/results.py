"""What an evaluation found."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from llm_envs.arena.analysis.differences import Difference
from llm_envs.arena.analysis.measurements import Sums
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.analysis.usage import Usage, total
from llm_envs.arena.plan.plan import Plan, Section
from llm_envs.arena.store.steps import FALLBACK_RATE, MOST_FALLBACKS
from llm_envs.core.scoring import Metric
from llm_envs.core.types import Array

SCORE = Metric("score", "score", ".2f")


class Origin(NamedTuple):
    """A section of a run on which a result rests, and so what it takes to repeat the result."""

    plan: Plan
    section: Section
    spending: Mapping[str, Usage]
    """By model."""


class Result(ABC):
    """What a command found. It prints as a table, in a terminal and in Jupyter."""

    formats: ClassVar[dict[str, Callable[["Result"], str]]] = {}
    """Filled in by `reports.formats`, which is a layer above this one."""

    @abstractmethod
    def as_dict(self) -> dict[str, Any]: ...

    def to_json(self) -> str:
        return json.dumps(self.as_dict(), allow_nan=False)

    def __str__(self) -> str:
        return self.formats["text"](self)

    def _repr_html_(self) -> str:
        return self.formats["html"](self)


@dataclass(frozen=True, kw_only=True)
class StoredResult(Result):
    """A result that is made from stored runs."""

    warnings: Sequence[str] = ()
    """About runs that are damaged or left out."""
    origins: Sequence[Origin] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class PlayerResult:
    """One player's metrics, with their intervals."""

    name: str
    games: int
    metrics: Mapping[str, Estimate]
    spending: Usage = field(repr=False)
    by_deal: Mapping[str, Array] = field(default_factory=dict, repr=False, compare=False)
    """The first metric and the plotted one, deal by deal."""
    truncated: int = 0
    """How many of its games were stopped at the limit of moves."""
    sums: Sums | None = field(default=None, repr=False, compare=False)
    """Of the first metric."""
    identity: str | None = field(default=None, repr=False, compare=False)
    """Equal for two entries of one player. None for a function, which could be any."""
    counted_share: float = field(default=1.0, repr=False, compare=False)
    """The share of its spending that went on the games that count here."""

    @property
    def usage(self) -> Mapping[str, int]:
        """A model's calls, tokens and rejected replies."""
        return self.spending.counts

    @property
    def cost(self) -> float | None:
        return self.spending.cost

    @property
    def first_try_rate(self) -> float | None:
        """The share of a model's decisions for which its first reply gave a legal move."""
        counts = self.spending.counts
        return counts["first_tries"] / counts["decisions"] if counts["decisions"] else None

    @property
    def own_play(self) -> bool:
        """False when so many moves were fallbacks that the results are not the model's own."""
        return self.metrics[FALLBACK_RATE.name].mean <= MOST_FALLBACKS

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "games": self.games,
            "metrics": {name: asdict(estimate) for name, estimate in self.metrics.items()},
            "truncated": self.truncated,
            "first_try_rate": self.first_try_rate,
            "own_play": self.own_play,
            "usage": dict(sorted(self.usage.items())),
            "cost": self.cost,
            "known_cost": self.spending.known_cost,
        }


class ListenerUsage(NamedTuple):
    """The listener on whose suspicions a result's `deception` rests, and what it used."""

    name: str
    spending: Usage


def listener_fields(listener: ListenerUsage | None) -> dict[str, Any]:
    """A result's JSON fields about its listener."""
    if listener is None:
        return {"listener": None}
    usage = dict(sorted(listener.spending.counts.items()))
    return {
        "listener": listener.name,
        "listener_usage": usage,
        "listener_cost": listener.spending.cost,
    }


@dataclass(frozen=True)
class Evaluation(StoredResult):
    """The results of one game's evaluation. `evaluation[name]` is one player's."""

    run: str
    seed: int
    section: Section = field(repr=False)
    players: Sequence[PlayerResult]
    yardsticks: Sequence[PlayerResult]
    """The baselines that were played only for the score's scale."""
    differences: Sequence[Difference]
    spending: Usage = field(repr=False)
    """The opponent's and the listener's included."""
    remarks: Sequence[str]
    finished: bool
    folder: Path | None = None
    plot: Path | None = None
    zero: str | None = None
    """The player that scores 0: the best, on these deals, of those that ignore the position."""
    no_score: str = ""
    """Why nobody has a score, if that is so."""
    listener: ListenerUsage | None = None
    lower_is_better: bool = False
    """The direction of the first metric."""
    tiers: Sequence[Mapping[str, PlayerResult]] = field(default=(), repr=False, compare=False)
    """Results on ever fewer deals, each of all who have completed those.

    There are several only while a player that joined later is behind the others.
    """

    @property
    def game(self) -> str:
        return self.section.game

    @property
    def deals(self) -> int:
        """The independent units on which the intervals rest. A deal is played from each seat."""
        return self.players[0].games // self.section.seats if self.players else 0

    @property
    def behind(self) -> dict[str, int]:
        """The players that have fewer games than the others, with how many they have."""
        games = dict.fromkeys(self.section.players, 0) | {p.name: p.games for p in self.players}
        return {name: own for name, own in games.items() if own < max(games.values())}

    def paired(self, first: str, second: str) -> Mapping[str, PlayerResult]:
        """Results on the deals that both of these players have completed."""
        return next(tier for tier in self.tiers if first in tier and second in tier)

    @property
    def ranked(self) -> list[PlayerResult]:
        """The players, best first."""
        sign, metric = 1 if self.lower_is_better else -1, self.section.metrics[0].name
        return sorted(self.players, key=lambda each: sign * each.metrics[metric].mean)

    def __getitem__(self, name: str) -> PlayerResult:
        return {result.name: result for result in (*self.players, *self.yardsticks)}[name]

    def as_dict(self) -> dict[str, Any]:
        section = self.section
        return {
            "run": self.run,
            "game": section.game,
            "task": section.task,
            "options": section.options,
            "seed": self.seed,
            "against": section.against,
            "deals": self.deals,
            "positions": section.games if section.positions else None,
            **listener_fields(self.listener),
            "zero": self.zero,
            "strongest": section.strongest,
            "no_score": self.no_score or None,
            "finished": self.finished,
            "players": [result.as_dict() for result in self.players],
            "yardsticks": [result.as_dict() for result in self.yardsticks],
            "differences": [each.as_dict(section.metrics[0]) for each in self.differences],
            "cost": self.spending.cost,
            "remarks": list(self.remarks),
            "warnings": list(self.warnings),
            "plot": self.plot and str(self.plot),
        }


@dataclass(frozen=True)
class Scorecard(StoredResult):
    """The results of several tasks. `scorecard[task]` is one task's evaluation."""

    run: str
    suite: str
    tasks: Sequence[Evaluation]
    players: Sequence[PlayerResult]
    """With the mean of the tasks' scores, and the worst task's rates of fallbacks.

    One that joined later is left out until it has a score wherever the others have.
    """
    finished: bool
    folder: Path | None = None
    differences: Sequence[Difference] = ()
    """In the mean score."""

    @property
    def game(self) -> str:
        """What the study is called: "all", its games, or its file's name."""
        return self.origins[0].plan.game

    @property
    def no_score(self) -> str:
        """Why there is no mean score, if that is so. A mean over some tasks would mislead."""
        lacking = [task.section.task for task in self.tasks if task.no_score]
        if not lacking:
            return ""
        return f"{', '.join(lacking)} {'has' if len(lacking) == 1 else 'have'} no score"

    @property
    def ranked(self) -> list[PlayerResult]:
        """The players, best first if they have a mean score."""
        if self.no_score:
            return list(self.players)
        return sorted(self.players, key=lambda each: -each.metrics[SCORE.name].mean)

    def __getitem__(self, task: str) -> Evaluation:
        return {each.section.task: each for each in self.tasks}[task]

    def as_dict(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "game": self.game,
            "suite": self.suite,
            "finished": self.finished,
            "players": [result.as_dict() for result in self.players],
            "no_score": self.no_score or None,
            "differences": [each.as_dict(SCORE) for each in self.differences],
            "tasks": [each.as_dict() for each in self.tasks],
            "cost": total(each.spending for each in self.tasks).cost,
            "warnings": list(self.warnings),
        }
