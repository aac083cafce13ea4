"""Secret Hitler's options and scripted set-up."""

from typing import Annotated, Literal

from pydantic import Field

from llm_envs.core.settings import Settings
from llm_envs.games.secret_hitler.layout import MAX_DECKS, MAX_PLAYERS, MIN_PLAYERS
from llm_envs.games.social.base import Seat, Talk


class Options(Settings):
    players: int = Field(
        7, ge=MIN_PLAYERS, le=MAX_PLAYERS, description=f"{MIN_PLAYERS} to {MAX_PLAYERS}."
    )
    talk: Talk = 1
    theme: Literal["classic", "neutral"] = Field(
        "classic", description="classic, or neutral for the same game in other words."
    )


class Setup(Settings):
    roles: tuple[Literal["liberal", "fascist", "hitler"], ...] | None = Field(
        None, description="liberal, fascist or hitler for each seat."
    )
    first_president: Seat = None
    decks: tuple[Annotated[str, Field(pattern="^[LF]{3,17}$")], ...] | None = Field(
        None,
        max_length=MAX_DECKS,
        description='A list with the whole pile after each shuffle, top first, as "FFL...".',
    )
