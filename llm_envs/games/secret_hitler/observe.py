"""Secret Hitler's numeric view: the public fields, then the seat's share of the secrets."""

from typing import Annotated

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8, Int8s, copy_record, view_as
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.state import (
    BY_ELECTION,
    BY_SEAT,
    HAND,
    HITLER,
    MAX_ELECTIONS,
    SEAT,
    Public,
    SecretHitlerState,
)
from llm_envs.games.social.table import NONE, High


class View(Public):
    seat: Annotated[Int8, SEAT]
    roles: Annotated[Int8s, BY_SEAT, High(HITLER)]
    drawn: Annotated[Int8s, BY_ELECTION, High(HAND)]
    passed: Annotated[Int8s, BY_ELECTION, High(HAND - 1)]
    learned: Annotated[Int8s, BY_ELECTION, High(2**HAND - 1)]  # a party or a pile


@compiled
def observe(state: SecretHitlerState, seat: int, view: Array) -> None:
    copy_record(view_as(Public, view), state)
    seen = view_as(View, view)
    seen.seat = seat
    copy_record(seen.roles, state.known_roles[seat])
    for election in range(MAX_ELECTIONS):
        seen.drawn[election] = seen.passed[election] = seen.learned[election] = NONE
    for election in range(state.election + 1):
        if state.presidents[election] == seat:
            seen.drawn[election] = state.drawn[election]
            seen.learned[election] = state.learned[election]
            seen.passed[election] = state.passed[election]
        elif state.chancellors[election] == seat:
            seen.passed[election] = state.passed[election]
