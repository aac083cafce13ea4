"""Five-card draw.

After the blinds each player gets five private cards. There is a round of betting, a draw in which
each player replaces up to five cards, and a second round. The best hand wins each pot that its
player has paid into. Each hand pays every seat its winnings in big blinds.
"""

from pydantic import Field

from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.options import Cards, Options, Setup


class DrawOptions(Options):
    players: int = Field(2, ge=2, le=8, description="2 to 8.")


class DrawSetup(Setup):
    draws: Cards = Field("", description="The replacement cards, in the order they are dealt.")


class DrawPoker(Poker):
    """Five-card draw: no-limit, pot-limit or fixed-limit."""

    name = "draw_poker"
    options_type = DrawOptions
    setup_type = DrawSetup
    hand_size = 5

    def upcoming(self, setup: DrawSetup) -> Cards:
        return setup.draws


GAME = DrawPoker
