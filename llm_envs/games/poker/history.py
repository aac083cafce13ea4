"""Poker hand histories, as `llm-envs export phh` and `llm-envs replay FILE` use them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from llm_envs.core.extensions import HistoryFormat

if TYPE_CHECKING:
    from llm_envs.core.env import GameEnv


def _write_hands(env: "GameEnv") -> str:
    from llm_envs.games.poker.phh import to_phh

    return to_phh(env)


def _replay_hands(file: Path, as_json: bool) -> Iterator[str]:
    from llm_envs.games.poker.phh.listing import list_hands

    return list_hands(file, as_json)


FORMAT = HistoryFormat("phh", (".phh", ".phhs"), "hands.phhs", _write_hands, _replay_hands)
