"""What a hold'em view says of the line of play, and of the cards that would be played that way."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from llm_envs.baselines.poker.cfr.betting import Betting, Line
from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, HOLDINGS, all_buckets
from llm_envs.baselines.poker.cfr.situations import BIG_BLIND, BUTTON, MINE, MOVES, THEIRS
from llm_envs.baselines.poker.cfr.table import Tables
from llm_envs.core.types import Array
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import BITS
from llm_envs.games.poker.table import CALL, STREETS

# At each move, this share of a range is taken to have strayed from the table.
_STRAY = 0.02


def boards_of(view: Array) -> tuple[int, ...]:
    """The board on each street so far, as a set of cards."""
    board = int(BITS[view[layout.SEEN_CARDS : layout.TURN_CARD] > 0].sum())
    later = [int(BITS[int(64 * card) - 1]) for card in view[layout.TURN_CARD :][:2] if card]
    boards = [board - sum(later[dealt:]) for dealt in range(len(later) + 1)]
    return (0, *boards) if board else (0,)


def buckets_on(board: int, tables: Tables) -> Array:
    found = np.empty(len(HOLDINGS), np.uint8)
    all_buckets(board, tables.buckets, found)
    return found


def retrace(view: Array, chip: float) -> Line:
    """The betting before each move of the hand, ending with the one that the observer is to make.

    The view has each street's totals and counts of raises, but not their order. So raises of
    unknown size multiply the pot alike, and if both players raised as often, the button began.
    """
    chips = (view.astype(float) / chip).tolist()
    position = BUTTON if view[MINE + layout.BUTTON] else BIG_BLIND
    seats = (MINE, THEIRS) if position == BUTTON else (THEIRS, MINE)
    totals = [np.cumsum(chips[seat + layout.BETS :][:STREETS]).tolist() for seat in seats]
    stack = min(chips[seats[each] + layout.STACK] + totals[each][-1] for each in range(2))
    antes = chips[layout.POT] - totals[BUTTON][-1] - totals[BIG_BLIND][-1]
    blind = min(chips[layout.BIG_BLIND], stack)
    line = [Betting(stack, chips[layout.BIG_BLIND], antes, (blind / 2, blind))]

    present = int(view[layout.STREET :][:STREETS].argmax())
    for street in range(present + 1):
        button, big_blind = (int(4 * view[seat + layout.RAISES + street]) for seat in seats)
        count, mine = button + big_blind, totals[position][street]
        if street < present:
            first = BUTTON if button >= big_blind else BIG_BLIND
            levels = _even_raises(line[-1], mine, count)
        else:
            first = position ^ count % 2
            theirs = min(totals[1 - position][street], stack)
            levels = [*_even_raises(line[-1], mine, count - 1), theirs] if count else []
        if line[-1].turn != first:
            line.append(line[-1].call())
        for level in levels:
            line.append(line[-1].raise_to(level))
        while street < present and line[-1].street == street:
            line.append(line[-1].call())
    return tuple(line)


def ranges_after(line: Line, board: int, play: Callable[[Line], Array]) -> Array:
    """Each position's chance of each holding after `line`.

    `play` gives each holding's chance of each move at the end of a shorter line.
    """
    ranges = np.tile(HOLDING_BITS & board == 0, (2, 1)).astype(float)
    ranges /= ranges.sum(axis=1, keepdims=True)
    for moves, (before, after) in enumerate(pairwise(line), 1):
        chances = play(line[:moves])
        if after.level > before.level:
            likelihood = _chance_of_raise(before, after.level, chances)
        else:
            likelihood = chances[:, CALL]
        prior = ranges[before.turn]
        posterior = prior * (likelihood + _STRAY * max(prior @ likelihood, 1e-6))
        ranges[before.turn] = posterior / posterior.sum()
    return ranges


def _even_raises(start: Betting, level: float, count: int) -> list[float]:
    if not count:
        return []
    growth = ((start.antes + 2 * level) / start.pot) ** (1 / count)
    return [*((start.pot * growth**done - start.antes) / 2 for done in range(1, count)), level]


def _chance_of_raise(before: Betting, level: float, chances: Array) -> Array:
    """A size that the table does not use here is a mix of those on either side."""
    moves = [move for move in range(CALL + 1, MOVES) if chances[:, move].any()]
    if not moves:
        return np.zeros(len(chances))
    # The pseudo-harmonic rule is linear in this measure of a raise.
    raises = np.array([*map(before.raise_level, moves), level]) - before.level
    *known, made = raises / (before.pot + raises)
    weights = [np.interp(made, known, np.equal(known, size)) for size in known]
    likelihood: Array = chances[:, moves] @ weights
    return likelihood
