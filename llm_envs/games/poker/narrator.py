"""A poker table in words, kept up from the public events."""

from functools import cache

from llm_envs.core.events import SPECTATOR, SPEECH, Event, agent_name
from llm_envs.core.narration import SharedNarrator
from llm_envs.core.wording import speech_line
from llm_envs.games.poker.cards import hand_name, unpacked
from llm_envs.games.poker.choices import amounts
from llm_envs.games.poker.table import MAX_PLAYERS

RECENT_CHAT = 10
RECENT_ACTIONS = 40
STREET_NAMES = {2: ("Preflop", "Flop", "Turn", "River"), 5: ("First round", "Draw", "Second round")}

_AGENTS = [agent_name(seat) for seat in range(MAX_PLAYERS)]
_WAGERS = {"ante": "antes", "blind": "posts", "call": "calls", "bet": "bets", "raise": "raises to"}


@cache
def position(place: int, players: int) -> str:
    """`place` counts from the button's left."""
    if players == 2:
        return ("big blind", "button and small blind")[place]
    if place < 2:
        return ("small blind", "big blind")[place]
    from_button = players - 1 - place
    if place == 2 and from_button:
        return "under the gun"
    late = ("button", "cutoff", "hijack", "lojack")
    return late[from_button] if from_button < len(late) else f"under the gun +{place - 2}"


def deed(event: Event) -> str:
    """What a seat did or got, as a clause."""
    kind, _, seat, (first, second, third) = event
    who = _AGENTS[seat]
    if kind in _WAGERS:
        return _wager(kind, seat, first, second, third)
    if kind in ("fold", "check"):
        return f"{who} {kind}s"
    if kind == "return":
        return f"{who} takes back {first} unmatched"
    if kind == "draw":
        return f"{who} draws {first}" if first else f"{who} stands pat"
    if kind == "show":
        return _showing(seat, first)
    if kind == "rank":
        return f"{who} has {hand_name(first)}"
    pot = "" if third == 1 else f" from side pot {second}" if second else " from the main pot"
    return f"{who} wins {first}{pot}"


def _wager(kind: str, seat: int, chips: int, total: int, left: int) -> str:
    amount = total if kind == "raise" else chips
    return f"{_AGENTS[seat]} {_WAGERS[kind]} {amount}{'' if left else ' (all in)'}"


def _showing(seat: int, hand: int) -> str:
    return f"{_AGENTS[seat]} shows {unpacked(hand)}"


@cache
def _label(seat: int, place: str) -> str:
    return f"\n  {_AGENTS[seat]} ({place}): "


class PokerNarrator(SharedNarrator):
    """Each part of the text is rewritten when it changes, not each time that it is read."""

    def __init__(self, hands: int, hand_size: int) -> None:
        self._hands = hands
        self._streets = STREET_NAMES[hand_size]
        self._chat: list[str] = []
        self._talk = self._last_hand = self._result = self._board = self._table = ""

    def hear(self, event: Event) -> None:
        kind, seat, data = event.kind, event.seat, event.data
        self._table = ""
        if kind == "turn":
            self._turn, self._choices = seat, data
        elif kind in _WAGERS:
            chips, total, left = data
            self._pot += chips
            self._stacks[seat], self._lines[seat] = left, f"{self._labels[seat]}{left}"
            self._actions.append(_wager(kind, seat, chips, total, left))
        elif kind == "seat":
            self._seat(seat, position(data[1], data[2]), data[0])
        elif kind == "show":
            self._shown[seat] = _showing(seat, data[0])
        elif kind == "rank":
            self._result += f"; {self._shown[seat]}: {hand_name(data[0])}"
        elif kind == "street":
            self._begin_street(data[0], data[2])
        elif kind == "win":
            self._pay(seat, data[0])
            self._result += f"; {deed(event)}"
        elif kind == "hand":
            self._begin_hand(data[0])
        elif kind == SPEECH:
            self._chat = [*self._chat, speech_line(event)][-RECENT_CHAT:]
            self._talk = "\n\nRecent talk:\n" + "\n".join(self._chat)
        else:
            self._actions.append(deed(event))
            if kind == "fold":
                self._seat(seat, f"{self._positions[seat]}, folded", self._stacks[seat])
            elif kind == "return":
                self._pay(seat, data[0])

    def text_for(self, reader: int, secrets: list[Event]) -> str:
        table = self._table = self._table or self._describe_table()
        if reader not in self._positions:
            out = "" if reader == SPECTATOR else f"You are {_AGENTS[reader]}, and out of chips.\n"
            return out + table
        hand, discards, _ = secrets[-1].data
        cards = unpacked(hand)
        if discards:
            cards += f" (you discarded {unpacked(discards)})"
        choices = ""
        if not self._result and self._turn == reader and self._street != "Draw":
            to_call, smallest, largest = self._choices
            wager = (
                f"Bet or raise: {amounts(smallest, largest)}" if smallest else "You cannot raise"
            )
            choices = f"\n\nTo call: {to_call}. {wager}."
        return (
            f"You are {_AGENTS[reader]} ({self._positions[reader]}). Your cards: {cards}"
            f"\n{table}{choices}"
        )

    def _begin_hand(self, number: int) -> None:
        if self._result:
            board = f" (board {self._board})" if self._board else ""
            self._last_hand = f"\n\nLast hand{board}: {self._result[2:]}."
        self._heading = f"Hand {number} of {self._hands}. " if self._hands > 1 else ""
        self._stacks: dict[int, int] = {}
        self._positions: dict[int, str] = {}
        self._labels: dict[int, str] = {}
        self._lines: dict[int, str] = {}
        self._shown: dict[int, str] = {}
        self._actions: list[str] = []
        self._pot = 0
        self._board = self._earlier = self._result = ""
        self._street = self._street_and_cards = self._streets[0]

    def _begin_street(self, number: int, new: int) -> None:
        if self._actions:
            self._earlier += self._this_street()
            self._actions.clear()
        self._street = self._street_and_cards = self._streets[number]
        if new:
            cards = unpacked(new)
            self._board = f"{self._board} {cards}" if self._board else cards
            self._street_and_cards += f" {cards}"

    def _seat(self, seat: int, place: str, stack: int) -> None:
        self._positions[seat], self._stacks[seat] = place, stack
        self._labels[seat] = label = _label(seat, place)
        self._lines[seat] = f"{label}{stack}"

    def _pay(self, seat: int, chips: int) -> None:
        self._seat(seat, self._positions[seat], self._stacks[seat] + chips)
        self._pot -= chips

    def _this_street(self) -> str:
        actions = self._actions
        if len(actions) > RECENT_ACTIONS:
            actions = ["...", *actions[-RECENT_ACTIONS:]]
        return f"\n{self._street_and_cards}: {', '.join(actions)}"

    def _describe_table(self) -> str:
        board = f"Board: {self._board}. " if self._board else ""
        latest = self._this_street() if self._actions else ""
        if self._result:
            latest += f"\nResult: {self._result[2:]}."
        else:
            board = f"{self._street}. {board}"
        return (
            f"{self._heading}{board}Pot: {self._pot}.\nChips behind:{''.join(self._lines.values())}"
            f"{self._earlier}{latest}{self._last_hand}{self._talk}"
        )
