"""A table rebuilt from the numeric view of its seat to act.

The view has each street's totals, but not the order of its moves. Who has still to act follows from
them. Two things may be guesses, and only with short stacks: the last full raise, if the seat cannot
make one, and how antes are shared among seats that could not pay them in full.
"""

from itertools import pairwise

import numpy as np

from llm_envs.compiled.seats import next_among
from llm_envs.core.errors import UsageError
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.betting import FIXED_LIMIT_CAP, POT_QUARTERS
from llm_envs.games.poker.table import (
    CALL,
    DISCARD,
    MIN_RAISE,
    NOT_DRAWN,
    STREETS,
    TURN,
    Betting,
    Table,
)


def reconstruct(state: Table, view: Array, mask: Mask) -> None:
    """The seats are numbered as in an unscripted game that nobody has left."""
    players = state.players
    chips = np.rint(view.astype(float) / state.chip_scale).astype(np.int64)
    blocks = slice(layout.SEATS, layout.size(players))
    state.hand = state.hands - round(float(view[layout.HANDS_LEFT]) * state.hands)
    state.street = int(view[layout.STREET : layout.HANDS_LEFT].argmax())
    state.button = (state.hand - 2) % players
    to_button = int(view[blocks][layout.BUTTON :: layout.SEAT_SIZE].argmax())
    state.turn = (state.button - to_button) % players
    flags, amounts = (
        np.roll(each[blocks].reshape(players, -1), state.turn, axis=0) for each in (view, chips)
    )
    state.stacks[:players] = amounts[:, layout.STACK]
    state.bets[:, :players] = amounts[:, layout.BETS :][:, :STREETS].T
    state.raises[:, :players] = 4 * flags[:, layout.RAISES :].T
    state.drew[:players] = 8 * flags[:, layout.DREW] - 1
    state.live = _set_of(flags[:, layout.LIVE] > 0)
    state.with_chips = state.live & _set_of(state.stacks > 0)
    state.pot = chips[layout.POT]
    _read_cards(state, view)
    dealt_in = state.live | _set_of(state.stacks > 0)
    _read_stakes(state, dealt_in)
    if mask[CALL]:
        _read_choices(state, chips, mask)
        _read_round(state, dealt_in)
    else:
        state.to_act = state.live & _set_of(state.drew == NOT_DRAWN)


def _set_of(flags: Array) -> int:
    return sum(1 << seat for seat in np.flatnonzero(flags).tolist())


def _read_cards(state: Table, view: Array) -> None:
    own = np.flatnonzero(view[layout.OWN_CARDS : layout.SEEN_CARDS])[::-1]
    seen = np.flatnonzero(view[layout.SEEN_CARDS : layout.TURN_CARD]).tolist()
    on_board = (0, 3, 4, 5)[state.street]
    expected = on_board if state.is_holdem else max(state.drew[state.turn], 0)
    is_playing = state.live >> state.turn & 1 and state.live.bit_count() > 1
    if (len(own), len(seen)) != (state.hand_size, expected) or {*own} & {*seen} or not is_playing:
        raise UsageError("The observation is not that of a poker player who is to move.")
    state.hole_cards[:] = 0
    state.hole_cards[state.turn, : len(own)] = own
    if state.is_holdem:
        later = [int(64 * card) - 1 for card in view[layout.TURN_CARD : layout.STREET] if card]
        state.board[: len(seen)] = [*(card for card in seen if card not in later), *later]
        state.board_size = len(seen)
    else:
        state.discards[state.turn, : len(seen)] = seen[::-1]


def _read_stakes(state: Table, dealt_in: int) -> None:
    """What each seat has put in. The antes are the part of the pot that nobody bet."""
    state.committed[:] = state.bets.sum(axis=0)
    seats = [seat for seat in range(state.players) if dealt_in >> seat & 1]
    in_full = [seat for seat in seats if state.stacks[seat] or state.committed[seat]]
    if len(in_full) < 2:
        in_full = []  # The one deep seat took back what nobody matched.
    state.committed[in_full] += state.antes[0]
    short = [seat for seat in seats if seat not in in_full]
    rest = state.pot - int(state.committed.sum())
    for paid, seat in enumerate(short):
        state.committed[seat] += (rest + paid) // len(short)
    state.starting_stacks[:] = state.stacks + state.committed
    small_blind = state.button if len(seats) == 2 else next_among(dealt_in, state.button)
    state.big_blind_seat = next_among(dealt_in, small_blind)


def _read_choices(state: Table, chips: Array, mask: Mask) -> None:
    bets = state.bets[state.street]
    state.bet = max(bets.max(), 0 if state.street else state.big_blind)
    state.to_call, smallest, state.largest_raise = chips[layout.TO_CALL : layout.SEATS]
    pot_after_call = state.pot + state.bet - int(bets[state.turn])
    shares = [state.bet + pot_after_call * quarters // 4 for quarters in POT_QUARTERS]
    totals = [smallest, *shares, state.largest_raise]
    state.raise_sizes[:] = np.where(mask[MIN_RAISE:DISCARD], totals, 0)

    state.min_raise = state.big_bet if state.street >= TURN else state.small_bet
    can_raise_in_full = 0 < smallest < bets[state.turn] + state.stacks[state.turn]
    if state.betting == Betting.FIXED_LIMIT:
        state.full_bet = smallest - state.min_raise if can_raise_in_full else state.bet
        most = FIXED_LIMIT_CAP - 1 if smallest else FIXED_LIMIT_CAP
        state.full_bets = min(-(-state.full_bet // state.min_raise), most)
    elif can_raise_in_full:
        state.min_raise = smallest - state.bet
    else:
        floor = 0 if state.street else state.big_blind
        levels = sorted({floor, *bets[bets > floor].tolist()})
        steps = [high - low for low, high in pairwise(levels)]
        state.min_raise = max(state.min_raise, smallest - state.bet, *steps)


def _read_round(state: Table, dealt_in: int) -> None:
    """Who has acted, and who has yet to."""
    last = state.button if state.street else state.big_blind_seat
    count = (last - state.turn) % state.players + 1
    behind = [(state.turn + step) % state.players for step in range(count)]
    not_reached = sum(1 << seat for seat in behind)
    bets, raises = state.bets[state.street], state.raises[state.street]
    # The turn comes round a second time only if this seat, or one behind it, has raised.
    state.acted = dealt_in if raises[behind].any() else dealt_in & ~not_reached
    waiting = _set_of(bets < state.bet) if raises.any() else not_reached
    if not state.street:
        deepest = max(np.delete(state.stacks + bets, last))
        if not raises.any() and bets[last] >= deepest:
            waiting &= ~(1 << last)  # A blind that covers everybody else has nothing to decide.
    state.to_act = waiting & state.with_chips | 1 << state.turn
