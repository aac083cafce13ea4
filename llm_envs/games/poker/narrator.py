"""A poker table in words, kept up from the public events."""

from collections import deque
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
        chips = second if kind == "raise" else first
        return f"{who} {_WAGERS[kind]} {chips}" + ("" if third else " (all in)")
    if kind in ("fold", "check"):
        return f"{who} {kind}s"
    if kind == "return":
        return f"{who} takes back {first} unmatched"
    if kind == "draw":
        return f"{who} draws {first}" if first else f"{who} stands pat"
    if kind == "show":
        return f"{who} shows {unpacked(first)}"
    if kind == "rank":
        return f"{who} has {hand_name(first)}"
    pot = "" if third == 1 else f" from side pot {second}" if second else " from the main pot"
    return f"{who} wins {first}{pot}"


class PokerNarrator(SharedNarrator):
    _earlier: str

    def __init__(self, hands: int, hand_size: int) -> None:
        self._hands = hands
        self._streets = STREET_NAMES[hand_size]
        self._chat: deque[str] = deque(maxlen=RECENT_CHAT)
        self._last_hand = ""
        self._begin_hand(0)

    def hear(self, event: Event) -> None:
        kind, _, seat, data = event
        self._table = ""
        if kind == "turn":
            self._turn = event
        elif kind in _WAGERS or kind == "return":
            self._pot += self._stacks[seat] - data[2]
            self._stacks[seat] = data[2]
            self._actions.append(deed(event))
        elif kind == "seat":
            self._stacks[seat] = data[0]
            self._positions[seat] = position(data[1], data[2])
        elif kind == "street":
            self._earlier += self._this_street()
            self._actions.clear()
            self._board = unpacked(data[1])
            self._street = f"{self._streets[data[0]]} {unpacked(data[2])}".rstrip()
        elif kind == "show":
            self._shown[seat] = deed(event)
        elif kind == "rank":
            self._result.append(f"{self._shown[seat]}: {hand_name(data[0])}")
        elif kind == "win":
            self._stacks[seat] += data[0]
            self._pot -= data[0]
            self._result.append(deed(event))
        elif kind == "hand":
            if self._result:
                board = f" (board {self._board})" if self._board else ""
                self._last_hand = f"\n\nLast hand{board}: {'; '.join(self._result)}."
            self._begin_hand(data[0])
        elif kind == SPEECH:
            self._chat.append(speech_line(event))
        else:
            self._actions.append(deed(event))
            if kind == "fold":
                self._positions[seat] += ", folded"

    def text_for(self, reader: int, secrets: list[Event]) -> str:
        table = self._table = self._table or self._describe_table()
        if reader == SPECTATOR:
            return table
        if reader not in self._positions:
            return f"You are {_AGENTS[reader]}, and out of chips.\n{table}"
        hand, discards, _ = secrets[-1].data
        text = (
            f"You are {_AGENTS[reader]} ({self._positions[reader]}). Your cards: {unpacked(hand)}"
        )
        if discards:
            text += f" (you discarded {unpacked(discards)})"
        if self._result or self._turn.seat != reader or self._street == "Draw":
            return f"{text}\n{table}"
        to_call, smallest, largest = self._turn.data
        wager = f"Bet or raise: {amounts(smallest, largest)}" if smallest else "You cannot raise"
        return f"{text}\n{table}\n\nTo call: {to_call}. {wager}."

    def _begin_hand(self, number: int) -> None:
        self._heading = f"Hand {number} of {self._hands}. " if self._hands > 1 else ""
        self._stacks: dict[int, int] = {}
        self._positions: dict[int, str] = {}
        self._shown: dict[int, str] = {}
        self._pot = 0
        self._board = self._earlier = self._table = ""
        self._street = self._streets[0]
        self._actions: list[str] = []
        self._result: list[str] = []

    def _this_street(self) -> str:
        if not self._actions:
            return ""
        skipped = "..., " if len(self._actions) > RECENT_ACTIONS else ""
        return f"\n{self._street}: {skipped}{', '.join(self._actions[-RECENT_ACTIONS:])}"

    def _describe_table(self) -> str:
        board = f"Board: {self._board}. " if self._board else ""
        street = (
            ""
            if self._result
            else f"{self._street.partition(' ')[0] if self._board else self._street}. "
        )
        stacks = self._stacks
        seats = [
            f"\n  {_AGENTS[seat]} ({at}): {stacks[seat]}" for seat, at in self._positions.items()
        ]
        result = f"\nResult: {'; '.join(self._result)}." if self._result else ""
        chat = "\n\nRecent talk:\n" + "\n".join(self._chat) if self._chat else ""
        return (
            f"{self._heading}{street}{board}Pot: {self._pot}.\nChips behind:{''.join(seats)}"
            f"{self._earlier}{self._this_street()}{result}{self._last_hand}{chat}"
        )
