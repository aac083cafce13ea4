"""What a run will play. The plan and the models' replies decide every result."""

from typing import Any, Literal, TypeAlias

from pydantic import ConfigDict, Field

from llm_envs.core.scoring import Distribution, Margin, Metric
from llm_envs.core.settings import Settings

FORMAT = 1
MAX_GAMES = 10_000_000
MAX_PLAYERS = 200

Kind: TypeAlias = Literal["eval", "suite", "tournament", "play"]
Pairing: TypeAlias = Literal["round_robin", "mixed", "knockout"]


class Entrant(Settings):
    source: str | dict[str, Any] | None
    """What finds the player again, or None for an object from the caller's program."""
    is_model: bool
    personality: str | None = None
    template: str | None = None
    address: str | None = None
    """The server that a model's calls go to."""


class Section(Settings):
    """One game under one set of options, with all that reading its results takes."""

    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="strings")

    task: str
    game: str
    found_as: str
    """Its name, or module:Class for a user's own game."""
    rules: int
    options: dict[str, Any]
    changed_options: str
    """Those that differ from the defaults, as they are typed."""
    seats: int
    games: int
    """As asked for, before rounding."""
    most_deals: int | None
    players: list[str]
    against: str | None = None
    """Who takes the seats that the players leave."""
    ends: tuple[str, str] | None = None
    """The players that score 0 and 1 in an evaluation."""
    versions: dict[str, str]
    """For each player, a digest of all that shapes its play."""
    prompts: dict[str, str]
    """For each model, a digest of its prompt."""
    metrics: list[Metric]
    distribution: Distribution | None
    margin: Margin | None
    remarks: list[str]

    @property
    def evaluated(self) -> list[str]:
        """The players, then the yardsticks that are not among them."""
        return list(dict.fromkeys((*self.players, *(self.ends or ()))))


class Plan(Settings):
    model_config = ConfigDict(ser_json_inf_nan="strings")

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    release: str
    run: str
    started_at: float
    kind: Kind
    seed: int
    grade: bool
    entrants: dict[str, Entrant]
    sections: list[Section]
    pairing: Pairing | None = None
    precision: float | None = None
    suite: str | None = None
    """The version of the suite, for `eval all`."""

    @property
    def game(self) -> str:
        return "all" if self.kind == "suite" else self.sections[0].game
