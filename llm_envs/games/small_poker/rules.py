"""The rules of Kuhn and Leduc poker.

Two players ante one chip and get one card each. Seat 0 opens every round of betting, in which a bet
or raise has a fixed size. A public card comes before a second round. A card that pairs the public
one wins, and otherwise the higher rank. Each seat is paid its winnings in chips.
"""

from typing import Annotated, NamedTuple

from llm_envs.compiled.events import Log, emit, event, pay
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Bool, Int8, Int8s, Record, Shape
from llm_envs.compiled.rng import Stream, randint
from llm_envs.core.events import EVERYONE
from llm_envs.core.state import OVER
from llm_envs.core.types import Mask

FOLD, CALL, RAISE = range(3)
NONE = -1
ANTE = 1
BOARD = 2
"""The public card's place in `cards`, after the two seats'."""
MAX_ROUNDS, MAX_ACTIONS = 2, 4


class Table(Record):
    rng: Stream
    turn: Int8
    deck_size: Int8
    rounds: Int8
    most_bets: Int8
    """In one round, the opening bet included."""
    bet_sizes: Annotated[Int8s, Shape(MAX_ROUNDS)]
    cards: Annotated[Int8s, Shape(3)]
    """NONE until dealt, unless scripted. The suits of one rank lie together."""
    round: Int8
    bets: Int8
    acted: Int8
    """How many actions this round has had."""
    stakes: Annotated[Int8s, Shape(2)]
    history: Annotated[Int8s, Shape(MAX_ROUNDS, MAX_ACTIONS)]
    shown: Bool


STATE = Table


@event("card")
class Dealt(NamedTuple):
    card: int


@event("board")
class Board(NamedTuple):
    card: int


@event("action")
class Acted(NamedTuple):
    action: int
    faced_bet: bool
    stake: int
    """All that the seat now has in the pot."""


@event("show")
class Shown(NamedTuple):
    card: int


@event("win")
class Won(NamedTuple):
    chips: int
    """From the other seat. A split pot has no seat, and 0."""


@compiled
def start(table: Table, log: Log) -> None:
    deal(table)
    for seat in range(2):
        table.stakes[seat] = ANTE
        emit(log, 1 << seat, seat, Dealt(table.cards[seat]))


@compiled
def deal(table: Table) -> None:
    """Draw each card that is still open."""
    for place in range(table.rounds + 1):
        while table.cards[place] == NONE:
            card = randint(table.rng, table.deck_size)
            if card != table.cards[0] and card != table.cards[1] and card != table.cards[BOARD]:
                table.cards[place] = card


@compiled
def legal(table: Table, seat: int, mask: Mask) -> None:
    on_turn = seat == table.turn
    mask[FOLD] = on_turn and table.stakes[0] != table.stakes[1]
    mask[CALL] = on_turn
    mask[RAISE] = on_turn and table.bets < table.most_bets


@compiled
def step(table: Table, log: Log, action: int, amount: int) -> None:
    seat, rival = table.turn, 1 - table.turn
    faced_bet = table.stakes[seat] < table.stakes[rival]
    if action == CALL:
        table.stakes[seat] = table.stakes[rival]
    elif action == RAISE:
        table.stakes[seat] = table.stakes[rival] + table.bet_sizes[table.round]
        table.bets += 1
    table.history[table.round, table.acted] = action
    table.acted += 1
    emit(log, EVERYONE, seat, Acted(action, faced_bet, table.stakes[seat]))

    if action == FOLD:
        _award(table, log, rival)
    elif action == RAISE or table.acted == 1:
        table.turn = rival
    elif table.round + 1 < table.rounds:
        table.round += 1
        table.turn = table.bets = table.acted = 0
        emit(log, EVERYONE, NONE, Board(table.cards[BOARD]))
    else:
        _showdown(table, log)


@compiled
def _showdown(table: Table, log: Log) -> None:
    table.shown = True
    for seat in range(2):
        emit(log, EVERYONE, seat, Shown(table.cards[seat]))
    first, second = _strength(table, 0), _strength(table, 1)
    if first == second:
        table.turn = OVER
        emit(log, EVERYONE, NONE, Won(0))
    else:
        _award(table, log, 0 if first > second else 1)


@compiled
def _strength(table: Table, seat: int) -> int:
    suits = table.deck_size // 3
    rank: int = table.cards[seat] // suits
    is_pair = table.rounds > 1 and rank == table.cards[BOARD] // suits
    return rank + 3 if is_pair else rank


@compiled
def _award(table: Table, log: Log, winner: int) -> None:
    chips = table.stakes[1 - winner]
    table.turn = OVER
    pay(log, winner, chips)
    pay(log, 1 - winner, -chips)
    emit(log, EVERYONE, winner, Won(chips))
