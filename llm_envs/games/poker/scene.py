"""What lies on a poker table, from the events that one reader has seen."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from llm_envs.core.events import SPEECH, Event, agent_name
from llm_envs.games.poker.cards import hand_name, unpacked


@dataclass
class Player:
    stack: int
    bet: int = 0
    paid: int = 0
    """In the whole hand, with the bet."""
    won: int = 0
    cards: str = ""
    """Empty if the reader has not seen them."""
    rank: str = ""
    deed: str = ""
    drew: int | None = None
    folded: bool = False


class Hand:
    """`events` begin with the deal."""

    def __init__(self, events: list[Event]) -> None:
        self.button, self.number = events[0].seat, events[0].data[0]
        self.players: dict[int, Player] = {}
        self.street = self.to_call = 0
        self.board = ""
        self.turn: int | None = None
        self._awarded: Counter[int] = Counter()
        for event in events[1:]:
            if event.kind != SPEECH:
                self._follow(event)

    @property
    def pot(self) -> int:
        return sum(player.paid for player in self.players.values())

    def pots(self) -> list[int]:
        """The main pot and the side pots, without the bets of this round."""
        if self._awarded:
            return list(self._awarded.values())
        players = self.players.values()
        gathered = [player.paid - player.bet for player in players]
        caps = {player.paid for player in players if not player.stack and not player.bet}
        totals = [sum(min(chips, cap) for chips in gathered) for cap in sorted(caps)]
        return [high - low for low, high in pairwise([0, *totals, sum(gathered)]) if high > low]

    def result(self) -> str:
        """Empty until the hand is over."""
        winners = sorted(self.players.items(), key=lambda item: -item[1].won)
        return "; ".join(
            f"{agent_name(seat)} wins {player.won:,}" + f" with {player.rank}" * bool(player.rank)
            for seat, player in winners
            if player.won
        )

    def _follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind == "seat":
            self.players[seat] = Player(first)
        elif kind == "street":
            self.street, self.board = first, unpacked(second)
            self._gather()
        elif kind == "turn":
            self.turn, self.to_call = seat, first
        elif kind == "win":
            self._gather()
            self._awarded[second] += first
            self.players[seat].won += first
            self.players[seat].stack += first
        else:
            _apply(self.players[seat], kind, first, second, third)

    def _gather(self) -> None:
        self.turn = None
        for player in self.players.values():
            player.bet, player.deed = 0, ""


def _apply(player: Player, kind: str, first: int, second: int, third: int) -> None:
    if kind in ("cards", "show"):
        player.cards = unpacked(first)
    elif kind == "rank":
        player.rank = hand_name(first)
    elif kind == "draw":
        player.drew = first
    elif kind == "return":
        player.paid, player.bet = player.paid - first, max(0, player.bet - first)
        player.stack = third
    elif kind in ("check", "fold"):
        player.deed, player.folded = kind, kind == "fold"
    else:
        player.paid, player.stack = player.paid + first, third
        if kind != "ante":
            player.bet, player.deed = second, kind


def latest_hands(events: list[Event]) -> list[Hand]:
    """The hand in play, and the one before it if there was one."""
    hands, end = [], len(events)
    for start in reversed(range(end)):
        if events[start].kind == "hand":
            hands.append(Hand(events[start:end]))
            end = start
            if len(hands) == 2:
                break
    return hands
