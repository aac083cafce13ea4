"""A round of betting: who acts, for how much, and when a raise reopens it."""

from llm_envs.compiled.jit import Record, compiled, inlined
from llm_envs.compiled.log import emit
from llm_envs.core.events import EVERYONE
from llm_envs.games.poker.table import (
    MAX_PLAYERS,
    RAISES,
    Bar,
    Betting,
    Kind,
    all_seats,
    several,
)

MAX_WAGERS = 4  # fixed limit: a bet and three raises
POT_QUARTERS = (2, 3, 4, 8)


@compiled
def open_round(state: Record, blind: int) -> None:
    """A blind counts as the first bet in full, even if its player could not post it all."""
    state.increment = state.big_bet if state.street >= 2 else state.small_bet
    state.bet = state.full_bet = blind
    state.wagers = blind > 0
    state.acted = 0
    state.to_act = state.with_chips
    if blind == 0:
        state.to_act *= several(state.with_chips)
        return
    for seat in all_seats(state):
        posted = state.bets[0, seat]
        # A blind that covers everybody else has nothing to decide.
        if posted and posted >= _deepest_rival(state, seat):
            state.to_act &= ~(1 << seat)


@inlined
def offer(state: Record, log: Record, seat: int) -> None:
    """Work out the seat's choices."""
    bet, mine = state.bet, state.bets[state.street, seat]
    everything = mine + state.stacks[seat]
    deepest = _deepest_rival(state, seat)
    # A short big blind is called in full, unless nobody could match that.
    target = min(bet, max(deepest, mine))
    to_call, bar = min(target, everything) - mine, _bar(state, seat, mine, everything, deepest)

    pot_after_call = state.pot + bet - mine
    most = everything * (bar == Bar.NONE.value)
    if state.betting == Betting.FIXED_LIMIT.value:
        smallest = largest = min(state.full_bet + state.increment, most)
    else:
        smallest, largest = min(bet + state.increment, most), most
        if state.betting == Betting.POT_LIMIT.value:
            largest = min(most, max(smallest, bet + pot_after_call))
    state.to_call, state.bar, state.largest = to_call, bar, largest
    state.menu[0] = previous = smallest
    for index, quarters in enumerate(POT_QUARTERS):
        total = bet + (pot_after_call * quarters >> 2)
        state.menu[index + 1] = total * ((previous < total) & (total < largest))
        previous = max(previous, total)
    state.menu[RAISES - 1] = largest * (largest > smallest)
    emit(log, Kind.TURN, EVERYONE, seat, to_call, smallest, largest)


@inlined
def raise_to(state: Record, log: Record, seat: int, total: int) -> None:
    kind = Kind.RAISE if state.bet else Kind.BET
    if state.betting != Betting.FIXED_LIMIT.value:
        state.increment = max(state.increment, total - state.bet)
    elif 2 * (total - state.full_bet) >= state.increment:
        state.full_bet = total
        state.wagers += 1
    state.bet = total
    state.raises[state.street, seat] += state.raises[state.street, seat] < 127
    put_in(state, log, kind, seat, total - state.bets[state.street, seat])
    state.to_act = state.with_chips


@inlined
def put_in(state: Record, log: Record, kind: Kind, seat: int, chips: int) -> None:
    _move_chips(state, seat, chips)
    emit(log, kind, EVERYONE, seat, chips, state.bets[state.street, seat], state.stacks[seat])


@compiled
def return_unmatched(state: Record, log: Record) -> None:
    top, highest, second = 0, 0, 0
    for seat in all_seats(state):
        bet = state.bets[state.street, seat]
        second = max(second, min(bet, highest))
        top = seat if bet > highest else top
        highest = max(highest, bet)
    if highest > second:
        _move_chips(state, top, second - highest)
        emit(log, Kind.RETURN, EVERYONE, top, highest - second, second, state.stacks[top])


@inlined
def _move_chips(state: Record, seat: int, chips: int) -> None:
    state.stacks[seat] -= chips
    state.bets[state.street, seat] += chips
    state.committed[seat] += chips
    state.pot += chips
    has_chips = (state.stacks[seat] > 0) << seat
    state.with_chips = (state.with_chips & ~(1 << seat) | has_chips) & state.live


@inlined
def _bar(state: Record, seat: int, mine: int, everything: int, deepest: int) -> int:
    fixed = state.betting == Betting.FIXED_LIMIT.value
    if everything <= state.bet:
        return Bar.TOO_SHORT.value
    if deepest <= state.bet:
        return Bar.NOBODY_TO_CALL.value
    if fixed and state.wagers >= MAX_WAGERS:
        return Bar.CAPPED.value
    # What the seat faces since it acted must add up to a full raise, or in fixed limit to half.
    if state.acted >> seat & 1 and (state.bet - mine) * (1 + fixed) < state.increment:
        return Bar.NOT_REOPENED.value
    return Bar.NONE.value


@inlined
def _deepest_rival(state: Record, seat: int) -> int:
    """The most that any other live seat can have bet by the end of this round."""
    rivals, deepest = state.live & ~(1 << seat), 0
    # A loop of fixed length is unrolled. Any other is vectorised, which is slower for so few.
    for other in range(MAX_PLAYERS):
        if other == state.players:
            break
        total = state.bets[state.street, other] + state.stacks[other]
        deepest = max(deepest, total * (rivals >> other & 1))
    return deepest
