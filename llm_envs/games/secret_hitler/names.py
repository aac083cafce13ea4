"""What Secret Hitler's cards and moves are called."""

from llm_envs.games.secret_hitler.layout import HAND, MAX_PLAYERS, ROLE_NAMES
from llm_envs.games.social.conversation import remark_names
from llm_envs.games.social.roles import Cast

CAST = Cast(dict(zip(ROLE_NAMES, ("fascist", "liberal", "fascist"), strict=True)), "fascist")
PARTIES = ROLE_NAMES[:2]
SEAT_VERBS = ("nominate", "investigate", "special election", "execute")


def hand_name(hand: int, cards: int) -> str:
    return "F" * (cards - hand) + "L" * hand


def pile_name(pile: int, cards: int) -> str:
    return "".join("FL"[pile >> position & 1] for position in range(cards))


MOVES = [
    *remark_names(MAX_PLAYERS),
    "nein",
    "ja",
    *(f"{verb} {party}" for verb in ("discard", "enact") for party in PARTIES),
    "veto",
    "reject veto",
    "accept veto",
    *(f"claim {hand_name(hand, cards)}" for cards in (HAND, HAND - 1) for hand in range(cards + 1)),
    *(f"claim {party}" for party in PARTIES),
    *(f"{verb} {seat}" for verb in SEAT_VERBS for seat in range(MAX_PLAYERS)),
]
"""In the order of their actions."""
