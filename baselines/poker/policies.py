"""The poker players."""

from typing import ClassVar

from llm_envs.baselines.compiled import CompiledPolicy
from llm_envs.baselines.poker.cfr.player import CFR as CFR
from llm_envs.baselines.poker.cfr.player import DrawCFR as DrawCFR
from llm_envs.baselines.poker.rankings import load_rankings
from llm_envs.baselines.poker.shark import SHARK, play_the_ranges
from llm_envs.baselines.poker.styles import PlayingStyle, decide
from llm_envs.baselines.uniform import Random
from llm_envs.core.game import Game
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.policy import Policy
from llm_envs.core.types import Array, Mask
from llm_envs.games.poker import observe as layout


class PokerPolicy(CompiledPolicy):
    style: ClassVar[PlayingStyle]

    def __init__(self, game: Game, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._style, self._plain = self.style.value, slice(layout.size(game.seats))

    def choose(self, view: Array, mask: Mask) -> int:
        return decide(self._style, view[self._plain], mask, self.stream)


class Fold(PokerPolicy):
    """Checks when that is free, and else folds. In a draw it stands pat."""

    style = PlayingStyle.FOLD


class Call(PokerPolicy):
    """Always checks or calls, and draws as `equity` does."""

    style = PlayingStyle.CALL


class Equity(PokerPolicy):
    """Monte Carlo equity against pot odds."""

    style = PlayingStyle.EQUITY


class Shark(PokerPolicy):
    """Tight and aggressive: its equity against the ranges that the betting shows, with bluffs."""

    style = PlayingStyle.SHARK

    def choose(self, view: Array, mask: Mask) -> int:
        rankings = load_rankings(self.game.name)
        return play_the_ranges(SHARK, view[self._plain], mask, self.stream, rankings)


# By exact class, since a user's subclass may play differently.
_STYLES = {Random: PlayingStyle.RANDOM, CFR: PlayingStyle.CFR, DrawCFR: PlayingStyle.CFR} | {
    policy: policy.style for policy in (Fold, Call, Equity, Shark)
}


def cfr_plays(game: Game) -> bool:
    return CFR.plays(game) or DrawCFR.plays(game)


def style_of(policy: Policy) -> int:
    return _STYLES.get(type(policy), UNKNOWN)  # type: ignore[arg-type]
