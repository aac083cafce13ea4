"""Texas Hold'em.

After the blinds each player gets two private cards. Four rounds of betting come before the flop and
after the flop, the turn and the river. The best five of seven cards win each pot that their player
has paid into. Each hand pays every seat its winnings in big blinds.
"""

from pydantic import Field

from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.options import Cards, Options, Setup


class HoldemSetup(Setup):
    board: Cards = Field("", description="Up to five cards, such as 'Qs Jh 2c'.")


class Holdem(Poker):
    """Texas Hold'em: no-limit, pot-limit or fixed-limit."""

    name = "holdem"
    options_type = Options
    setup_type = HoldemSetup
    hand_size = 2

    def upcoming(self, setup: HoldemSetup) -> Cards:
        return setup.board


GAME = Holdem
