"""What the `cfr` player tells apart in heads-up no-limit hold'em.

A *situation* is the public state in buckets: the street, position, how deep the stacks are against
the pot, the size of the bet to call, the raises so far and who raised last on the street before.
It is read from the state and not from a path through a betting tree, so that one strategy serves
any stack and any line of play.
"""

import numpy as np

from llm_envs.baselines.poker.equity import four_in_a_row, holdem_equity
from llm_envs.baselines.poker.reading import cards_at, of_seat, street_of
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, uniform
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import ALL_RANKS, COUNT, RANKS
from llm_envs.games.poker.table import CALL, FOLD, HALF_POT, MAX_RAISE, MIN_RAISE, POT

# The moves: fold, call, half the pot, the pot, all in.
MOVES = 5
HANDS = RANKS * RANKS
EQUITY_BUCKETS = 24
# Bets as a share of the pot. The first stands for no bet.
SIZES = np.array([0, 0.5, 1, 2, 4, 8, 16, 48])
DEPTHS = 10
MOST_RAISES = 3
SHAPE = (4, 2, DEPTHS, len(SIZES), MOST_RAISES + 1, 3)
SITUATIONS = int(np.prod(SHAPE))

_TRIALS = 400
_SHAPE = np.array(SHAPE)


@compiled
def situation(view: Array, stream: Stream) -> tuple[int, bool]:
    """Its index, and whether the bet is too small to fold to."""
    street, to_call = street_of(view), view[layout.TO_CALL]
    mine = of_seat(view, 0, layout.BETS + street)
    unmatched = max(of_seat(view, 1, layout.BETS + street) - mine - to_call, 0.0)
    pot = view[layout.POT] - unmatched
    behind = min(of_seat(view, 0, layout.STACK) - to_call, of_seat(view, 1, layout.STACK))
    depth = min(max(int(np.log2(behind / (pot + to_call)) + 3), 1), DEPTHS - 1) if behind > 0 else 0
    size = _translated(to_call / (pot - to_call), stream) if to_call > 0 else 0
    raises = min(_raises(view, 0, street) + _raises(view, 1, street), MOST_RAISES)
    leader = 0
    if street:
        ours, theirs = _raises(view, 0, street - 1), _raises(view, 1, street - 1)
        leader = 0 if ours + theirs == 0 else 1 if ours > theirs else 2

    index = street
    facing = max(size, np.int64(to_call > 0))
    button = np.int64(of_seat(view, 0, layout.BUTTON))
    for axis, value in enumerate((button, np.int64(depth), facing, raises, np.int64(leader))):
        index = index * _SHAPE[axis + 1] + value
    return index, size == 0


@compiled
def hand_bucket(view: Array, stream: Stream) -> int:
    """One of the 169 starting hands. After the flop, equity, and whether there is a draw."""
    hand, board = cards_at(view, layout.OWN_CARDS), cards_at(view, layout.SEEN_CARDS)
    if not board:
        low, high = np.flatnonzero(view[: layout.SEEN_CARDS])
        if low % 4 == high % 4:
            return int(high // 4 * RANKS + low // 4)
        return int(low // 4 * RANKS + high // 4)
    # Squaring spends more of the buckets on the strong hands, which play the large pots.
    bucket = int(holdem_equity(hand, board, 1, _TRIALS, stream) ** 2 * (EQUITY_BUCKETS - 1e-9))
    return bucket + EQUITY_BUCKETS * (street_of(view) < 3 and _has_draw(hand, board))


@compiled
def actions_for(view: Array, mask: Mask, actions: Array) -> None:
    """The engine's action for each move, or -1 where the move is left out."""
    street = street_of(view)
    small_raises = (
        mask[MAX_RAISE] and _raises(view, 0, street) + _raises(view, 1, street) < MOST_RAISES
    )
    actions[0] = FOLD if view[layout.TO_CALL] > 0 else -1
    actions[1] = CALL
    actions[2] = (HALF_POT if mask[HALF_POT] else MIN_RAISE) if small_raises else -1
    actions[3] = POT if small_raises and mask[POT] else -1
    actions[4] = MAX_RAISE if mask[MAX_RAISE] else MIN_RAISE if mask[MIN_RAISE] else -1


@compiled
def draw_move(weights: Array, actions: Array, stream: Stream) -> int:
    """One of the available moves, in proportion to its weight. Call if none has any."""
    total = 0.0
    for move in range(MOVES):
        total += weights[move] * (actions[move] >= 0)
    point = uniform(stream) * total
    for move in range(MOVES):
        point -= weights[move] * (actions[move] >= 0)
        if point < 0:
            return move
    return 1


@compiled
def play_strategy(view: Array, mask: Mask, stream: Stream, rows: Array, strategy: Array) -> int:
    index, too_small_to_fold = situation(view, stream)
    actions = np.empty(MOVES, np.int64)
    actions_for(view, mask, actions)
    action = actions[draw_move(strategy[rows[index], hand_bucket(view, stream)], actions, stream)]
    return CALL if too_small_to_fold and action == FOLD else int(action)


@compiled
def _translated(bet: float, stream: Stream) -> int:
    """A neighbouring size, by Ganzfried and Sandholm's pseudo-harmonic rule."""
    for index in range(1, len(SIZES)):
        low, high = SIZES[index - 1], SIZES[index]
        if bet < high:
            downwards = (high - bet) * (1 + low) / ((high - low) * (1 + bet))
            return index - 1 if uniform(stream) < downwards else index
    return len(SIZES) - 1


@compiled
def _raises(view: Array, place: int, street: int) -> int:
    return int(4 * of_seat(view, place, layout.RAISES + street))


@compiled
def _has_draw(hand: int, board: int) -> bool:
    """Four to a flush or to an open straight, with the help of the player's own cards."""
    ranks = board_ranks = 0
    for suit in range(4):
        own, shared = hand >> 16 * suit & ALL_RANKS, board >> 16 * suit & ALL_RANKS
        if own and COUNT[own | shared] == 4:
            return True
        ranks, board_ranks = ranks | own | shared, board_ranks | shared
    return four_in_a_row(ranks) > four_in_a_row(board_ranks)
