"""A seat's numeric view, which is its information state: all that it has seen, in order."""

from typing import Annotated

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8, Int8s, Record, Shape, view_as
from llm_envs.core.types import Array
from llm_envs.games.small_poker.rules import BOARD, MAX_ACTIONS, MAX_ROUNDS, NONE, Table


class View(Record):
    seat: Int8
    card: Int8
    board: Int8
    rival_card: Int8
    """NONE unless it was shown."""
    stakes: Annotated[Int8s, Shape(2)]
    history: Annotated[Int8s, Shape(MAX_ROUNDS, MAX_ACTIONS)]


@compiled
def observe(table: Table, seat: int, out: Array) -> None:
    view = view_as(View, out)
    view.seat, view.card = seat, table.cards[seat]
    view.board = table.cards[BOARD] if table.round > 0 else NONE
    view.rival_card = table.cards[1 - seat] if table.shown else NONE
    view.stakes[0], view.stakes[1] = table.stakes[0], table.stakes[1]
    for betting_round in range(MAX_ROUNDS):
        for index in range(MAX_ACTIONS):
            view.history[betting_round, index] = table.history[betting_round, index]
