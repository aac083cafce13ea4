"""How PPO learns Catan: one small network scores each legal move by what it would change.

So what it learns of one corner or edge holds for all. It is shown the `Standing` that `planner`
uses, but not that player's network or search. It answers offers, and makes none.
"""

from functools import cached_property
from typing import Annotated, Any

import numpy as np

from llm_envs.baselines.catan.features import FEATURES, Standing, Survey, describe, take_survey
from llm_envs.baselines.catan.mind import imagine
from llm_envs.baselines.catan.prospects import cards_missing, hex_yield
from llm_envs.baselines.catan.search import force_outcome
from llm_envs.baselines.ppo.recipe import Recipe
from llm_envs.compiled.events import Log
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import (
    Float32s,
    Record,
    Shape,
    copy_record,
    dtype_of,
    size_of,
    view_as,
)
from llm_envs.compiled.views import NONE
from llm_envs.core.state import NO_AMOUNT
from llm_envs.core.types import Array, Mask
from llm_envs.games.catan import actions, rules
from llm_envs.games.catan.board import CORNERS
from llm_envs.games.catan.hands import hand_over
from llm_envs.games.catan.pieces import CITY, KNIGHT, RESOURCES, SETTLEMENT, VICTORY_POINT
from llm_envs.games.catan.state import FINISHED, CatanState, SeatView


def _columns(names: str) -> Array:
    """Where some fields of a `Standing` lie among its numbers."""
    numbered = np.arange(FEATURES, dtype=np.float32).view(dtype_of(Standing))[0]
    return np.concatenate([np.ravel(numbered[name]) for name in names.split()]).astype(np.int64)


_SHOWN = _columns(
    "points_to_go rival_to_go rival_production production hand_size missing has_site"
    " out_of_settlements road_lead army_reach blocked"
)
_SHOWN_AS_CHANGES = _columns(
    "points production supplied trade_income blocked numbers missing over_limit hand_size"
    " best_site has_site uncontested_sites road_lead"
)
_CHANGE_SCALE = 3.0
_KIND_STARTS = (
    *range(actions.FIRST_PLENTY + 1),
    *(actions.FIRST_MONOPOLY, actions.FIRST_DISCARD, actions.FIRST_BANK),
    *(actions.FIRST_SETTLEMENT, actions.FIRST_CITY, actions.FIRST_ROAD, actions.FIRST_ROBBER),
)
_KINDS = np.searchsorted(_KIND_STARTS, np.arange(actions.FIRST_OFFER), side="right") - 1

# A row begins with the 1 that marks a move.
_RIVALS_BLOCKED, _PARTNER_POINTS, _BANK_PAYS, _FIRST_KIND = range(1, 5)
_FIRST_SHOWN = _FIRST_KIND + len(_KIND_STARTS)
_FIRST_CHANGE = _FIRST_SHOWN + len(_SHOWN)
_FACTS = _FIRST_CHANGE + len(_SHOWN_AS_CHANGES)
_POINT_REWARD = 0.2


class _Workspace(Record):
    world: CatanState
    after: CatanState
    survey: Survey
    standings: Annotated[Float32s, Shape(2, FEATURES)]
    log: Log


class CatanRecipe(Recipe):
    steps = 1_000_000
    opponents = ("greedy",)
    test_games = 400
    widths = (48, 48)
    slots = CORNERS
    greedy = True
    envs = 128
    rollout = 64
    epochs = 2
    learning_rate = 3e-3
    entropy = 0.01
    gamma = 0.99

    def essentials(self) -> dict[str, Any]:
        return {}

    def shortlist(self, masks: Mask) -> Array:
        return super().shortlist(masks[:, : actions.FIRST_OFFER])

    def features(self, views: Array, masks: Mask) -> Array:
        rows = np.zeros((len(views), self.slots, _FACTS), np.float32)
        _describe_moves(np.ascontiguousarray(views), self.shortlist(masks), self._memory, rows)
        return rows

    def reward(self, paid: Array, before: Array, after: Array) -> Array:
        """Each point pays at once, as the win comes a hundred moves late."""
        shaped: Array = paid + _POINT_REWARD * (_points(after) - _points(before))
        return shaped

    @cached_property
    def _memory(self) -> Array:
        return np.zeros(size_of(_Workspace), np.uint8)


def _points(views: Array) -> Array:
    seen = np.ascontiguousarray(views).view(dtype_of(SeatView))[:, 0]
    shown = seen["points"][np.arange(len(seen)), seen["seat"]]
    points: Array = shown + seen["cards"][:, VICTORY_POINT]
    return points


@compiled
def _describe_moves(views: Array, shortlists: Array, memory: Array, rows: Array) -> None:
    work = view_as(_Workspace, memory)
    now, then = work.standings[0], work.standings[1]
    for game in range(len(views)):
        seen = view_as(SeatView, views[game])
        if seen.players == 0 or seen.phase == FINISHED:
            continue
        imagine(work.world, views[game])
        _stand(work.world, seen.seat, work.survey, now)
        for slot in range(shortlists.shape[1]):
            action, row = shortlists[game, slot], rows[game, slot]
            if action == NONE:
                break
            _foresee(work, action)
            _stand(work.after, seen.seat, work.survey, then)
            row[0] = row[_FIRST_KIND + _KINDS[action]] = 1
            _describe_dealings(work.after, seen.seat, action, row)
            for fact in range(len(_SHOWN)):
                row[_FIRST_SHOWN + fact] = now[_SHOWN[fact]]
            for fact in range(len(_SHOWN_AS_CHANGES)):
                column = _SHOWN_AS_CHANGES[fact]
                row[_FIRST_CHANGE + fact] = _CHANGE_SCALE * (then[column] - now[column])


@compiled
def _stand(state: CatanState, seat: int, survey: Survey, standing: Float32s) -> None:
    take_survey(state, survey)
    describe(state, survey, seat, view_as(Standing, standing))


@compiled
def _foresee(work: _Workspace, action: int) -> None:
    """Make `work.after` the world after a move, with no dice thrown and nobody else heard."""
    after = work.after
    copy_record(after, work.world)
    if action == actions.ACCEPT:
        for resource in range(RESOURCES):
            hand_over(after, after.turn, after.current, resource, after.offer[resource])
    elif action not in (actions.ROLL, actions.END_TURN, actions.REJECT):
        if action == actions.BUY_CARD:
            force_outcome(after, action, KNIGHT)
        rules.step(after, work.log, action, NO_AMOUNT)


@compiled
def _describe_dealings(after: CatanState, seat: int, action: int, row: Float32s) -> None:
    """What a move does to rivals, and whether a trade with the bank pays for a building."""
    partner = after.current if action == actions.ACCEPT else NONE
    if action >= actions.FIRST_ROBBER:
        partner = actions.robber_target(action)[1]
        for rival in range(after.players):
            if rival != seat:
                row[_RIVALS_BLOCKED] += hex_yield(after, rival, after.robber) / 5
    if partner != NONE:
        row[_PARTNER_POINTS] = after.points[partner] / 5
    if actions.FIRST_BANK <= action < actions.FIRST_SETTLEMENT:
        hand = after.hands[seat]
        fewest = min(cards_missing(hand, CITY), cards_missing(hand, SETTLEMENT))
        row[_BANK_PAYS] = fewest == 0


RECIPE = CatanRecipe
