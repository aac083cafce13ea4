"""Poker in words: the rules, the question, and what a named move means."""

from collections.abc import Iterator, Mapping
from typing import Any

from llm_envs.core.errors import InvalidReply
from llm_envs.core.events import Event, agent_name
from llm_envs.core.moves import Move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator, Wording
from llm_envs.games.poker import parse
from llm_envs.games.poker.cards import spelled, unpacked
from llm_envs.games.poker.choices import Choices
from llm_envs.games.poker.narrator import STREET_NAMES, PokerNarrator, deed, position
from llm_envs.games.poker.options import Options
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, MAX_RAISE, MIN_RAISE

_GAMES = {
    2: (
        "Texas Hold'em",
        "You get two private cards. There is betting before the flop (three shared cards), and"
        " after it, the turn and the river (one more each). The best five of seven cards win.",
    ),
    5: (
        "five-card draw",
        "You get five private cards. After a round of betting each player may replace up to five,"
        " and there is a second round. The best hand wins.",
    ),
}


class PokerWording(Wording):
    has_speech = True

    def __init__(self, options: Options, hand_size: int) -> None:
        self._options, self._hand_size = options, hand_size
        self.rules = self._rules()

    def narrator(self, reader: int) -> Narrator:
        return PokerNarrator(self._options.hands, self._hand_size)

    def narrate(self, event: Event) -> str:
        who, (first, second, third) = agent_name(event.seat), event.data
        if event.kind == "hand":
            return f"Hand {first} begins."
        if event.kind == "seat":
            return f"{who} ({position(second, third)}) has {first} chips."
        if event.kind == "cards":
            discard = f" discards {unpacked(second)} and" if second else ""
            return f"{who}{discard} holds {unpacked(first)}."
        if event.kind == "street":
            street = STREET_NAMES[self._hand_size][first]
            return f"{street}: {unpacked(second)}." if second else f"{street}."
        if event.kind == "turn":
            return f"{who} is to act" + (f", with {first} to call." if first else ".")
        return f"{deed(event)}."

    def move_name(self, action: int, observation: Observation) -> str:
        return self._choices(observation).name(action)

    def legal_moves(self, observation: Observation) -> list[str]:
        actions = observation["action_mask"].nonzero()[0].tolist()
        return list(map(self._choices(observation).name, actions)) if actions else []

    def lists_every_move(self, observation: Observation) -> bool:
        return not observation["action_mask"][MAX_RAISE]

    def move_pattern(self, observation: Observation) -> str:
        choices, mask = self._choices(observation), observation["action_mask"]
        fixed = [choices.name(action) for action in (FOLD, CALL) if mask[action]]
        return f"^({'|'.join(fixed)}|{choices.verb} [1-9][0-9]*)$"

    def question(self, observation: Observation) -> str:
        if _drawing(observation):
            return "Your move: 'stand pat' or 'discard <cards>'."
        choices, mask = self._choices(observation), observation["action_mask"]
        moves = [choices.name(action) for action in (FOLD, CALL) if mask[action]]
        if mask[MIN_RAISE]:
            moves.append(f"{choices.verb} {'<total>' if mask[MAX_RAISE] else choices.smallest}")
        return f"Your move: {' or '.join(map(repr, moves))}."

    def fallback(self, observation: Observation) -> Move:
        choices = self._choices(observation)
        action = DISCARD if _drawing(observation) else FOLD if choices.to_call else CALL
        return Move(action, name=choices.name(action))

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        find = parse.draws if _drawing(observation) else parse.bets
        return iter(find(text, self._choices(observation)))

    def move(self, name: str, observation: Observation) -> Move:
        choices, mask = self._choices(observation), observation["action_mask"]
        for action in mask.nonzero()[0].tolist():
            if choices.name(action) == name:
                return Move(action, name=name)
        if _drawing(observation):
            raise InvalidReply(
                f"Name exactly which cards to discard, from {spelled(choices.hand)}."
            )
        if name == "check":
            raise InvalidReply(f"You cannot check: it is {choices.to_call} to call.")
        if name == "fold":
            raise InvalidReply("Nobody can bet any more, so you can only check.")
        total = name.rpartition(" ")[2]
        problem = choices.amount_problem(int(total) if total.isdecimal() else -1)
        if problem:
            raise InvalidReply(f"That is not a legal amount of chips: {problem}.")
        return Move(MIN_RAISE, int(total), name=name)

    def move_details(self, fields: Mapping[str, Any]) -> str:
        for key in ("amount", "raise_to", "total", "size"):
            if key in fields and isinstance(fields[key], int | float | str):
                return f"amount {fields[key]}"
        for key in ("discard", "cards"):
            if isinstance(cards := fields.get(key), list | str):
                listed = " ".join(map(str, cards)) if isinstance(cards, list) else cards
                if key == "discard":
                    return f"discard {listed or 'none'}"
                return listed
        return ""

    def _choices(self, observation: Observation) -> Choices:
        return Choices(observation["observation"], self._options)

    def _rules(self) -> str:
        options = self._options
        name, course = _GAMES[self._hand_size]
        blind = options.big_blind
        late = "on the turn and river" if self._hand_size == 2 else "after the draw"
        limit = {
            "no_limit": "A raise adds at least the last full bet or raise, unless it is all in.",
            "pot_limit": "A raise adds at least the last full bet or raise, unless it is all in,"
            " and at most the pot after calling.",
            "fixed_limit": f"Bets and raises are {blind}, and {2 * blind} {late},"
            " up to four a round.",
        }[options.betting]
        ante = f", and everybody antes {options.ante}" if options.ante else ""
        length = (
            f"up to {options.hands} hands, with stacks carried over"
            if options.hands > 1
            else "one hand"
        )
        return (
            f"You are playing {options.betting.replace('_', '-')} {name} for {options.players}"
            f" players: {length}. Win as many chips as you can.\n{course}\n"
            f"The blinds are {options.small_blind} and {blind}{ante}. {limit} An amount is your"
            " total for the betting round, with what you have already put in on it.\n"
            "A card is its rank (2-9, T, J, Q, K, A) and suit (c, d, h, s)."
        )


def _drawing(observation: Observation) -> bool:
    mask = observation["action_mask"]
    return len(mask) > DISCARD and bool(mask[DISCARD])
