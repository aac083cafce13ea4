"""Poker in words: the rules, the table, the question, and what a named move means."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import starmap
from typing import Any

from llm_envs.core.composers import Amount, Composer
from llm_envs.core.errors import InvalidReply
from llm_envs.core.events import SPECTATOR, Event, agent_name
from llm_envs.core.moves import Move, named_move
from llm_envs.core.narration import SharedNarrator
from llm_envs.core.transcript import Transcript
from llm_envs.core.types import Observation
from llm_envs.core.wording import Mention, Narrator, Wording, speech_line
from llm_envs.games.poker import parse
from llm_envs.games.poker.cards import hand_name, spelled, unpacked
from llm_envs.games.poker.choices import Choices, raise_range
from llm_envs.games.poker.events import (
    Checked,
    Drew,
    Folded,
    HandBegan,
    HandRanked,
    HoleCards,
    PostedAnte,
    Raised,
    Seated,
    Showed,
    StreetBegan,
    ToAct,
    TookBack,
    Wager,
    Won,
)
from llm_envs.games.poker.observe import STREET, TO_CALL
from llm_envs.games.poker.options import Options
from llm_envs.games.poker.position import Hand, Position
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, MAX_PLAYERS, MAX_RAISE, MIN_RAISE

RECENT_ACTIONS = 40
_ACTIONS_IN_SUMMARY = 200
STREET_NAMES = {2: ("Preflop", "Flop", "Turn", "River"), 5: ("First round", "Draw", "Second round")}

_AGENTS = [agent_name(seat) for seat in range(MAX_PLAYERS)]
_VERBS = {"ante": "antes", "blind": "posts", "call": "calls", "bet": "bets", "raise": "raises to"}
_EXACT_RAISE = re.compile(r"(bet|raise to) ([1-9][0-9]{0,11})")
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
        self.needs_memory = options.hands > 1
        self._questions: dict[tuple[bytes, bool, bool], str] = {}

    def narrator(self, reader: int) -> Narrator:
        return PokerNarrator(self._options.hands, self._hand_size)

    def narrate(self, event: Event) -> str:
        who = _AGENTS[event.seat]
        match event.data:
            case HandBegan(number):
                return f"Hand {number} begins."
            case Seated(stack, place, players):
                return f"{who} ({place_name(place, players)}) has {stack} chips."
            case HoleCards(cards, discards):
                discard = f" discards {unpacked(discards)} and" if discards else ""
                return f"{who}{discard} holds {unpacked(cards)}."
            case StreetBegan(street, board):
                name = STREET_NAMES[self._hand_size][street]
                return f"{name}: {unpacked(board)}." if board else f"{name}."
            case ToAct(to_call):
                return f"{who} is to act" + (f", with {to_call} to call." if to_call else ".")
            case Showed(cards):
                return f"{who} shows {unpacked(cards)}."
            case HandRanked(strength):
                return f"{who} has {hand_name(strength)}."
            case Won() as win:
                return f"{_winning(event.seat, win)}."
        return f"{_action(event)}."

    def move_name(self, action: int, observation: Observation) -> str:
        return self._choices(observation).name(action)

    def full_name(self, move: Move, observation: Observation) -> str:
        choices = self._choices(observation)
        return choices.name(move.action) if move.amount is None else f"{choices.verb} {move.amount}"

    def legal_moves(self, observation: Observation) -> list[str]:
        mask = observation["action_mask"]
        if mask.item(CALL) and not mask.item(MIN_RAISE):  # As after an all-in: no amount is named.
            matching = _matching(observation)
            return ["fold", matching] if mask.item(FOLD) else [matching]
        return self._choices(observation).legal_names(mask)

    def lists_every_move(self, observation: Observation) -> bool:
        return not observation["action_mask"][MAX_RAISE]

    def move_pattern(self, observation: Observation) -> str:
        choices, mask = self._choices(observation), observation["action_mask"]
        fixed = [choices.name(action) for action in (FOLD, CALL) if mask[action]]
        return f"^({'|'.join(fixed)}|{choices.verb} [1-9][0-9]*)$"

    def composers(self, observation: Observation) -> list[Composer]:
        if not observation["action_mask"][MIN_RAISE]:
            return []
        choices = self._choices(observation)
        total = Amount("Chips", choices.smallest, choices.largest)
        return [Composer(choices.verb.capitalize(), (choices.verb, total))]

    def move_note(self, name: str, observation: Observation) -> str:
        choices = self._choices(observation)
        if name == "call":
            is_all_in = choices.mine + choices.to_call >= choices.everything
            return f"{choices.to_call:,}, all in" if is_all_in else f"{choices.to_call:,}"
        return "all in" if name == f"{choices.verb} {choices.everything}" else ""

    def question(self, observation: Observation) -> str:
        view, mask = observation["observation"], observation["action_mask"].tobytes()
        if len(mask) > DISCARD and mask[DISCARD]:
            return "Your move: 'stand pat' or 'discard <cards>'."
        if mask[MIN_RAISE] and not mask[MAX_RAISE]:
            return self._betting_question(observation)  # It names the one amount.
        # Otherwise these settle it, and reading the amounts would take a tenth of a turn's time.
        situation = mask, view.item(TO_CALL) > 0, view.item(STREET) > 0
        if not (question := self._questions.get(situation)):
            question = self._questions[situation] = self._betting_question(observation)
        return question

    def task(self, observation: Observation) -> str:
        return "Pick the cards to discard, or stand pat." if _drawing(observation) else ""

    def fallback(self, observation: Observation) -> Move:
        choices = self._choices(observation)
        action = DISCARD if _drawing(observation) else FOLD if choices.to_call else CALL
        return Move(action, name=choices.name(action))

    def mentions(self, text: str, observation: Observation) -> Iterator[Mention]:
        find = parse.draws if _drawing(observation) else parse.bets
        return iter(find(text, self._choices(observation)))

    def exact_move(self, name: str, observation: Observation) -> Move | None:
        mask = observation["action_mask"]
        if name == "fold":
            return named_move(FOLD, name) if mask.item(FOLD) else None
        matching = _matching(observation)
        if name in (matching, "call"):  # A call of nothing is a check.
            return named_move(CALL, matching) if mask.item(CALL) else None
        choices = self._choices(observation)
        if name in (names := choices.legal_names(mask)):
            return named_move(mask.nonzero()[0].item(names.index(name)), name)
        if not (named := _EXACT_RAISE.fullmatch(name)) or not mask[CALL]:
            return None
        total = int(named[2])
        if named[1] != choices.verb or choices.amount_problem(total):
            return None
        return Move(MIN_RAISE, total, name=name)

    def move(self, name: str, observation: Observation) -> Move:
        if move := self.exact_move(name, observation):
            return move
        choices = self._choices(observation)
        if _drawing(observation):
            raise InvalidReply(
                f"Name exactly which cards to discard, from {spelled(choices.hand)}."
            )
        if name == "check":
            raise InvalidReply(f"You cannot check: it is {choices.to_call} to call.")
        if name == "fold":
            raise InvalidReply("Nobody can bet any more, so you can only check.")
        problem = choices.amount_problem(0)  # For a total out of range, this gives the range.
        raise InvalidReply(f"That is not a legal amount of chips: {problem}.")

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

    def _betting_question(self, observation: Observation) -> str:
        choices, mask = self._choices(observation), observation["action_mask"]
        moves = [choices.name(action) for action in (FOLD, CALL) if mask[action]]
        if mask[MIN_RAISE]:
            moves.append(f"{choices.verb} {'<total>' if mask[MAX_RAISE] else choices.smallest}")
        return f"Your move: {' or '.join(map(repr, moves))}."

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


class PokerNarrator(SharedNarrator):
    """The position in words. Each part is rewritten when it changes, not whenever it is read."""

    def __init__(self, hands: int, hand_size: int) -> None:
        self._hands, self._street_names = hands, STREET_NAMES[hand_size]
        self._position = Position()
        self._hand = self._position.hand
        self._transcript = Transcript()

    def hear(self, event: Event) -> None:
        self.hear_all([event])

    def hear_all(self, events: list[Event]) -> None:
        position = self._position
        position.follow(events)
        hand = position.hand
        if hand is not self._hand:
            self._begin(hand)
        self._tell_actions(hand)
        if hand.wins:
            for seat, _ in hand.wins:
                self._stacks[seat] = f"{self._labels[seat]}: {hand.stacks[seat]}"
            pot, result = f"{self._board}Pot: 0", f"\nResult: {_result(hand)}."
        else:
            pot, result = f"{self._street_names[hand.street]}. {self._board}Pot: {hand.pot}", ""
        if position.untold:
            for each in position.untold:
                line = self._summary(each) if isinstance(each, Hand) else speech_line(each)
                self._transcript.add(line)
            position.untold.clear()
        stacks = "\n  ".join(self._stacks.values())
        self._table = (
            f"{self._heading}{pot}.\nChips behind:\n  {stacks}{self._earlier_streets}"
            f"{self._this_street() if self._actions else ''}{result}"
        )

    def text_for(self, reader: int, secrets: list[Event]) -> str:
        if not (label := self._labels.get(reader)):
            out = "" if reader == SPECTATOR else f"You are {_AGENTS[reader]}, and out of chips.\n"
            return f"{self._transcript.text}{out}{self._table}"
        hand, own = self._hand, secrets[-1].data
        assert type(own) is HoleCards
        cards, choices = unpacked(own.cards), ""
        if own.discards:
            cards += f" (you discarded {unpacked(own.discards)})"
        if reader == hand.turn and self._street_names[hand.street] != "Draw":
            choices = _choices_line(hand.choices)
        return (
            f"{self._transcript.text}You are {label}. Your cards: {cards}\n{self._table}{choices}"
        )

    def _summary(self, hand: Hand) -> str:
        """A finished hand in one line, without the antes and the chips that were taken back."""
        streets: list[tuple[str, list[str]]] = [(f"Hand {hand.number}", [])]
        for event in hand.history[-_ACTIONS_IN_SUMMARY:]:
            if type(data := event.data) is StreetBegan:
                streets.append((unpacked(data.new_cards) or self._street_names[data.street], []))
            elif type(data) not in (PostedAnte, TookBack):
                streets[-1][1].append(_action(event))
        told = (f"{name}: {', '.join(actions)}" if actions else name for name, actions in streets)
        return f"{' | '.join(told)}. {_result(hand)}."

    def _begin(self, hand: Hand) -> None:
        self._hand, self._told = hand, 0
        self._heading = f"Hand {hand.number} of {self._hands}. " if self._hands > 1 else ""
        labels, stacks = _seating(*hand.starting_stacks.items())
        self._labels, self._stacks = labels.copy(), stacks.copy()
        self._street, self._board = self._street_names[0], ""
        self._actions: list[str] = []
        self._earlier_streets = ""

    def _tell_actions(self, hand: Hand) -> None:
        """Put what is new in the hand's history into words."""
        labels = self._labels
        for event in hand.history[self._told :]:
            seat, data = event.seat, event.data
            if type(data) is StreetBegan:
                if self._actions:
                    self._earlier_streets += self._this_street()
                name = self._street_names[data.street]
                self._street = f"{name} {unpacked(data.new_cards)}" if data.new_cards else name
                self._board = f"Board: {unpacked(data.board)}. " if data.board else ""
                self._actions = []
                continue
            if type(data) is Folded:
                labels[seat] = labels[seat].replace(")", ", folded)")
            self._stacks[seat] = f"{labels[seat]}: {hand.stacks[seat]}"
            self._actions.append(_action(event))
        self._told = len(hand.history)

    def _this_street(self) -> str:
        actions = self._actions
        if len(actions) > RECENT_ACTIONS:
            actions = ["...", *actions[-RECENT_ACTIONS:]]
        return f"\n{self._street}: {', '.join(actions)}"


def place_name(place: int, players: int) -> str:
    """A seat's position at the table, such as "cutoff". `place` counts from the button's left."""
    if players == 2:
        return ("big blind", "button and small blind")[place]
    if place < 2:
        return ("small blind", "big blind")[place]
    from_button = players - 1 - place
    if place == 2 and from_button:
        return "under the gun"
    late = ("button", "cutoff", "hijack", "lojack")
    return late[from_button] if from_button < len(late) else f"under the gun +{place - 2}"


@lru_cache(maxsize=16)
def _seating(*stacks: tuple[int, int]) -> tuple[dict[int, str], dict[int, str]]:
    """Each seat's label, and that with its stack. Games of one hand all begin with the same."""
    labels = _labels(tuple(dict(stacks)))
    return labels, {seat: f"{labels[seat]}: {stack}" for seat, stack in stacks}


@cache
def _labels(seats: tuple[int, ...]) -> dict[int, str]:
    """What each of these seats is called. They are listed from the button's left."""
    return {
        seat: f"{_AGENTS[seat]} ({place_name(place, len(seats))})"
        for place, seat in enumerate(seats)
    }


def _action(event: Event) -> str:
    """What a seat did on a street, as a clause."""
    who, data = _AGENTS[event.seat], event.data
    if type(data) is Folded:
        return f"{who} folds"
    if type(data) is Checked:
        return f"{who} checks"
    if isinstance(data, Wager):
        amount = data.total if type(data) is Raised else data.chips
        return f"{who} {_VERBS[event.kind]} {amount}{'' if data.stack else ' (all in)'}"
    if type(data) is Drew:
        return f"{who} draws {data.how_many}" if data.how_many else f"{who} stands pat"
    assert type(data) is TookBack
    return f"{who} takes back {data.chips} unmatched"


def _choices_line(choices: ToAct) -> str:
    to_call, smallest, largest = choices
    if not smallest:
        return f"\n\nTo call: {to_call}. You cannot raise."
    return f"\n\nTo call: {to_call}. Bet or raise: {raise_range(smallest, largest)}."


def _result(hand: Hand) -> str:
    clauses = [
        f"{_AGENTS[seat]} shows {unpacked(hand.cards[seat])}: {hand_name(strength)}"
        for seat, strength in hand.strengths.items()
    ]
    clauses += starmap(_winning, hand.wins)
    return "; ".join(clauses)


def _winning(seat: int, win: Won) -> str:
    if win.pots == 1:
        return f"{_AGENTS[seat]} wins {win.chips}"
    pot = f"side pot {win.pot}" if win.pot else "the main pot"
    return f"{_AGENTS[seat]} wins {win.chips} from {pot}"


def _matching(observation: Observation) -> str:
    return "call" if observation["observation"].item(TO_CALL) else "check"


def _drawing(observation: Observation) -> bool:
    mask = observation["action_mask"]
    return len(mask) > DISCARD and bool(mask[DISCARD])
