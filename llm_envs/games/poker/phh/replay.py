"""Playing a recorded hand through the engine, which refuses what the rules do."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.record import view_as
from llm_envs.core.errors import UsageError
from llm_envs.core.state import NO_AMOUNT, OVER
from llm_envs.games.holdem.game import Holdem
from llm_envs.games.poker.base import script_cards
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.options import Options
from llm_envs.games.poker.phh.errors import Undecided, Unsupported
from llm_envs.games.poker.phh.reading import History
from llm_envs.games.poker.table import CALL, FOLD, MIN_RAISE, NO_CARD, Betting, RaiseBlocked, Table

MAX_TABLE_CHIPS = 10**9

_BETTING = {"NT": Betting.NO_LIMIT, "PT": Betting.POT_LIMIT, "FT": Betting.FIXED_LIMIT}
_WHY_NO_RAISE = {
    RaiseBlocked.TOO_SHORT: "the player has no more than the call",
    RaiseBlocked.NOBODY_TO_CALL: "nobody has chips to call a raise",
    RaiseBlocked.NOT_REOPENED: "a short all-in does not reopen the betting to one who has acted",
}
_ACTION = re.compile(
    r"d (?P<dealt>dh) p(?P<to>\d\d?) (?P<hole>\S+)|d (?P<street>db) (?P<board>\S+)"
    r"|p(?P<by>\d\d?) (?:(?P<plain>f|cc)|(?P<wager>cbr) (?P<total>\d{1,12}(?:\.\d{1,6})?)"
    r"|(?P<shown>sm)(?: (?P<cards>\S+))?)"
)


class _Action(NamedTuple):
    label: str
    verb: str
    seat: int
    argument: str


def finishing_stacks(history: History) -> list[Decimal]:
    """Each player's chips after the hand; an unknown stack stays infinite. See `net_winnings`."""
    return history.stacks_after(net_winnings(history))


def net_winnings(history: History) -> list[Decimal]:
    """What each player won or lost. A UsageError names any illegal action, and the rule.

    It is an `Undecided` if the history does not tell, and an `Unsupported` for a house rule.
    """
    actions = _read_actions(history)
    unit = _smallest_unit(history, actions)
    hand = _Replay(history, actions, unit)
    for action in actions:
        try:
            hand.play(action)
        except Undecided:
            raise
        except UsageError as error:
            raise type(error)(f"{action.label} is illegal: {error}.") from None
    return [chips * unit for chips in hand.finish()]


def _read_actions(history: History) -> list[_Action]:
    actions = []
    for number, text in enumerate(history.actions, 1):
        words, label = " ".join(text.partition("#")[0].split()), f"action {number}, {text[:60]!r},"
        if not words:
            continue
        if not (match := _ACTION.fullmatch(words)):
            raise UsageError(f"{label} is not an action of Texas Hold'em.")
        seat = int(match["to"] or match["by"] or 1) - 1
        if not 0 <= seat < len(history.starting_stacks):
            raise UsageError(f"{label} names a player who is not at the table.")
        verb = match["dealt"] or match["street"] or match["plain"] or match["wager"] or "sm"
        argument = match["hole"] or match["board"] or match["total"] or match["cards"] or ""
        actions.append(_Action(label, verb, seat, argument))
    return actions


def _wagers(history: History, actions: list[_Action]) -> list[Decimal]:
    """Every forced bet, size of bet, and bet or raise that the history names."""
    forced = [*history.antes, *map(abs, history.blinds_or_straddles)]
    made = [Decimal(action.argument) for action in actions if action.verb == "cbr"]
    return [*forced, history.min_bet, history.small_bet, history.big_bet, *made]


def _smallest_unit(history: History, actions: list[_Action]) -> Decimal:
    """What one chip is worth: 1, or a cent or less if any amount is not whole."""
    amounts = [*filter(Decimal.is_finite, history.starting_stacks), *_wagers(history, actions)]
    for unit in (Decimal(1), Decimal("0.01"), Decimal("0.0001")):
        if not any(amount % unit for amount in amounts):
            return unit
    raise UsageError("an amount has more than four decimal places.")


def _playing_stacks(history: History, actions: list[_Action], unit: Decimal) -> list[int]:
    """The stacks in chips. An unknown one outlasts all the wagers of the hand."""
    ample = 2 * sum(_wagers(history, actions)) + unit
    stacks = [int((each if each.is_finite() else ample) / unit) for each in history.starting_stacks]
    if sum(stacks) > MAX_TABLE_CHIPS:
        raise Unsupported(f"the stacks add up to more than {MAX_TABLE_CHIPS:,} chips.")
    return stacks


@cache
def _game(players: int) -> Holdem:
    return Holdem(Options(players=players))


class _Replay:
    def __init__(self, history: History, actions: list[_Action], unit: Decimal) -> None:
        self._unit, self._players = unit, len(history.starting_stacks)
        self._betting = _BETTING[history.variant]
        self._board_dealt = 0
        self._stacks = _playing_stacks(history, actions, unit)
        self._unknown_stack = [stack.is_infinite() for stack in history.starting_stacks]
        self._recorded_winners = [
            seat for seat, won in enumerate(history.winnings or ()) if won > 0
        ]
        game = _game(self._players)
        record = game.blank.copy()
        self._set_stakes(view_as(Table, record), history)
        self._set_cards(view_as(Table, record), actions)
        self._state = CompiledState(game, record, 0)
        self._table = self._state.fields
        # In PHH the blind does not count towards the cap, so a fourth raise may follow it.
        self._table.full_bets = 0

    def play(self, action: _Action) -> None:
        if action.verb == "dh":
            return
        state, table = self._state, self._table
        if (action.verb, action.seat) not in (("cc", state.turn), ("f", state.turn)):
            self._pass_idle_turn()
        if action.verb == "db":
            self._board_dealt += len(read_cards(action.argument))
            if self._board_dealt > table.board_size:
                raise self._out_of_turn()
        elif action.verb == "sm":
            if state.turn != OVER and table.live >> action.seat & 1:
                raise self._out_of_turn()
        elif state.turn != action.seat:
            raise self._out_of_turn()
        elif self._board_dealt < table.board_size:
            raise UsageError("the betting round is over, and the next card is not yet dealt")
        elif action.verb == "cbr":
            state.apply(MIN_RAISE, self._checked_total(Decimal(action.argument)))
        else:
            state.apply(FOLD if action.verb == "f" else CALL, NO_AMOUNT)

    def finish(self) -> list[int]:
        """Each seat's gain or loss in chips."""
        self._pass_idle_turn()
        if self._state.turn != OVER:
            raise Undecided(f"the history ends too soon: {self._waiting_for()}.")
        table = self._table
        live = self._live_seats()
        for stake in {table.committed[seat] for seat in live}:
            self._check_decided([seat for seat in live if table.committed[seat] >= stake])
        return [int(table.stacks[seat]) - stack for seat, stack in enumerate(self._stacks)]

    def _live_seats(self) -> list[int]:
        return [seat for seat in range(self._players) if self._table.live >> seat & 1]

    def _check_decided(self, contenders: list[int]) -> None:
        """Raise `Undecided` unless the history settles the pot that these seats play for."""
        holding = [seat for seat in contenders if seat not in self._mucked]
        if len(contenders) == 1 or len(holding) == 1:
            return
        shown = [seat for seat in holding if NO_CARD not in self._holes[seat]]
        if not shown:
            raise Undecided("none of those who play for a pot shows a hand.")
        for seat in holding:
            if seat not in shown and seat not in self._face_down:
                raise Undecided(f"p{seat + 1} neither shows nor mucks unknown cards.")
            if seat not in shown and seat in self._recorded_winners:
                raise Undecided(f"p{seat + 1} has winnings, with cards that are not recorded.")
        if len(self._board) < 5 or NO_CARD in self._board:
            raise Undecided("the showdown cannot be decided without the whole board.")

    def _chips(self, amount: Decimal) -> int:
        return min(int(abs(amount) / self._unit), MAX_TABLE_CHIPS)

    def _set_stakes(self, table: Table, history: History) -> None:
        # PHH lists forced bets as the engine does, small blind first, heads-up too.
        table.stacks[: self._players] = self._stacks
        lists = (history.antes, history.blinds_or_straddles)
        for chips, amounts in zip((table.antes, table.blinds), lists, strict=True):
            chips[:] = 0
            chips[: len(amounts)] = list(map(self._chips, amounts))
        blinds = [
            (blind, place) for place, blind in enumerate(history.blinds_or_straddles) if blind > 0
        ]
        # Without blinds, the first to act is left of the button.
        button = 0 if self._players == 2 else self._players - 1
        table.last_blind = max(blinds)[1] if blinds else button
        table.antes_are_dead = not history.ante_trimming_status
        table.betting = self._betting
        fixed = self._betting == Betting.FIXED_LIMIT
        table.small_bet = self._chips(history.small_bet if fixed else history.min_bet)
        table.big_bet = self._chips(history.big_bet if fixed else history.min_bet)

    def _set_cards(self, table: Table, actions: list[_Action]) -> None:
        known: list[set[int]] = [set() for _ in range(self._players)]
        dealt, self._board = [0] * self._players, []
        self._mucked, called_to_show = set(), set()
        for _, verb, seat, argument in actions:
            if verb == "db":
                self._board += read_cards(argument)
            elif verb in ("dh", "sm"):
                cards = [] if argument == "-" else read_cards(argument)
                known[seat] |= set(cards) - {NO_CARD}
                if verb == "dh":
                    dealt[seat] += len(cards)
                    self._check_dealt(seat, cards, dealt[seat])
                elif argument:
                    called_to_show.add(seat)
                else:
                    self._mucked.add(seat)
            if len(known[seat]) > 2:
                raise UsageError(f"p{seat + 1} shows other cards than were dealt.")
        self._holes = [[*cards, NO_CARD, NO_CARD][:2] for cards in known]
        if len(self._board) > 5:
            raise Unsupported("the board is dealt more than once.")
        script_cards(table, self._holes, self._board)
        # It takes both cards to win a showdown. They may come after an earlier `sm ????`.
        self._face_down = {seat for seat in called_to_show if len(known[seat]) < 2}
        for seat in self._face_down:
            table.conceded[seat] = 1
        for seat in self._mucked:
            table.conceded[seat] = 2  # loses even to a hand that stays face down

    @staticmethod
    def _check_dealt(seat: int, cards: list[int], so_far: int) -> None:
        if so_far > 2:
            raise UsageError(f"p{seat + 1} is dealt more than two cards.")
        if len(cards) == 2 and cards[0] == cards[1] != NO_CARD:
            raise UsageError(f"p{seat + 1} is dealt the same card twice.")

    def _pass_idle_turn(self) -> None:
        """Check for a player whose rivals are all in, since most sites leave that check out."""
        if self._state.turn != OVER and not self._state.allows(FOLD):
            self._state.apply(CALL, NO_AMOUNT)

    def _out_of_turn(self) -> UsageError:
        """The error for an action that passes over the seat to act."""
        table = self._table
        invested = (seat for seat in self._live_seats() if table.committed[seat])
        if (
            self._state.turn != OVER
            and table.street
            and any(self._unknown_stack[seat] for seat in invested)
        ):
            return Undecided("a player of unknown stack is all in, for an amount not recorded.")
        return UsageError(self._waiting_for())

    def _waiting_for(self) -> str:
        turn = self._state.turn
        return "the betting is over" if turn == OVER else f"it is p{turn + 1}'s turn to act"

    def _checked_total(self, amount: Decimal) -> int:
        table, total = self._table, int(amount / self._unit)
        smallest, largest = int(table.raise_sizes[0]), table.largest_raise
        everything = int(
            table.stacks[self._state.turn] + table.bets[table.street, self._state.turn]
        )
        if table.raise_blocked == RaiseBlocked.CAPPED:
            raise Unsupported("fixed limit is capped at four bets or raises a round")
        if table.raise_blocked:
            raise UsageError(_WHY_NO_RAISE[RaiseBlocked(table.raise_blocked)])
        if self._unknown_stack[self._state.turn] and table.bet < total < smallest:
            # Only an all-in may be so small, which tells us the stack.
            table.stacks[self._state.turn] -= everything - total
            self._stacks[self._state.turn] -= everything - total
            self._unknown_stack[self._state.turn] = False
            return total
        if total > everything:
            raise UsageError(f"the player's stack allows at most {everything * self._unit}")
        if self._betting == Betting.FIXED_LIMIT and total != smallest:
            raise UsageError(f"the fixed limit makes it exactly {smallest * self._unit}")
        if total < smallest:
            raise UsageError(f"the minimum bet or raise is to {smallest * self._unit}")
        if total > largest:
            raise UsageError(f"the pot limit allows a maximum of {largest * self._unit}")
        return total
