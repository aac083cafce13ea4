"""A round of betting: who acts, for how much, and when a raise reopens it."""

from llm_envs.compiled.events import Log, emit
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.events import EVERYONE
from llm_envs.games.poker.events import (
    Bet,
    Called,
    Checked,
    PostedAnte,
    PostedBlind,
    Raised,
    ToAct,
    TookBack,
)
from llm_envs.games.poker.table import (
    RAISE_SIZES,
    TURN,
    Betting,
    PublicTable,
    RaiseBlocked,
    all_seats,
)

FIXED_LIMIT_CAP = 4  # a bet and three raises
POT_QUARTERS = (2, 3, 4, 8)  # the raise sizes between the smallest and the largest
_MOST_RAISES_COUNTED = 127


@compiled
def post_antes(state: PublicTable, log: Log, small_blind: int) -> None:
    seat = small_blind
    for place in range(count_seats(state.live)):
        chips = min(state.antes[place], state.stacks[seat])
        if chips:
            _put_in(state, seat, chips)
            emit(log, EVERYONE, seat, PostedAnte(chips, chips, state.stacks[seat]))
        seat = next_among(state.live, seat)
    if not state.pot:
        return
    if state.antes_are_dead:
        state.dead_money = state.pot
    else:
        return_unmatched(state, log)
    for seat in all_seats(state):
        state.bets[state.street, seat] = 0  # An ante does not count towards a call.
        if state.antes_are_dead:
            state.committed[seat] = 0


@compiled
def post_blinds(state: PublicTable, log: Log, small_blind: int) -> int:
    """Post the blinds and open the betting. Returns the seat after which it starts."""
    seat, last_blind, largest_blind = small_blind, small_blind, 0
    for place in range(count_seats(state.live)):
        chips = min(state.blinds[place], state.stacks[seat])
        if chips:
            _put_in(state, seat, chips)
            emit(log, EVERYONE, seat, PostedBlind(chips, chips, state.stacks[seat]))
        if place == state.last_blind:
            last_blind = seat
        largest_blind = max(largest_blind, state.blinds[place])
        seat = next_among(state.live, seat)
    # The blind counts as a bet in full, even if its player could not post it all.
    open_round(state, largest_blind)
    for seat in all_seats(state):
        posted = state.bets[state.street, seat]
        # A blind that covers everybody else has nothing to decide.
        if posted and posted >= _deepest_rival(state, seat):
            state.to_act &= ~(1 << seat)
    return last_blind


@compiled
def open_round(state: PublicTable, blind: int) -> None:
    state.min_raise = state.big_bet if state.street >= TURN else state.small_bet
    state.bet = state.full_bet = blind
    state.full_bets = 1 if blind else 0
    state.acted = 0
    state.to_act = state.with_chips if blind or count_seats(state.with_chips) > 1 else 0


@inlined
def offer(state: PublicTable, log: Log, seat: int) -> None:
    """Work out the choices of the seat to act."""
    own_bet = state.bets[state.street, seat]
    all_in = own_bet + state.stacks[seat]
    deepest = _deepest_rival(state, seat)
    # A short big blind is called in full, unless nobody could match that.
    state.to_call = min(state.bet, max(deepest, own_bet), all_in) - own_bet
    state.raise_blocked = _why_no_raise(state, seat, all_in, deepest)
    state.largest_raise = 0
    for size in range(RAISE_SIZES):
        state.raise_sizes[size] = 0
    if state.raise_blocked == RaiseBlocked.NO:
        _size_raises(state, own_bet, all_in)
    emit(log, EVERYONE, seat, ToAct(state.to_call, state.raise_sizes[0], state.largest_raise))


@inlined
def check_or_call(state: PublicTable, log: Log, seat: int) -> None:
    _put_in(state, seat, state.to_call)
    total, stack = state.bets[state.street, seat], state.stacks[seat]
    if state.to_call:
        emit(log, EVERYONE, seat, Called(state.to_call, total, stack))
    else:
        emit(log, EVERYONE, seat, Checked(0, total, stack))


@inlined
def bet_or_raise(state: PublicTable, log: Log, seat: int, total: int) -> None:
    chips = total - state.bets[state.street, seat]
    _put_in(state, seat, chips)
    if state.bet:
        emit(log, EVERYONE, seat, Raised(chips, total, state.stacks[seat]))
    else:
        emit(log, EVERYONE, seat, Bet(chips, total, state.stacks[seat]))
    if state.betting != Betting.FIXED_LIMIT:
        state.min_raise = max(state.min_raise, total - state.bet)
    elif 2 * (total - state.full_bet) >= state.min_raise:  # Half a bet counts as a whole one.
        state.full_bet = total
        state.full_bets += 1
    if state.raises[state.street, seat] < _MOST_RAISES_COUNTED:
        state.raises[state.street, seat] += 1
    state.bet = total
    state.to_act = state.with_chips


@compiled
def return_unmatched(state: PublicTable, log: Log) -> None:
    """Give back the part of the highest bet that nobody matched."""
    bettor, highest, second = 0, 0, 0
    for seat in all_seats(state):
        bet = state.bets[state.street, seat]
        second = max(second, min(bet, highest))
        if bet > highest:
            bettor, highest = seat, bet
    if highest > second:
        _put_in(state, bettor, second - highest)
        emit(log, EVERYONE, bettor, TookBack(highest - second, second, state.stacks[bettor]))


@inlined
def _put_in(state: PublicTable, seat: int, chips: int) -> None:
    """Move chips from the seat's stack to the pot, or back if they are negative."""
    state.stacks[seat] -= chips
    state.bets[state.street, seat] += chips
    state.committed[seat] += chips
    state.pot += chips
    if state.stacks[seat]:
        state.with_chips |= state.live & (1 << seat)
    else:
        state.with_chips &= ~(1 << seat)


@inlined
def _why_no_raise(state: PublicTable, seat: int, all_in: int, deepest: int) -> RaiseBlocked:
    fixed_limit = state.betting == Betting.FIXED_LIMIT
    if all_in <= state.bet:
        return RaiseBlocked.TOO_SHORT
    if deepest <= state.bet:
        return RaiseBlocked.NOBODY_TO_CALL
    if fixed_limit and state.full_bets >= FIXED_LIMIT_CAP:
        return RaiseBlocked.CAPPED
    # What the seat faces since it acted must add up to a full raise, or in fixed limit to half.
    faced = state.bet - state.bets[state.street, seat]
    reopens = (state.min_raise + 1) // 2 if fixed_limit else state.min_raise
    if state.acted >> seat & 1 and faced < reopens:
        return RaiseBlocked.NOT_REOPENED
    return RaiseBlocked.NO


@inlined
def _size_raises(state: PublicTable, own_bet: int, all_in: int) -> None:
    """Offer the smallest raise, the largest, and the shares of the pot that lie between them."""
    pot_after_call = state.pot + state.bet - own_bet
    if state.betting == Betting.FIXED_LIMIT:
        smallest = largest = min(state.full_bet + state.min_raise, all_in)
    else:
        smallest, largest = min(state.bet + state.min_raise, all_in), all_in
        if state.betting == Betting.POT_LIMIT:
            largest = min(max(smallest, state.bet + pot_after_call), all_in)
    state.raise_sizes[0] = previous = smallest
    for size in range(len(POT_QUARTERS)):
        total = pot_raise(state.bet, pot_after_call, size)
        if previous < total < largest:
            state.raise_sizes[size + 1] = previous = total
    if largest > smallest:
        state.raise_sizes[RAISE_SIZES - 1] = largest
    state.largest_raise = largest


@inlined
def pot_raise(bet: int, pot_after_call: int, size: int) -> int:
    """The total of a raise by one of the POT_QUARTERS."""
    return bet + pot_after_call * POT_QUARTERS[size] // 4


@inlined
def _deepest_rival(state: PublicTable, seat: int) -> int:
    """The most that any other live seat can have bet by the end of this round."""
    rivals, deepest = state.live & ~(1 << seat), 0
    for rival in all_seats(state):
        all_in = state.bets[state.street, rival] + state.stacks[rival]
        if rivals >> rival & 1:
            deepest = max(deepest, all_in)
    return deepest
