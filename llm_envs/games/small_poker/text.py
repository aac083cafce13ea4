"""Kuhn and Leduc poker in words: the rules, the position and the names of the moves."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from llm_envs.compiled.record import view_as
from llm_envs.core.events import SPECTATOR, Event, agent_name
from llm_envs.core.menus import MenuWording
from llm_envs.core.moves import Move
from llm_envs.core.narration import SharedNarrator
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator
from llm_envs.games.small_poker import parse
from llm_envs.games.small_poker.observe import View
from llm_envs.games.small_poker.position import Position
from llm_envs.games.small_poker.rules import CALL, FOLD, NONE, Acted, Board, Dealt, Shown, Won

_OPENING_NAMES, _ANSWERING_NAMES = ("fold", "check", "bet"), ("fold", "call", "raise")


class Variant(NamedTuple):
    title: str
    deck: tuple[str, ...]
    """From the lowest card to the highest, by name."""
    bet_sizes: tuple[int, ...]
    """By round."""
    most_bets: int
    """In one round."""


def action_name(action: int, faces_bet: bool) -> str:
    return (_ANSWERING_NAMES if faces_bet else _OPENING_NAMES)[action]


class SmallPokerWording(MenuWording):
    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.deck, self._bet_sizes = variant.deck, variant.bet_sizes
        self.rules = _rules(variant)

    def narrator(self, reader: int) -> Narrator:
        return _Narrator(self.deck)

    def narrate(self, event: Event) -> str:
        return _sentence(self.deck, event)

    def move_name(self, action: int, observation: Observation) -> str:
        return action_name(action, _faces_bet(observation))

    def move_note(self, name: str, observation: Observation) -> str:
        view = view_as(View, observation["observation"])
        to_call = int(max(view.stakes) - min(view.stakes))
        size = self._bet_sizes[int(view.board != NONE)]
        return {"call": f"{to_call}", "bet": f"{size}", "raise": f"by {size}"}.get(name, "")

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        view = view_as(View, observation["observation"])
        size, stake = self._bet_sizes[int(view.board != NONE)], int(max(view.stakes))
        return parse.mentions(text, _faces_bet(observation), size, stake)

    def move_details(self, fields: Mapping[str, Any]) -> str:
        return f"amount {fields['amount']}" if fields.get("amount") else ""

    def fallback(self, observation: Observation) -> Move:
        """Put in no more chips."""
        action = FOLD if _faces_bet(observation) else CALL
        return Move(action, name=self.move_name(action, observation))


class _Narrator(SharedNarrator):
    def __init__(self, deck: tuple[str, ...]) -> None:
        self._deck = deck
        self._public: list[Event] = []

    def hear(self, event: Event) -> None:
        self._public.append(event)

    def hear_all(self, events: list[Event]) -> None:
        self._public += events

    def text_for(self, reader: int, secrets: list[Event]) -> str:
        return _described(self._deck, reader, *secrets, *self._public)


@cache
def _described(deck: tuple[str, ...], reader: int, *events: Event) -> str:
    """A reader's text. These games have so few histories, some thousands, that all are kept."""
    at = Position()
    for event in events:
        at.hear(event)
    lines = [] if reader == SPECTATOR else [f"You are {agent_name(reader)}."]
    lines += [f"{agent_name(seat)} holds {deck[card]}." for seat, card in at.cards.items()]
    for number, actions in enumerate(at.rounds):
        if number and at.board is not None:
            lines.append(f"The public card is {deck[at.board]}.")
        told = " ".join(_sentence(deck, action) for action in actions)
        lines.append(f"Round {number + 1}: {told or 'no move yet.'}")
    stakes = (f"{agent_name(seat)} {stake}" for seat, stake in enumerate(at.stakes))
    lines.append(f"Chips in the pot: {', '.join(stakes)}.")
    if at.ending:
        lines.append(_sentence(deck, at.ending))
    return "\n".join(lines)


def _sentence(deck: tuple[str, ...], event: Event) -> str:
    who = agent_name(event.seat)
    match event.data:
        case Dealt(card):
            return f"{who} is dealt {deck[card]}."
        case Board(card):
            return f"The public card is {deck[card]}."
        case Acted(action, faced_bet):
            return f"{who} {action_name(action, faced_bet)}s."
        case Shown(card):
            return f"{who} shows {deck[card]}."
        case Won(chips) if chips:
            return f"{who} wins {_chips(chips)}."
    return "The pot is split."


def _faces_bet(observation: Observation) -> bool:
    return bool(observation["action_mask"][FOLD])


def _chips(count: int) -> str:
    return "1 chip" if count == 1 else f"{count} chips"


def _rules(variant: Variant) -> str:
    first_size, *later_sizes = map(_chips, variant.bet_sizes)
    if later_sizes:
        play = (
            "There are two rounds of betting, and between them one public card is turned up from"
            f" the deck. A bet or raise is {first_size} in the first round and {later_sizes[0]} in"
            " the second, and a round allows one bet and one raise. At the showdown, a card of the"
            " public card's rank wins; otherwise the higher rank does, and equal ranks split the"
            " pot. Suits (h, s) do not count."
        )
    else:
        play = (
            f"There is one round of betting. A bet is {first_size}, and cannot be raised. At the"
            " showdown the higher card wins."
        )
    return (
        f"{variant.title}, for two players. The deck is {', '.join(variant.deck)}; K is high and J"
        " low. Each player antes 1 chip and is dealt one private card. player_0 acts first in every"
        " round. A round ends when both have checked or a bet has been called, and a player who"
        f" folds loses the pot. {play} Win as many chips as you can on average."
    )
