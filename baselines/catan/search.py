"""The search of one seat's turn, for the line of moves that leaves it likeliest to win.

It is breadth-first, by the game's own `legal` and `step`. A purchase brings with it the bank trades
that pay for it. Of each kind of move only the best few are followed, and moves made in another
order are followed once. A theft or a bought card is worth its mean over the cards that may come.
"""

import math
from typing import Annotated

import numpy as np

from llm_envs.baselines.catan.prospects import cards_missing, trade_towards
from llm_envs.baselines.catan.value import Appraiser, appraise
from llm_envs.compiled.events import Log
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import (
    Float64s,
    Int8s,
    Int16s,
    Int64,
    Record,
    Records,
    Shape,
    copy_record,
)
from llm_envs.compiled.views import NONE
from llm_envs.core.state import NO_AMOUNT
from llm_envs.games.catan import actions, rules
from llm_envs.games.catan.actions import (
    BUY_CARD,
    FIRST_BANK,
    FIRST_CITY,
    FIRST_DISCARD,
    FIRST_MONOPOLY,
    FIRST_OFFER,
    FIRST_PARTNER,
    FIRST_PLENTY,
    FIRST_ROAD,
    FIRST_ROBBER,
    FIRST_SETTLEMENT,
    PLAY_KNIGHT,
    PLAY_ROAD_BUILDING,
)
from llm_envs.games.catan.awards import total_points
from llm_envs.games.catan.pieces import CARD, CARD_COUNTS, CARD_KINDS, CITY, ROAD, SETTLEMENT
from llm_envs.games.catan.state import (
    BEFORE_ROLL,
    BUILDING,
    BY_KIND,
    BY_SEAT,
    DISCARDING,
    FINISHED,
    FIRST_ROADS,
    FIRST_SETTLEMENTS,
    FREE_ROADS,
    MOVING_ROBBER,
    CatanState,
)

MAX_LINES = 1000
OPENINGS = 5
"""How many sites are followed for a settlement of the set-up."""
_MOVES_KEPT = 16
_POINTS_IN_A_TURN = 3  # An award and a building.

# The kinds of move. Each is a range of actions, of which the best few are followed.
_KINDS = np.array(
    [
        # phase, purchase, first action, end, how many are followed, and how many near a win
        (BUILDING, CITY, FIRST_CITY, FIRST_ROAD, 1, 1),
        (BUILDING, SETTLEMENT, FIRST_SETTLEMENT, FIRST_CITY, 2, 4),
        (BUILDING, ROAD, FIRST_ROAD, FIRST_ROBBER, 3, 6),
        (BUILDING, CARD, BUY_CARD, BUY_CARD + 1, 1, 1),
        (BUILDING, NONE, FIRST_BANK, FIRST_SETTLEMENT, 1, 1),
        (BUILDING, NONE, PLAY_KNIGHT, PLAY_ROAD_BUILDING + 1, 2, 2),
        (BUILDING, NONE, FIRST_PLENTY, FIRST_MONOPOLY, 5, 15),
        (BUILDING, NONE, FIRST_MONOPOLY, FIRST_DISCARD, 2, 5),
        (FREE_ROADS, NONE, FIRST_ROAD, FIRST_ROBBER, 3, 6),
        (MOVING_ROBBER, NONE, FIRST_ROBBER, FIRST_OFFER, 1, 1),
        (DISCARDING, NONE, FIRST_DISCARD, FIRST_PARTNER, 2, 2),
        (FIRST_SETTLEMENTS, NONE, FIRST_SETTLEMENT, FIRST_CITY, OPENINGS, OPENINGS),
        (FIRST_ROADS, NONE, FIRST_ROAD, FIRST_ROBBER, 1, 1),
    ]
)
_ACTION_KEYS = np.random.default_rng(0).integers(2**50, size=actions.ACTIONS)


class Line(Record):
    """Some moves from the root, and where they lead."""

    state: CatanState
    length: Int64
    moves: Annotated[Int16s, Shape(_MOVES_KEPT)]
    key: Int64
    """The same for the same moves in any order."""
    chances: Annotated[Float64s, BY_SEAT]
    luck: Annotated[Float64s, BY_SEAT]
    """`state` holds one outcome of each draw. This is what their mean is worth beyond that."""


class Search(Record):
    appraiser: Appraiser
    lines: Annotated[Records[Line], Shape(MAX_LINES)]
    count: Int64
    paid: Line
    """A line, and the bank trades for its next purchase."""
    trial: Line
    outcomes: Annotated[Int8s, BY_KIND]
    mask: Annotated[Int8s, Shape(actions.ACTIONS)]
    log: Log


@compiled
def best_line(search: Search, root: CatanState) -> Line:
    """The best line of the seat on turn, which is good until the next search. It has no moves if
    the seat does best to end its turn."""
    seat, best = root.turn, search.lines[0]
    copy_record(best.state, root)
    best.state.offers_left, best.length, best.key = 0, 0, 0
    appraise(best.state, search.appraiser)
    for each in range(root.players):
        best.chances[each], best.luck[each] = search.appraiser.chances[each], 0.0
    search.count, index, most = 1, 0, -math.inf
    while index < search.count:
        line = search.lines[index]
        state = line.state
        if state.phase == FINISHED:
            return line
        # A discard ends the search, for what follows is another decision.
        ends = state.turn != seat or state.phase == BEFORE_ROLL
        ends |= root.phase == DISCARDING and state.phase != DISCARDING
        if (ends or state.phase == BUILDING) and line.chances[seat] > most:
            best, most = line, line.chances[seat]
        if not ends:
            _extend(search, line, index == 0)
        index += 1
    # Only a long discard can use up the lines before any is whole.
    return best if most > -math.inf else search.lines[search.count - 1]


@compiled
def _extend(search: Search, line: Line, is_root: bool) -> None:
    paid, state = search.paid, line.state
    # The network undervalues the first steps of a line that wins, as they spend cards for nothing.
    near_a_win = total_points(state, state.turn) >= state.target - _POINTS_IN_A_TURN
    for row in range(len(_KINDS)):
        kind = _KINDS[row]
        purchase, first_action = kind[1], kind[2]
        # A card does most when it is played before the turn's purchases.
        is_late_card = PLAY_KNIGHT <= first_action < FIRST_DISCARD and not is_root
        if kind[0] != state.phase or is_late_card:
            continue
        copy_record(paid, line)
        if purchase == NONE or _raise_price(search, purchase):
            width = min(kind[5] if near_a_win else kind[4], MAX_LINES - search.count)
            # A bank trade that pays for nothing must be worth having for itself.
            least = line.chances[state.turn] if first_action == FIRST_BANK else -math.inf
            _follow_best(search, first_action, kind[3], width, least)


@compiled
def _raise_price(search: Search, purchase: int) -> bool:
    """Trade with the bank in `search.paid`. False if it cannot afford the purchase even so."""
    state = search.paid.state
    hand, rates = state.hands[state.turn], state.rates[state.turn]
    while cards_missing(hand, purchase):
        trade = trade_towards(hand, rates, state.bank, purchase)
        if trade == NONE:
            return False
        _move(search, search.paid, trade)
    return True


@compiled
def _follow_best(search: Search, first_action: int, end: int, width: int, least: float) -> None:
    """Add the best `width` lines that are `search.paid` and one legal action of a range."""
    seat, trial, start = search.paid.state.turn, search.trial, search.count
    rules.legal(search.paid.state, seat, search.mask)
    for action in range(first_action, end if width else 0):
        key = search.paid.key + _ACTION_KEYS[action]
        if not search.mask[action] or _is_known(search, key, start):
            continue
        _try_move(search, action)
        if trial.chances[seat] <= least:
            continue
        if search.count < start + width:
            copy_record(search.lines[search.count], trial)
            search.count += 1
            continue
        worst = search.lines[start]
        for index in range(start + 1, search.count):
            if search.lines[index].chances[seat] < worst.chances[seat]:
                worst = search.lines[index]
        if trial.chances[seat] > worst.chances[seat]:
            copy_record(worst, trial)


@inlined
def _is_known(search: Search, key: int, count: int) -> bool:
    known = False
    for index in range(count):
        known |= search.lines[index].key == key
    return known


@compiled
def _move(search: Search, line: Line, action: int) -> None:
    rules.step(line.state, search.log, action, NO_AMOUNT)
    line.key += _ACTION_KEYS[action]
    if line.length < _MOVES_KEPT:
        line.moves[line.length] = action
        line.length += 1


@compiled
def _try_move(search: Search, action: int) -> None:
    """Make `search.trial` the line `search.paid` with one more move."""
    paid, trial, outcomes = search.paid, search.trial, search.outcomes
    chances, players = search.appraiser.chances, paid.state.players
    total = count_outcomes(paid.state, action, outcomes)
    for seat in range(players):
        paid.chances[seat] = paid.luck[seat]
    # Backwards, so that the line goes on with a bought card that cannot win by itself.
    for outcome in range(CARD_KINDS - 1, -1, -1):
        if outcomes[outcome]:
            copy_record(trial, paid)
            force_outcome(trial.state, action, outcome)
            _move(search, trial, action)
            appraise(trial.state, search.appraiser)
            for seat in range(players):
                paid.chances[seat] += chances[seat] * outcomes[outcome] / total
    for seat in range(players):
        trial.chances[seat] = paid.chances[seat]
        trial.luck[seat] = paid.chances[seat] - chances[seat]


@compiled
def count_outcomes(state: CatanState, action: int, outcomes: Int8s) -> int:
    """Write how many cards of each kind a move may draw, and give their sum."""
    victim = actions.robber_target(action)[1] if action >= FIRST_ROBBER else NONE
    total = 0
    for kind in range(CARD_KINDS):  # There are as many resources.
        if action == BUY_CARD:
            outcomes[kind] = CARD_COUNTS[kind] - state.played[kind] - state.cards[state.turn, kind]
        else:
            outcomes[kind] = int(kind == 0) if victim == NONE else state.hands[victim, kind]
        total += outcomes[kind]
    return total


@inlined
def force_outcome(state: CatanState, action: int, outcome: int) -> None:
    """Decide what card a move will draw, if it draws one."""
    if action == BUY_CARD:
        state.deck[state.deck_size - 1] = outcome
    elif action >= FIRST_ROBBER and actions.robber_target(action)[1] != NONE:
        state.next_steal = outcome
