"""What a tournament or the leaderboard found."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from llm_envs.arena.analysis.differences import Gap
from llm_envs.arena.analysis.results import (
    ListenerUsage,
    PlayerResult,
    StoredResult,
    listener_fields,
)
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.analysis.teams import TeamResults
from llm_envs.arena.analysis.usage import total
from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.schedules import Tie
from llm_envs.core.scoring import Metric

RATING = Metric("rating", "rating", ".0f", lower_is_better=False)


@dataclass(frozen=True, kw_only=True)
class Standing(PlayerResult):
    """A player's place in a ranking."""

    rank: int
    group: int = 1
    """Only players of one group are connected by games, and can be compared."""
    tied_with: Sequence[str]
    """Those from whom it cannot be told apart, allowing for the number of pairs."""
    deals: int
    seats: int
    """More than its games, if it held several seats of one. Wins and losses count seats."""
    elo: float | None = None
    """None in a game of one seat, as are wins and losses."""
    wins: int | None = None
    losses: int | None = None
    by_role: Mapping[str, Estimate] = field(default_factory=dict)
    """Ratings. One that the games do not determine has no interval."""

    @property
    def rating(self) -> Estimate:
        return self.metrics["rating"]

    def as_dict(self) -> dict[str, Any]:
        own = ("rank", "group", "tied_with", "deals", "seats", "elo", "wins", "losses")
        by_role = {role: asdict(rating) for role, rating in self.by_role.items()}
        return (
            super().as_dict() | {name: getattr(self, name) for name in own} | {"by_role": by_role}
        )


@dataclass(frozen=True)
class Ranking(StoredResult):
    """The ranked players of one game and set of options. `ranking[name]` is one's standing."""

    section: Section = field(repr=False)
    runs: Sequence[str]
    games: int
    players: Sequence[Standing]
    advantages: Mapping[str, Estimate]
    """By side, in rating points."""
    teams: TeamResults | None = None
    """From those of its games that were played in the format teams."""
    listener: ListenerUsage | None = None
    deals: int = 0
    gaps: Mapping[tuple[str, str], Gap] = field(default_factory=dict, repr=False, compare=False)
    """For every two players of one group, the higher ranked first."""

    @property
    def metric(self) -> Metric:
        """What sets the rank: the rating or, in a game of one seat, the game's first metric."""
        return RATING if self.section.seats > 1 else self.section.metrics[0]

    @property
    def further_metrics(self) -> list[Metric]:
        """The game's metrics after the first. One that is by rival has a part for each player."""
        further = self.section.metrics[1:]
        parts = [one.against(each.name) for one in further if one.by_rival for each in self.players]
        return [*(metric for metric in further if not metric.by_rival), *parts]

    def __getitem__(self, name: str) -> Standing:
        return {standing.name: standing for standing in self.players}[name]

    def as_dict(self) -> dict[str, Any]:
        spent = [standing.spending for standing in self.players]
        if self.listener:
            spent.append(self.listener.spending)
        return {
            "game": self.section.game,
            "options": self.section.options,
            "rules": self.section.rules,
            "runs": list(self.runs),
            "games": self.games,
            "deals": self.deals,
            "metric": self.metric.name,
            "players": [standing.as_dict() for standing in self.players],
            "advantages": {side: asdict(each) for side, each in self.advantages.items()},
            "teams": self.teams and self.teams.as_dict(),
            **listener_fields(self.listener),
            "cost": total(spent).cost,
        }


@dataclass(frozen=True, kw_only=True)
class Tournament(Ranking):
    """The ranking of one run, with its bracket if it is a knockout."""

    run: str
    pairing: str
    bracket: Sequence[Tie]
    finished: bool
    folder: Path | None

    @property
    def champion(self) -> str | None:
        return next((tie.winner for tie in self.bracket if tie.round == "final"), None)

    def as_dict(self) -> dict[str, Any]:
        names = "run", "pairing", "finished", "champion", "warnings"
        own = {name: getattr(self, name) for name in names}
        return own | super().as_dict() | {"bracket": [tie._asdict() for tie in self.bracket]}


@dataclass(frozen=True)
class Leaderboard(StoredResult):
    """The rankings of a store."""

    boards: Sequence[Ranking]

    def as_dict(self) -> dict[str, Any]:
        return {"boards": [board.as_dict() for board in self.boards], "warnings": self.warnings}
