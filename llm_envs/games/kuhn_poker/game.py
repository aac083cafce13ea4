"""Kuhn poker (Kuhn, 1950): three cards, one for each player, and one bet of one chip."""

from llm_envs.games.small_poker.base import SmallPoker
from llm_envs.games.small_poker.text import Variant


class KuhnPoker(SmallPoker):
    """Three cards and one bet: small enough to measure a player exactly."""

    name = "kuhn_poker"
    variant = Variant("Kuhn poker", deck=("J", "Q", "K"), bet_sizes=(1,), most_bets=1)


GAME = KuhnPoker
