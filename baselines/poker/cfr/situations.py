"""The public states that the table tells apart, and the moves that it chooses among.

A situation is read from the numeric view, not from a path through a betting tree, so every stack
and every line of play has one.
"""

import math

import numpy as np

from llm_envs.compiled.jit import compiled
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.table import CALL, FOLD, HALF_POT, MAX_RAISE, MIN_RAISE, POT, TWICE_POT

# The table's moves, as the game's actions and as shares of the pot. In the draw, a move is instead
# the number of cards to take.
ACTIONS = np.array([FOLD, CALL, HALF_POT, POT, TWICE_POT, MAX_RAISE])
POT_SHARES = np.array([0, 0, 0.5, 1, 2, np.inf])
MOVES = len(ACTIONS)
ALL_IN = MOVES - 1

# The effective stacks, in big blinds, that have a table each. Any other plays by the nearest.
DEPTHS = (2, 4, 7, 11, 17, 28, 50, 100, 200, 400)
_DEPTH_LIMITS = np.sqrt(np.multiply(DEPTHS[:-1], DEPTHS[1:]))

BUTTON, BIG_BLIND = 0, 1
MOST_RAISES = 3
MOST_DRAWN = 3
POT_BANDS = 20
# Depth, street, position, three facts about earlier streets, raises on this one, pot against stack.
SHAPE = (len(DEPTHS), 4, 2, 4, 4, 4, MOST_RAISES + 1, POT_BANDS)

MINE, THEIRS = layout.SEATS, layout.SEATS + layout.SEAT_SIZE


@compiled
def street_of(view: Array) -> int:
    street = 0
    while street < 3 and view[layout.STREET + street] == 0:
        street += 1
    return street


@compiled
def situation(view: Array) -> tuple[int, float, bool]:
    """The index into `SHAPE`, the bet faced as a share of the pot, and whether that is all in."""
    street = street_of(view)
    mine = theirs = 0.0
    for each in range(street + 1):
        mine += view[MINE + layout.BETS + each]
        theirs += view[THEIRS + layout.BETS + each]
    antes = view[layout.POT] - mine - theirs
    stack = min(mine + view[MINE + layout.STACK], theirs + view[THEIRS + layout.STACK])
    matched = min(max(mine, view[layout.BIG_BLIND]), stack)
    pot = antes + 2 * matched
    bet = max(min(theirs, stack) - matched, 0.0)

    # Antes make a game shallower, as larger blinds would.
    big_blinds, depth = stack / (view[layout.BIG_BLIND] + antes / 1.5), 0
    while depth < len(_DEPTH_LIMITS) and big_blinds > _DEPTH_LIMITS[depth]:
        depth += 1

    position = BUTTON if view[MINE + layout.BUTTON] else BIG_BLIND
    button, blind = (MINE, THEIRS) if position == BUTTON else (THEIRS, MINE)
    if view[blind + layout.DREW]:
        history = _aggressor(view, button, blind, 0) * 4 + _drawn(view, blind)
        history = history * 4 + _drawn(view, button)
    else:
        history = _aggressor(view, button, blind, street - 1) * 4
        history = (history + _aggressor(view, button, blind, street - 2)) * 4

    raises = int(4 * (view[MINE + layout.RAISES + street] + view[THEIRS + layout.RAISES + street]))
    band = min(int(2 * math.log2((antes + 2 * stack) / pot)), POT_BANDS - 1)
    index = ((depth * 4 + street) * 2 + position) * 64 + history
    index = (index * (MOST_RAISES + 1) + min(raises, MOST_RAISES)) * POT_BANDS + band
    return index, bet / pot, theirs >= stack


@compiled
def legal_action(move: int, view: Array, mask: Mask) -> int:
    """The game's action for a betting move, or the nearest one that the seat may take."""
    if move == FOLD:
        return FOLD if view[layout.TO_CALL] else CALL
    if move == CALL or not mask[MIN_RAISE]:
        return CALL
    action = int(ACTIONS[move])
    bet = view[MINE + layout.BETS + street_of(view)] + view[layout.TO_CALL]
    pot = view[layout.POT] + view[layout.TO_CALL]
    if bet + POT_SHARES[move] * pot >= view[layout.LARGEST_RAISE]:
        action = MAX_RAISE
    while not mask[action]:
        action -= 1
    return action


@compiled
def smaller_share(bet: float, smaller: float, larger: float) -> float:
    """How often to take a bet for the smaller of two sizes, all being shares of the pot.

    This is Ganzfried and Sandholm's pseudo-harmonic rule.
    """
    return (larger - bet) * (1 + smaller) / ((larger - smaller) * (1 + bet))


@compiled
def _aggressor(view: Array, button: int, blind: int, street: int) -> int:
    """0 if the button raised more on a street, 1 if nobody raised, 2 for a tie, 3 for the blind."""
    if street < 0:
        return 1
    lead = view[button + layout.RAISES + street] - view[blind + layout.RAISES + street]
    if lead:
        return 0 if lead > 0 else 3
    return 2 if view[button + layout.RAISES + street] else 1


@compiled
def _drawn(view: Array, seat: int) -> int:
    return min(max(int(8 * view[seat + layout.DREW]) - 1, 0), MOST_DRAWN)
