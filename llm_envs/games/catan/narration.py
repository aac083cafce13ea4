"""Catan's events as sentences, and the text of a reader's position."""

from collections import deque
from functools import lru_cache

from llm_envs.compiled.views import NONE
from llm_envs.core.events import SPECTATOR, SPEECH, Event, agent_name
from llm_envs.core.wording import Narrator, speech_line
from llm_envs.games.catan import events
from llm_envs.games.catan.board import EDGE_NAMES, HARBOUR_NAMES, HEX_CORNERS, HEX_NAMES
from llm_envs.games.catan.names import bundle, exchange, harbour_name, hex_yield
from llm_envs.games.catan.pieces import (
    AWARD_NAMES,
    CARD_NAMES,
    RESOURCE_NAMES,
    RESOURCES,
    VICTORY_POINT,
)
from llm_envs.games.catan.position import Holdings, Position
from llm_envs.games.catan.state import ACCEPTED, REJECTED

MOST_NEWS = 20_000
"""In characters, for one turn. Past it the turn's first lines are left out."""

# The board and the seats' lines show these, or the events beside them imply them.
_NOT_NEWS = frozenset(("hex", "harbour", "road_length", "must_discard"))
_RINGS = [" ".join(map(str, ring)) for ring in HEX_CORNERS.tolist()]


def sentence(event: Event) -> str:
    """One event, told on its own."""
    match event.data:
        case events.HexLaid(tile, resource, number):
            return f"Hex {HEX_NAMES[tile]}: {hex_yield(resource, number)}."
        case events.HarbourLaid(harbour, resource):
            return f"Harbour {HARBOUR_NAMES[harbour]}: {harbour_name(resource)}."
        case events.BankRanShort(resource):
            return f"The bank runs short of {RESOURCE_NAMES[resource]}."
        case events.AwardMoved(award) if event.seat == NONE:
            return f"Nobody holds the {AWARD_NAMES[award]} now."
        case events.OfferLapsed(declined=False):
            return "All reject."
        case events.GameStalled(turns):
            return f"Nobody wins: no purchase or trade in {counted(turns, 'turn')}."
    return f"{agent_name(event.seat)} {_predicate(event.data)}."


@lru_cache(maxsize=4096, typed=True)
def _predicate(data: tuple[int, ...]) -> str:
    """What an event's seat does, without its name."""
    match data:
        case events.TurnBegan():
            return "starts a turn"
        case events.DiceRolled(first, second):
            return f"rolls {first + second}"
        case events.Produced(resource, amount):
            return f"gets {amount} {RESOURCE_NAMES[resource]}"
        case events.SettlementBuilt(corner):
            return f"builds settlement {corner}"
        case events.CityBuilt(corner):
            return f"builds city {corner}"
        case events.RoadBuilt(edge):
            return f"builds road {EDGE_NAMES[edge]}"
        case events.RoadMeasured(length):
            return f"has a road of length {length}"
        case events.AwardMoved(award, loser):
            origin = "" if loser == NONE else f" from {agent_name(loser)}"
            return f"takes the {AWARD_NAMES[award]}{origin}"
        case events.MustDiscard(amount):
            return f"must discard {counted(amount, 'card')}"
        case events.ResourceDiscarded(resource):
            return f"discards 1 {RESOURCE_NAMES[resource]}"
        case events.RobberMoved(tile, victim):
            theft = "" if victim == NONE else f" and robs {agent_name(victim)}"
            return f"moves the robber to {HEX_NAMES[tile]}{theft}"
        case events.Stole(_, resource):
            return f"steals 1 {RESOURCE_NAMES[resource]}"
        case events.CardBought():
            return "buys a development card"
        case events.CardDrawn(card):
            return f"draws a {CARD_NAMES[card]} card"
        case events.CardPlayed(card):
            return f"plays a {CARD_NAMES[card]} card"
        case events.PlentyTaken(first, second):
            return f"takes {RESOURCE_NAMES[first]} and {RESOURCE_NAMES[second]}"
        case events.Monopolised(victim, resource, amount):
            return f"takes {amount} {RESOURCE_NAMES[resource]} from {agent_name(victim)}"
        case events.BankTraded(given, rate, taken):
            return f"gives the bank {rate} {RESOURCE_NAMES[given]} for 1 {RESOURCE_NAMES[taken]}"
        case events.Offered():
            return f"offers {exchange(data)}"
        case events.OfferAnswered(answer) if answer in (ACCEPTED, REJECTED):
            return "accepts" if answer == ACCEPTED else "rejects"
        case events.OfferAnswered():
            return f"counters, offering {exchange(data[1:])}"
        case events.Traded(partner):
            return f"gives {agent_name(partner)} {exchange(data[1:])}"
        case events.OfferLapsed():
            return "trades with nobody"
        case events.GameWon(points, cards):
            shown = f", showing {counted(cards, 'victory point card')}" if cards else ""
            return f"wins with {points} points{shown}"
    raise ValueError(f"{data!r} is not an event of Catan.")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def cards_in_words(cards: list[int]) -> str:
    pairs = zip(cards, CARD_NAMES, strict=True)
    return ", ".join(f"{count} {name}" for count, name in pairs if count)


def _all_rejected(event: Event) -> bool:
    return isinstance(event.data, events.OfferLapsed) and not event.data.declined


class TurnNews:
    """One turn's events, run together. Each speech has a line, and a rejection goes unsaid."""

    def __init__(self, heading: str) -> None:
        self.text = self._heading = heading
        self.speakers: set[int] = set()
        self._subject: int | None = None
        """The seat whose sentence is the last, and may go on."""
        self._after_speech = False
        self._discards = [0] * RESOURCES
        self._before_discards = ""

    def add(self, event: Event) -> None:
        data = event.data
        if isinstance(data, events.ResourceDiscarded):
            if not any(self._discards) or event.seat != self._subject:
                self._discards = [0] * RESOURCES
                self._before_discards = self._lead_in(event.seat)
            self._discards[data.resource] += 1
            self.text = f"{self._before_discards} discards {bundle(self._discards)}."
            return
        self._discards = [0] * RESOURCES
        if event.kind == SPEECH:
            self.text += f"\n{speech_line(event)}"
            self._subject, self._after_speech = None, True
            self.speakers.add(event.seat)
        elif event.seat == NONE or event.kind == "shortage" or _all_rejected(event):
            self.text = f"{self._lead_in(None)}{sentence(event)}"
        elif event.kind != "answer" or data[0] != REJECTED:
            self.text = f"{self._lead_in(event.seat)} {_predicate(data)}."
        if len(self.text) > MOST_NEWS:
            latest = self.text[-MOST_NEWS // 2 :]
            # A cut inside a speech would let its words out of their quotes.
            _, found, whole_lines = latest.partition("\n")
            kept = whole_lines if found else latest.partition(". ")[2]
            self.text = f"{self._heading} (Its start is left out.)\n{kept}"

    def _lead_in(self, seat: int | None) -> str:
        """The text so far, up to where the seat's next predicate goes."""
        if seat is not None and seat == self._subject:
            return f"{self.text[:-1]},"
        gap = "\n" if self._after_speech else " "
        self._subject, self._after_speech = seat, False
        return f"{self.text}{gap}{'' if seat is None else agent_name(seat)}"


class CatanNarrator(Narrator):
    """The board, a line for each seat, the last round's events and the reader's cards."""

    def __init__(self, players: int, reader: int) -> None:
        self._reader, self._position = reader, Position(players, reader)
        self._news = deque([TurnNews("Set-up:")], maxlen=players + 1)
        self._board = ""

    def hear(self, event: Event) -> None:
        self._position.hear(event)
        if event.kind == "turn":
            self._news.append(TurnNews(f"Turn {self._position.turn_number}:"))
        elif event.kind not in _NOT_NEWS:
            self._news[-1].add(event)

    def text(self) -> str:
        position = self._position
        self._board = self._board or _board(position)
        robber = position.hexes[position.robber]
        lines = [
            self._board,
            f"The robber is on {HEX_NAMES[robber.tile]} ({hex_yield(*robber[1:])}).",
            f"Bank: {bundle(position.bank)}. Deck: {position.deck_size}.",
            "",
            *(self._seat_line(seat, holdings) for seat, holdings in enumerate(position.seats)),
        ]
        if news := [turn.text for turn in self._last_round() if not turn.text.endswith(":")]:
            lines += ["", "The last round:", *news]
        lines += ["", self._status()]
        if self._reader != SPECTATOR:
            lines += self._own_lines(position.seats[self._reader])
        return "\n".join(lines)

    def _last_round(self) -> list[TurnNews]:
        """The latest turn of each seat, after the reader's last one if rivals spoke in it.

        A turn may end in forced moves, so the reader may not have been shown their answers.
        """
        turns, position = list(self._news), self._position
        if position.current == self._reader and turns[0].speakers - {self._reader}:
            return turns
        return turns[-len(position.seats) :]

    def _seat_line(self, seat: int, holdings: Holdings) -> str:
        is_own = seat == self._reader
        cards = counted(holdings.hand_size, "resource")
        if not is_own and any(holdings.known):
            unknown = holdings.hand_size - sum(holdings.known)
            cards += f" ({bundle(holdings.known)}{f', {unknown} unknown' if unknown else ''})"
        points = holdings.points if seat == self._position.winner else holdings.public_points
        parts = [
            counted(points, "point"),
            *(AWARD_NAMES[award] for award in holdings.awards),
            cards,
        ]
        if holdings.card_count:
            parts.append(counted(holdings.card_count, "development card"))
        if holdings.knights:
            parts.append(f"{counted(holdings.knights, 'knight')} played")
        if holdings.settlements:
            parts.append(f"settlements {' '.join(map(str, sorted(holdings.settlements)))}")
        if holdings.cities:
            parts.append(f"cities {' '.join(map(str, sorted(holdings.cities)))}")
        if holdings.roads:
            roads = " ".join([EDGE_NAMES[edge] for edge in sorted(holdings.roads)])
            parts.append(f"roads {roads} (length {holdings.road_length})")
        if thefts := holdings.robbed.get(self._reader):
            parts.append(f"robbed you {counted(thefts, 'time')}")
        if trades := holdings.traded_with.get(self._reader):
            parts.append(f"{counted(trades, 'trade')} with you")
        return f"{agent_name(seat)}{' (you)' if is_own else ''}: {'; '.join(parts)}"

    def _status(self) -> str:
        position = self._position
        if position.is_over:
            winner = "nobody" if position.winner == NONE else agent_name(position.winner)
            return f"The game is over: {winner} has won."
        if not position.turn_number:
            return "The set-up is under way."
        stage = "after" if position.dice else "before"
        return f"It is the turn of {agent_name(position.current)}, {stage} the roll."

    def _own_lines(self, own: Holdings) -> list[str]:
        position = self._position
        lines = [
            f"You are {agent_name(self._reader)}. Your hand: {bundle(own.known, ', ') or 'empty'}."
        ]
        if own.card_count:
            line = f"Your development cards: {cards_in_words(own.cards)}"
            if position.current == self._reader and any(position.new_cards):
                line += f" (bought this turn: {cards_in_words(position.new_cards)})"
            if own.cards[VICTORY_POINT]:
                line += f". With these you have {own.points} points"
            lines.append(f"{line}.")
        rates = zip(RESOURCE_NAMES, own.rates, strict=True)
        if len(set(own.rates)) == 1:
            lines.append(f"Your rate at the bank: {own.rates[0]}:1.")
        else:
            lines.append(f"Your rates at the bank: {', '.join(f'{n} {r}:1' for n, r in rates)}.")
        return lines


def _board(position: Position) -> str:
    hexes = [
        f"{HEX_NAMES[tile]} {hex_yield(resource, number)}: {_RINGS[tile]}"
        for tile, resource, number in sorted(position.hexes.values())
    ]
    harbours = ", ".join(
        f"{HARBOUR_NAMES[harbour]} {harbour_name(resource)}"
        for harbour, resource in sorted(position.harbours.items())
    )
    return "\n".join(["Hexes, each with its corners clockwise:", *hexes, f"Harbours: {harbours}."])
