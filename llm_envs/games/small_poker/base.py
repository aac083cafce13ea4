"""The `Game` that Kuhn poker and Leduc poker extend."""

from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box
from pydantic import Field

from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.record import size_of
from llm_envs.core.errors import UsageError
from llm_envs.core.settings import Settings
from llm_envs.games.small_poker import observe, rules, worlds
from llm_envs.games.small_poker.rules import ANTE, NONE, Table
from llm_envs.games.small_poker.text import SmallPokerWording, Variant


class Setup(Settings):
    cards: tuple[str, ...] = Field(
        (), description="Seat 0's card, seat 1's and the public one. Or only the first ones."
    )


class SmallPoker(CompiledGame[Table]):
    variant: ClassVar[Variant]

    setup_type = Setup
    rules = rules
    view = observe
    worlds = worlds
    seats, actions = 2, 3
    has_simultaneous_moves = False

    def __init__(self, options: Settings) -> None:
        super().__init__(options)
        self.wording = SmallPokerWording(self.variant)
        self.largest_stake = ANTE + self.variant.most_bets * sum(self.variant.bet_sizes)
        self.view_space = Box(NONE, self.largest_stake, (size_of(observe.View),), np.int8)

    def prepare(self, state: Table, setup: Setup) -> None:
        _, deck, bet_sizes, most_bets = self.variant
        state.deck_size, state.rounds, state.most_bets = len(deck), len(bet_sizes), most_bets
        state.bet_sizes[: state.rounds] = bet_sizes
        state.cards[:] = state.history[:] = NONE
        if len(set(setup.cards) & set(deck)) != len(setup.cards) or setup.cards[state.rounds + 1 :]:
            raise UsageError(
                f"cards: give up to {state.rounds + 1} different ones of {', '.join(deck)}."
            )
        state.cards[: len(setup.cards)] = [deck.index(card) for card in setup.cards]
