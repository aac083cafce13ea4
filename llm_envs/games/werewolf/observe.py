"""Werewolf's numeric view: the public fields, then the seat's secrets."""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import copy_record, size_of, view_as
from llm_envs.core.types import Array
from llm_envs.games.werewolf.state import Public, Secrets, WerewolfState

_SECRETS_AT = size_of(Public)


class View(Secrets, Public):
    """The fields of the last base come first."""


@compiled
def observe(state: WerewolfState, seat: int, view: Array) -> None:
    copy_record(view_as(Public, view), state)
    copy_record(view[_SECRETS_AT:], state.secrets[seat])
