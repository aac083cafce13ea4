"""Tables that a seat cannot tell from the real one."""

from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.core.state import ALL_SEEING
from llm_envs.core.types import Array, Mask
from llm_envs.games.small_poker.observe import View
from llm_envs.games.small_poker.rules import BOARD, NONE, RAISE, Table, deal


@compiled
def redraw(table: Table, seat: int) -> None:
    if seat != ALL_SEEING and not table.shown:
        table.cards[1 - seat] = NONE
    if table.round == 0:
        table.cards[BOARD] = NONE
    deal(table)


def reconstruct(table: Table, view: Array, mask: Mask) -> None:
    seen = view_as(View, view)
    table.turn, table.round = seen.seat, int(seen.board != NONE)
    table.cards[seen.seat], table.cards[BOARD] = seen.card, seen.board
    table.stakes[:], table.history[:] = seen.stakes, seen.history
    actions = seen.history[table.round]
    table.acted, table.bets = int((actions != NONE).sum()), int((actions == RAISE).sum())
