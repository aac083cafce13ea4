import numpy as np
import pytest
from scipy import stats

from llm_envs.arena.analysis.statistics import estimate, relative_score

TRIALS = 1500


def of(values, *bounds):
    return estimate(np.array(values, float), np.ones(len(values)), *bounds)


def test_symmetric_data_get_students_interval():
    values = [1, 2, 3, 4, 5, 6]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (of(values).low, of(values).high) == pytest.approx(expected)


def test_all_wins_get_the_exact_binomial_interval():
    expected = stats.binomtest(10, 10).proportion_ci()
    assert (of([1] * 10, 0, 1).low, of([1] * 10, 0, 1).high) == pytest.approx(expected)


def test_one_game_sets_no_limit():
    assert (of([40], 17, 100).low, of([40], 17, 100).high) == (17, 100)
    assert (of([3]).low, of([3]).high) == (None, None)


@pytest.mark.parametrize("games", [10, 30, 1000])
@pytest.mark.parametrize(
    ("population", "bounds"),
    [
        (stats.nhypergeom(100, 83, 17, loc=17), (17, 100)),  # random's shots, exactly
        (stats.bernoulli(0.5), (0, 1)),
        (stats.bernoulli(0.2), (0, 1)),
        (stats.bernoulli(0.03), (0, 1)),
    ],
    ids=["shots", "even", "uneven", "rare"],
)
def test_intervals_cover_the_truth(population, bounds, games):
    pool = population.rvs(20_000, random_state=0)
    samples = np.random.default_rng(0).choice(pool, (TRIALS, games))
    intervals = [of(sample, *bounds) for sample in samples]
    assert np.mean([each.low <= pool.mean() <= each.high for each in intervals]) >= 0.92


def test_moves_of_one_game_are_not_counted_as_independent():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(TRIALS):
        moves = rng.integers(20, 60, 30)
        found = estimate(rng.binomial(moves, rng.beta(2, 2, 30)), moves, 0, 1)
        covered += found.low <= 0.5 <= found.high
    assert 0.92 <= covered / TRIALS <= 0.98


def test_the_score_covers_the_truth_despite_shared_luck():
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(TRIALS):
        luck = rng.normal(0, 8, 20)
        score = relative_score(*(luck + rng.normal(mean, 6, 20) for mean in (60, 95, 45)))
        covered += score.low <= 0.7 <= score.high
    assert 0.93 <= covered / TRIALS <= 0.97
