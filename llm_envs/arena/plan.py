"""What an evaluation will play. The plan and the models' replies decide every result."""

from typing import Any

from pydantic import Field

from llm_envs.core.settings import Settings

MAX_GAMES = 10_000_000


class Entrant(Settings):
    name: str
    source: str | dict[str, Any] | None


class Plan(Settings):
    format: int = Field(1, ge=1, le=1, description="The run was written by a later release.")
    game: str
    options: dict[str, Any]
    players: list[Entrant]
    against: Entrant | None
    games: int = Field(ge=1, le=MAX_GAMES, description=f"From 1 to {MAX_GAMES:,} for each player.")
    seed: int
    grade: bool
