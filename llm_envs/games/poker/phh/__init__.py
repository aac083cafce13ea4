"""Poker hand histories (PHH): playing recorded hands through the engine, and writing our own."""

from llm_envs.games.poker.phh.errors import Undecided, Unsupported
from llm_envs.games.poker.phh.export import to_phh
from llm_envs.games.poker.phh.reading import History, read_histories
from llm_envs.games.poker.phh.replay import finishing_stacks, net_winnings

__all__ = [
    "History",
    "Undecided",
    "Unsupported",
    "finishing_stacks",
    "net_winnings",
    "read_histories",
    "to_phh",
]
