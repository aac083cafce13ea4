"""The batch of generated puzzles, against one that holds a plain state for each."""

import numpy as np
import pytest

from llm_envs.core.batch import Batch
from llm_envs.core.game import Game
from llm_envs.games.web_of_lies.game import WebOfLies
from llm_envs.games.web_of_lies.options import Options
from llm_envs.wrappers.gym.seat_batch import SeatBatch

GAMES = 64


class PlainStates(WebOfLies):
    state_array = Game.state_array


@pytest.fixture(params=[{"num_person": 4}, {"num_person": 7, "statement_type": 2}])
def games(request):
    return [kind(Options(**request.param)) for kind in (WebOfLies, PlainStates)]


def test_a_batch_deals_and_pays_as_plain_states_do(games):
    batches = [Batch(game, GAMES, seed=1) for game in games]
    steps, paid = [batch.reset() for batch in batches], 0
    for _ in range(12):
        for part in ("observation", "action_mask", "seat", "rewards", "done", "final_observation"):
            np.testing.assert_array_equal(*(getattr(step, part) for step in steps))
        actions = batches[0].sample()
        steps = [batch.step(actions) for batch in batches]
        paid += steps[0].rewards.sum()
    assert paid > 0


def test_a_single_seat_batch_ends_as_plain_states_do(games):
    batches, rng = [SeatBatch(game, GAMES) for game in games], np.random.default_rng(0)
    for batch in batches:
        batch.reset(1)
    for _ in range(games[0].options.questions):
        actions = rng.integers(2, size=GAMES)
        seen = [(*batch.step(actions), batch.views(), batch.masks()) for batch in batches]
        np.testing.assert_equal(*seen)
    rewards, done, *_ = seen[0]
    assert done.all()
    assert rewards.any()
