"""The poker players."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.poker.styles import PlayingStyle, decide
from llm_envs.baselines.uniform import Random
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.policy import Policy
from llm_envs.core.types import Array, Mask

STRATEGY_FILE = Path(__file__).with_name("cfr.npz")


@cache
def cfr_strategy() -> tuple[Array, Array]:
    with np.load(STRATEGY_FILE) as saved:
        return saved["rows"], saved["strategy"]


class PokerPolicy(CompiledPolicy):
    style: ClassVar[PlayingStyle]

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._style = self.style.value

    def choose(self, view: Array, mask: Mask) -> int:
        return decide(self._style, view, mask, self.stream, *cfr_strategy())


class Fold(PokerPolicy):
    """Checks when that is free, and else folds. In a draw it stands pat."""

    style = PlayingStyle.FOLD


class Call(PokerPolicy):
    """Always checks or calls, and draws as `equity` does."""

    style = PlayingStyle.CALL


class Equity(PokerPolicy):
    """Monte Carlo equity against pot odds."""

    style = PlayingStyle.EQUITY


class CFR(PokerPolicy):
    """A strategy that Monte Carlo CFR found for an abstraction of heads-up no-limit hold'em."""

    style = PlayingStyle.CFR

    def __init__(self, game: Game, seed: int | None = None) -> None:
        if not self.plays(game):
            raise UsageError("cfr plays holdem with players=2 and betting='no_limit' only.")
        super().__init__(game, seed)

    @staticmethod
    def plays(game: Game) -> bool:
        return (game.name, game.seats, game.options.betting) == ("holdem", 2, "no_limit")


# By exact class, since a user's subclass may play differently.
_STYLES = {Random: PlayingStyle.RANDOM} | {
    policy: policy.style for policy in (Fold, Call, Equity, CFR)
}


def style_of(policy: Policy) -> PlayingStyle:
    return _STYLES.get(type(policy), PlayingStyle.UNKNOWN)  # type: ignore[arg-type]
