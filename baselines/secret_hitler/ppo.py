"""How PPO learns Secret Hitler: from the position, and a summary of each seat's record."""

import numpy as np

from llm_envs.baselines.social.ppo import SocialRecipe, flags
from llm_envs.core.types import Array
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    CHAOS_AT,
    FASCIST,
    FASCIST_GOAL,
    HAND,
    HITLER,
    LIBERAL,
    Phase,
    Power,
)


class SecretHitlerRecipe(SocialRecipe):
    steps = 10_000_000
    view_type = View

    def facts(self, seen: Array) -> list[Array]:
        rows, now, seats = np.arange(len(seen)), seen["election"], self.game.seats
        records = _records(seen, seats)
        return [
            flags(seen["roles"][rows, seen["seat"]], HITLER + 1),
            flags(seen["phase"], Phase.OVER),
            seen["tracks"][:, :, None] > np.arange(FASCIST_GOAL - 1),
            flags(seen["tracker"], CHAOS_AT),
            flags(seen["drawn"][rows, now], HAND + 1),
            flags(seen["passed"][rows, now], HAND),
            records,
            # A vote is about two seats, whichever they are.
            records[rows, np.maximum(seen["president"], 0)],
            records[rows, np.maximum(seen["chancellor"], 0)] * (seen["chancellor"] >= 0)[:, None],
        ]


def _records(seen: Array, seats: int) -> Array:
    """What the observer knows of each seat, shaped (views, seats, facts)."""
    roles = seen["roles"][:, :seats]
    policies, investigations = seen["policies"], seen["powers"] == Power.INVESTIGATION
    facts = [
        flags(seen["seat"], seats),
        seen["alive"][:, :seats],
        seen["not_hitler"][:, :seats] > 0,
        roles == HITLER,
        (roles == FASCIST) | (roles == HITLER),
    ]
    for party in (FASCIST, LIBERAL):
        facts += [
            _count(seen["presidents"], policies == party, seats),
            _count(seen["chancellors"], policies == party, seats),
            _count(seen["targets"], investigations & (seen["learned"] == party), seats),
        ]
    # Chancellors who were handed a Liberal card, by the observer or by what the President claims.
    for had_choice in (seen["passed"] > 0, seen["draw_claims"] > 0):
        facts.append(_count(seen["chancellors"], had_choice & (policies == FASCIST), seats))
    return np.stack(facts, axis=2, dtype=np.float32)


def _count(seat_by_election: Array, counted: Array, seats: int) -> Array:
    rows, elections = (counted & (seat_by_election >= 0)).nonzero()
    cells = rows * seats + seat_by_election[rows, elections]
    return np.bincount(cells, minlength=len(counted) * seats).reshape(-1, seats)


RECIPE = SecretHitlerRecipe
