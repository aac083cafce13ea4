"""The `Game` that each social game extends, and the options that they share."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import Record
from llm_envs.core.errors import UsageError
from llm_envs.core.types import Array
from llm_envs.games.social import table
from llm_envs.games.social.roles import Cast
from llm_envs.games.social.talk import MAX_ROUNDS

Talk = Annotated[
    int,
    Field(
        ge=0,
        le=MAX_ROUNDS,
        description=f"Rounds of discussion before each vote, 0 to {MAX_ROUNDS}."
        " With 0 there is no speech and there are no claims.",
    ),
]
Seat = Annotated[int | None, Field(ge=0, description="A seat's index.")]


class SocialGame(CompiledGame):
    cast: ClassVar[Cast]
    view_fields: ClassVar[Sequence[table.Field]]

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self.seats = options.players
        self.view_space = table.view_space(self.view_fields)
        self._view_type = table.view_dtype(self.view_fields)

    def named(self, view: Array) -> Record:
        """A numeric view's fields by name, as in `game.named(view)["alive"]`."""
        return view.view(self._view_type)[0]

    def seat_players(
        self, state: Record, standard: Sequence[int], scripted: Sequence[str] | None
    ) -> list[int]:
        """Prepare a zeroed state, leaving the game's own public fields at NONE. Gives the roles."""
        roles = list(standard if scripted is None else map(self.cast.roles.index, scripted))
        if len(roles) != self.seats:
            raise UsageError(
                f"roles: with players={self.seats} give {self.seats}, not {len(roles)}."
            )
        state["public"] = table.NONE
        state["players"] = self.seats
        state["alive"] = [seat < self.seats for seat in range(len(state["alive"]))]
        state["roles"][: self.seats] = roles
        state["roles_scripted"] = scripted is not None
        state["talk"] = self.options.talk
        if "cast" in state.dtype.names:
            state["cast"] = [roles.count(role) for role in range(len(self.cast.roles))]
        if "private" in state.dtype.names:
            state["private"] = table.NONE
        return roles

    def scripted_seat(self, key: str, seat: int | None) -> int:
        """NONE if the script leaves it open."""
        if seat is not None and seat >= self.seats:
            raise UsageError(f"{key}: seats run from 0 to {self.seats - 1}, not {seat}.")
        return table.NONE if seat is None else seat
