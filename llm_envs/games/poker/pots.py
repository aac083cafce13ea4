"""The showdown, and the sharing out of the main and side pots."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE
from llm_envs.games.poker.dealing import as_set, packed
from llm_envs.games.poker.evaluator import strength
from llm_envs.games.poker.events import HandRanked, Showed, Won
from llm_envs.games.poker.table import (
    MAX_PLAYERS,
    Table,
    all_seats,
)


@compiled
def show_hands(state: Table, log: Log) -> None:
    seat = state.button
    for _ in range(count_seats(state.live)):
        seat = next_among(state.live, seat)
        if not state.conceded[seat]:
            emit(log, EVERYONE, seat, Showed(packed(state.hole_cards[seat], 0, state.hand_size)))


@compiled
def rank_hands(state: Table, log: Log) -> None:
    board = as_set(state.board, state.board_size)
    for seat in all_seats(state):
        if not state.live >> seat & 1:
            continue
        if state.conceded[seat]:
            state.strengths[seat] = -state.conceded[seat]
        else:
            hand = as_set(state.hole_cards[seat], state.hand_size)
            state.strengths[seat] = strength(hand | board)
            emit(log, EVERYONE, seat, HandRanked(state.strengths[seat]))


@compiled
def award_pots(state: Table, log: Log) -> None:
    """Award a pot for each different amount that the live seats have put in, smallest first."""
    pots, contenders = 0, state.live
    while contenders:
        pots, contenders = pots + 1, _shortest_stake(state, contenders)[1]
    awarded, contenders = 0, state.live
    for pot in range(pots):
        stake, deeper = _shortest_stake(state, contenders)
        # The last pot also has whatever folded seats put in beyond it.
        chips = (_chips_up_to(state, stake) if deeper else state.pot) - awarded
        winners = _best_hands(state, contenders)
        share, odd_chips = divmod(chips, count_seats(winners))
        seat = state.button
        for place in range(count_seats(winners)):
            seat = next_among(winners, seat)
            won = share + 1 if place < odd_chips else share
            state.stacks[seat] += won
            emit(log, EVERYONE, seat, Won(won, pot, pots))
        awarded, contenders = awarded + chips, deeper
    state.pot = 0


@compiled
def _shortest_stake(state: Table, seats: int) -> tuple[int, int]:
    """The least that any of these seats has in the pot, and those of them that have more."""
    stake, deeper = state.pot, 0
    for seat in all_seats(state):
        if seats >> seat & 1:
            stake = min(stake, state.committed[seat])
    for seat in all_seats(state):
        if state.committed[seat] > stake:
            deeper |= 1 << seat
    return stake, deeper & seats


@compiled
def _chips_up_to(state: Table, stake: int) -> int:
    """The chips that a seat with this stake can win."""
    chips = state.dead_money
    for seat in all_seats(state):
        chips += min(state.committed[seat], stake)
    return chips


@compiled
def _best_hands(state: Table, seats: int) -> int:
    """Those of the seats that tie for the best hand."""
    best, winners = -MAX_PLAYERS, 0  # No better than the first hand to be mucked.
    for seat in all_seats(state):
        if seats >> seat & 1:
            best = max(best, state.strengths[seat])
    for seat in all_seats(state):
        if state.strengths[seat] == best:
            winners |= 1 << seat
    return winners & seats
