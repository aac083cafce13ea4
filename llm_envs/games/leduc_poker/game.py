"""Leduc poker (Southey and others, 2005): six cards, one of them public, and two rounds."""

from llm_envs.games.small_poker.base import SmallPoker
from llm_envs.games.small_poker.text import Variant


class LeducPoker(SmallPoker):
    """Six cards and two rounds of betting: small enough to measure a player exactly."""

    name = "leduc_poker"
    variant = Variant(
        "Leduc poker", deck=("Jh", "Js", "Qh", "Qs", "Kh", "Ks"), bet_sizes=(2, 4), most_bets=2
    )


GAME = LeducPoker
