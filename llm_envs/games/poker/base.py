"""The base class of both poker games, which turns options and a set-up into a table."""

from abc import abstractmethod
from collections.abc import Sequence
from types import ModuleType
from typing import Any, ClassVar, Self

from llm_envs.compiled.game import CompiledGame
from llm_envs.core.errors import UsageError
from llm_envs.core.types import Array
from llm_envs.games.poker import observe, recall, rules, worlds
from llm_envs.games.poker.cards import NAMES, read_cards
from llm_envs.games.poker.choices import Choices
from llm_envs.games.poker.options import Cards, Options, Setup
from llm_envs.games.poker.table import DISCARD, MAX_SCRIPTED, MIN_RAISE, NO_CARD, Betting, Table
from llm_envs.games.poker.text import PokerWording


class Poker(CompiledGame[Table]):
    rules: ModuleType = rules
    view: ModuleType = observe
    worlds: ModuleType = worlds
    reward_unit = "big blinds"
    round_opener = "hand"
    hand_size: ClassVar[int]
    has_simultaneous_moves = False

    def __init__(self, options: Options) -> None:
        if options.perfect_recall:
            self.rules = self.view = self.worlds = recall
        super().__init__(options)
        self.seats = options.players
        self.actions = DISCARD + (2**5 if self.hand_size == 5 else 0)
        # The longest game is a war of minimum raises, each of which adds a big blind.
        self.max_moves = options.hands * (10_000 + self.seats * options.stack // options.big_blind)
        self.view_space = observe.space(options.players, options.stack)
        if options.perfect_recall:
            self.view_space = recall.space(self.view_space)
        self.wording = PokerWording(options, self.hand_size)

    def without_recall(self) -> Self:
        """The same game, whose view is the leading part of this one's."""
        return type(self)(self.options.model_copy(update={"perfect_recall": False}))

    @abstractmethod
    def upcoming(self, setup: Any) -> Cards:
        """The scripted cards that follow the deal."""

    def prepare(self, state: Table, setup: Setup) -> None:
        options, seats = self.options, self.seats
        state.players, state.hands = seats, options.hands
        state.hand_size, state.is_holdem = self.hand_size, self.hand_size == 2
        state.betting = Betting[options.betting.upper()]
        state.big_blind = state.small_bet = options.big_blind
        state.big_bet = options.big_blind * (2 if options.betting == "fixed_limit" else 1)
        state.blinds[:2] = options.small_blind, options.big_blind
        state.last_blind = 1
        state.antes[:] = options.ante
        state.chip_scale = observe.chip_scale(options.stack)

        for key, per_seat in (("stacks", setup.stacks), ("hole_cards", setup.hole_cards)):
            if per_seat is not None and len(per_seat) != seats:
                raise UsageError(f"{key}: give one per player ({seats}), not {len(per_seat)}.")
        if sum(setup.stacks or ()) > observe.MAX_CHIPS:
            raise UsageError(f"stacks: a table holds at most {observe.MAX_CHIPS:,} chips.")
        if (setup.button or 0) >= seats:
            raise UsageError(f"button: the seats are 0 to {seats - 1}, not {setup.button}.")
        state.stacks[:seats] = setup.stacks or options.stack
        state.button = seats - 1 if setup.button is None else setup.button
        holes = [read_cards(cards or "") for cards in setup.hole_cards or ()]
        script_cards(state, holes, read_cards(self.upcoming(setup)))

    def amount_problem(self, view: Array, action: int, amount: int) -> str | None:
        if not MIN_RAISE <= action < DISCARD:
            return "only a bet or a raise takes an amount"
        return Choices(view, self.options).amount_problem(amount)


def script_cards(state: Table, holes: Sequence[Sequence[int]], upcoming: Sequence[int]) -> None:
    """Fix cards of the first hand. The rest, and any NO_CARD, are random."""
    hand_size, players = state.hand_size, state.players
    most_upcoming = 5 if state.is_holdem else 52 - hand_size * players
    if len(upcoming) > min(most_upcoming, MAX_SCRIPTED):
        raise UsageError(f"{len(upcoming)} cards are more than can follow the deal.")
    known = [card for cards in (*holes, upcoming) for card in cards if card != NO_CARD]
    if len(set(known)) < len(known):
        raise UsageError(f"The card {NAMES[max(known, key=known.count)]} is dealt twice.")
    state.hole_cards[:] = NO_CARD
    for seat, cards in enumerate(holes):
        if len(cards) not in (0, hand_size):
            raise UsageError(f"A hand has {hand_size} cards, not {len(cards)}.")
        state.hole_cards[seat, : len(cards)] = cards
    state.scripted = bool(known)
    state.upcoming[: len(upcoming)], state.upcoming_size = upcoming, len(upcoming)
