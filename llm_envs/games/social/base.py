"""The `Game` that each social game extends, and the options that they share."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from pydantic import Field

from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.record import as_bytes, dtype_of, size_of
from llm_envs.compiled.views import view_space
from llm_envs.core.errors import UsageError
from llm_envs.core.types import Array
from llm_envs.games.social.roles import Cast
from llm_envs.games.social.table import NONE, SocialState, Table
from llm_envs.games.social.talk import MAX_ROUNDS, RoleTable

Talk = Annotated[
    int,
    Field(
        ge=0,
        le=MAX_ROUNDS,
        description=f"Rounds of discussion before each vote, 0 to {MAX_ROUNDS}."
        " With 0 there is no speech and there are no claims.",
    ),
]
ScriptedSeat = Annotated[int | None, Field(ge=0, description="A seat's index.")]

StateT = TypeVar("StateT", bound=SocialState)


class SocialGame(CompiledGame[StateT]):
    cast: ClassVar[Cast]
    public_type: ClassVar[type[Table]]
    """The fields with which the state and every view begin."""
    view_type: ClassVar[type[Table]]
    max_votes: ClassVar[int]
    """The number of public votes in the longest game that the rules allow."""

    def __init__(self, options: Any) -> None:
        super().__init__(options)
        self.seats = options.players
        self.view_space = view_space(self.view_type)
        self._view_dtype = dtype_of(self.view_type)
        # A vote and all that goes with it take under a fifth of this, so no game is cut short.
        self.max_moves = self.max_votes * 10 * self.seats * (options.talk + 2)

    def named(self, view: Array) -> np.void:
        """A numeric view's fields by name, as in `game.named(view)["alive"]`."""
        named: np.void = view.view(self._view_dtype)[0]
        return named

    def seat_players(
        self, state: StateT, standard: Sequence[int], scripted: Sequence[str] | None
    ) -> list[int]:
        """Write the shared fields of a zeroed state, and return the roles before the shuffle.

        The game's own public fields are left at NONE.
        """
        roles = list(standard if scripted is None else map(self.cast.roles.index, scripted))
        if len(roles) != self.seats:
            raise UsageError(
                f"roles: with players={self.seats} give {self.seats}, not {len(roles)}."
            )
        as_bytes(state)[: size_of(self.public_type)] = NONE
        state.players, state.talk = self.seats, self.options.talk
        state.alive[:] = [seat < self.seats for seat in range(len(state.alive))]
        state.roles[: self.seats] = roles
        state.roles_scripted = scripted is not None
        if isinstance(state, RoleTable):
            state.cast[:] = [roles.count(role) for role in range(len(state.cast))]
        return roles

    def scripted_seat(self, key: str, seat: int | None) -> int:
        """The seat that the set-up gives under `key`, checked, or NONE if it gives none."""
        if seat is not None and seat >= self.seats:
            raise UsageError(f"{key}: seats run from 0 to {self.seats - 1}, not {seat}.")
        return NONE if seat is None else seat
