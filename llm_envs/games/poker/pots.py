"""The showdown, and the sharing out of the main and side pots."""

from llm_envs.compiled.jit import Record, compiled
from llm_envs.compiled.log import emit
from llm_envs.core.events import EVERYONE
from llm_envs.games.poker.dealing import as_set
from llm_envs.games.poker.evaluator import COUNT, strength
from llm_envs.games.poker.table import Kind, all_seats, lowest, next_seat, several

_NO_LEVEL = 1 << 62


@compiled
def award(state: Record, log: Record) -> None:
    """There is a pot for each different amount that the live seats have put in."""
    if several(state.live):
        _rank_hands(state, log)
    pots, level = 0, _next_level(state, -1)
    while level != _NO_LEVEL:
        pots, level = pots + 1, _next_level(state, level)
    level, paid = -1, 0
    for pot in range(pots):
        level = _next_level(state, level)
        up_to_level = state.dead_money
        for seat in all_seats(state):
            up_to_level += min(state.committed[seat], level)
        chips = (up_to_level if pot < pots - 1 else state.pot) - paid
        paid += chips
        winners = _best(state, level)
        share, odd_chips = divmod(chips, COUNT[winners])
        seat = state.button
        for place in range(COUNT[winners]):
            seat = next_seat(winners, seat)
            won = share + (place < odd_chips)
            state.stacks[seat] += won
            emit(log, Kind.WIN, EVERYONE, seat, won, pot, pots)
    state.pot = 0


@compiled
def _rank_hands(state: Record, log: Record) -> None:
    board, seats = as_set(state.board, state.board_size), state.live
    while seats:
        seat = lowest(seats)
        seats &= seats - 1
        if state.conceded[seat]:
            state.strengths[seat] = -state.conceded[seat]
        else:
            state.strengths[seat] = strength(board | as_set(state.holes[seat], state.hand_size))
            emit(log, Kind.RANK, EVERYONE, seat, state.strengths[seat], 0, 0)


@compiled
def _next_level(state: Record, above: int) -> int:
    level = _NO_LEVEL
    for seat in all_seats(state):
        counts = (state.live >> seat & 1) & (state.committed[seat] > above)
        level = min(level, state.committed[seat] if counts else _NO_LEVEL)
    return level


@compiled
def _best(state: Record, level: int) -> int:
    """The seats with the best hand among those that reached `level`."""
    best, winners = -_NO_LEVEL, 0
    for seat in all_seats(state):
        contends = (state.live >> seat & 1) & (state.committed[seat] >= level)
        value = state.strengths[seat] if contends else -_NO_LEVEL
        winners = (winners if value <= best else 0) | (contends & (value >= best)) << seat
        best = max(best, value)
    return winners
