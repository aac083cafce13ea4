"""The numeric view of a game whose state keeps each seat's private fields in `secrets`."""

from llm_envs.compiled.jit import Record, compiled, copy_bytes
from llm_envs.core.types import Array


@compiled
def observe(state: Record, seat: int, view: Array) -> None:
    shown = len(state.public)
    copy_bytes(view, state.public, shown)
    copy_bytes(view[shown:], state.private[seat], len(view) - shown)
