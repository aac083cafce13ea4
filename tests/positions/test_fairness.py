"""Which questions are kept, with a grader whose true values and noise are known."""

import numpy as np
import pytest

from llm_envs import Move
from llm_envs.core.grading import Grader
from llm_envs.positions.fairness import assess


class Noisy(Grader):
    worst = 100

    def __init__(self, *opinions, noise=1.0):
        self.truths, self.opinions, self.noise = np.array(opinions, float), len(opinions), noise

    def sample_values(self, observation, moves, seed, effort=1.0, opinion=0):
        shape = round(100 * effort), len(moves)
        return np.random.default_rng(seed).normal(self.truths[opinion], self.noise, shape)


def verdicts(grader, trials=200):
    moves = [Move(action) for action in range(grader.truths.shape[1])]
    seen = ({"observation": np.array([n]), "action_mask": np.ones(1)} for n in range(trials))
    return [found for each in seen if (found := assess(grader, each, moves, lambda values: True))]


@pytest.mark.parametrize("moves", [2, 7, 30])
def test_noise_alone_almost_never_makes_a_question(moves):
    assert len(verdicts(Noisy([0] * moves), 500)) <= 1


def test_a_clear_best_move_is_kept_with_its_true_values():
    kept = verdicts(Noisy([0, 3, 1], [0, 2, 1]))
    assert len(kept) == 200
    assert {verdict.best for verdict in kept} == {1}
    assert np.mean([each.values for each in kept], axis=0) == pytest.approx([0, 3, 1], abs=0.03)


def test_equal_best_moves_get_one_value():
    kept = verdicts(Noisy([3, 0, 3]))
    assert len(kept) > 150
    assert all(each.values[0] == each.values[2] > each.values[1] for each in kept)


def test_a_best_move_that_rests_on_one_opinion_is_dropped():
    assert not verdicts(Noisy([0, 3, 1], [0, 3, 1], [0, 1, 3]))


def test_an_exact_but_trifling_lead_is_dropped():
    assert not verdicts(Noisy([0, 0.01], noise=0))
