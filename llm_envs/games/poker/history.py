"""Poker hand histories, as `llm-envs export phh` and `llm-envs replay FILE` use them."""

import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from llm_envs.core.errors import UsageError
from llm_envs.core.extensions import HistoryFormat

if TYPE_CHECKING:
    from llm_envs.core.env import GameEnv


def _write_hands(env: "GameEnv") -> str:
    from llm_envs.games.poker.phh import to_phh

    return to_phh(env)


def _replay_hands(file: Path, as_json: bool) -> Iterator[str]:
    from llm_envs.games.poker.phh import finishing_stacks, read_histories

    hands = differing = 0
    for name, history in read_histories(file):
        try:
            stacks = finishing_stacks(history)
        except UsageError as error:
            raise UsageError(f"Hand {name!r} of {file}: {error}") from None
        recorded = history.finishing_stacks
        agrees = None if recorded is None else recorded == stacks
        hands, differing = hands + 1, differing + (agrees is False)
        if as_json:
            yield json.dumps({"hand": name, "finishing_stacks": _numbers(stacks), "agrees": agrees})
        else:
            note = f"  (the file says {_numbers(recorded)})" if recorded and not agrees else ""
            yield f"Hand {json.dumps(name)[1:-1]}: {_numbers(stacks)}{note}"
    if not as_json:
        yield f"{hands:,} played; {differing:,} with other stacks than the file records."


def _numbers(amounts: list[Decimal]) -> list[float]:
    return [int(amount) if amount == amount.to_integral() else float(amount) for amount in amounts]


FORMAT = HistoryFormat("phh", (".phh", ".phhs"), "hands.phhs", _write_hands, _replay_hands)
