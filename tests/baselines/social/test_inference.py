from itertools import combinations

import pytest

from llm_envs.baselines.social.inference import seat_sets


@pytest.mark.parametrize(("players", "size"), [(5, 1), (5, 2), (10, 4), (15, 7)])
def test_seat_sets_are_the_combinations(players, size):
    expected = [sum(1 << seat for seat in seats) for seats in combinations(range(players), size)]
    assert seat_sets(players, size).tolist() == sorted(expected)
