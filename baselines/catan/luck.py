"""Catan's results with the luck of the dice, the thefts and the deck taken out.

At each draw, every outcome is valued as a grade would value it. What came, less the exact mean of
what might have, is that draw's luck. It averages zero whoever plays and however poor the values
are, so taking it from the result adds no bias.
"""

from collections.abc import Sequence

import numpy as np

from llm_envs.baselines.catan.continuations import SEARCH, chances_after
from llm_envs.baselines.catan.prospects import THROWS
from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.views import NONE
from llm_envs.core.grading import UNKNOWN, LuckRemover
from llm_envs.core.moves import GameRecord, Move
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import derive
from llm_envs.core.state import ALL_SEEING
from llm_envs.core.types import Array
from llm_envs.games.catan.actions import BUY_CARD, ROLL, victim_of
from llm_envs.games.catan.game import Catan
from llm_envs.games.catan.moves import rule_steps
from llm_envs.games.catan.state import CatanState


class CatanLuckRemover(LuckRemover):
    def __init__(self, game: Catan) -> None:
        self.game = game

    def style_of(self, policy: Policy) -> int:
        """No player is simulated, so none need be known."""
        return UNKNOWN

    def rewards(self, record: GameRecord, styles: Sequence[int], effort: float = 1.0) -> Array:
        game, setup = self.game, self.game.setup_type(**record.setup)
        play = game.start(record.seed, setup)
        assert isinstance(play, CompiledState)
        state, luck = play.fields, np.zeros(game.seats)
        scripted = {key: len(record.setup.get(key, ())) for key in ("dice", "steals", "deck")}
        for number, (action, amount) in enumerate(rule_steps(record.moves)):
            before, kind = play.record.copy(), _kind_of_draw(action)
            rewards = play.apply(action, amount)
            if kind and scripted[kind]:
                scripted[kind] -= 1
            elif kind:
                luck += self._luck(before, action, state, derive(record.seed, "luck", number))
        # A win pays 1 where a loss costs 1 / (seats - 1).
        adjusted: Array = np.array(rewards) - luck * game.seats / (game.seats - 1)
        return adjusted

    def _luck(self, record: Array, action: int, after: CatanState, seed: int) -> Array:
        """What a draw added to each seat's chance to win."""
        game = self.game
        weights, came = _outcomes(game.fields_of(record), action, after)
        possible = np.flatnonzero(weights)
        # The outcomes share one imagined future, which owes nothing to the real one.
        worlds = game.redrawn(record, ALL_SEEING, 1, seed).repeat(len(possible), axis=0)
        for world, outcome in zip(worlds, possible.tolist(), strict=True):
            _force(game.fields_of(world), action, outcome)
        chances = chances_after(worlds, [Move(action)], SEARCH)[:, 0, : game.seats]
        mean = np.average(chances, axis=0, weights=weights[possible])
        luck: Array = chances[np.searchsorted(possible, came)] - mean
        return luck


def _kind_of_draw(action: int) -> str:
    """The key of the set-up that may script what an action draws, or "" if it draws nothing."""
    if victim_of(action) != NONE:
        return "steals"
    return {ROLL: "dice", BUY_CARD: "deck"}.get(action, "")


def _outcomes(before: CatanState, action: int, after: CatanState) -> tuple[Array, int]:
    """The weight of each sum, card or resource, and the one that came."""
    if action == ROLL:
        return THROWS, after.roll
    if action == BUY_CARD:
        return np.bincount(before.deck[: before.deck_size]), before.deck[after.deck_size]
    hand = before.hands[victim_of(action)]
    return hand, int((hand - after.hands[victim_of(action)]).argmax())


def _force(state: CatanState, action: int, outcome: int) -> None:
    if action == ROLL:
        state.next_dice[:] = outcome // 2, outcome - outcome // 2
    elif action == BUY_CARD:
        state.deck[state.deck_size - 1] = outcome
    else:
        state.next_steal = outcome
