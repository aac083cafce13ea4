"""Secret Hitler's numeric view: the public fields, then the seat's share of the secrets."""

from llm_envs.compiled.jit import Record, compiled, copy_bytes
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.layout import MAX_ELECTIONS, MAX_PLAYERS, VIEW
from llm_envs.games.social.table import NONE


def named(view: Array) -> Record:
    """A view's fields by name, as in `named(view)["tracks"]`."""
    return view.view(VIEW)[0]


@compiled
def observe(state: Record, seat: int, view: Array) -> None:
    copy_bytes(view, state.public, len(state.public))
    seen = view.view(VIEW)[0]
    seen.seat = seat
    copy_bytes(seen.roles, state.known_roles[seat], MAX_PLAYERS)
    for election in range(MAX_ELECTIONS):
        seen.drawn[election] = seen.passed[election] = seen.learned[election] = NONE
    for election in range(state.election + 1):
        if state.presidents[election] == seat:
            seen.drawn[election] = state.drawn[election]
            seen.learned[election] = state.learned[election]
            seen.passed[election] = state.passed[election]
        elif state.chancellors[election] == seat:
            seen.passed[election] = state.passed[election]
