"""The posterior against brute force, which replays the shots on every possible fleet."""

import itertools
import random
from functools import cache

import numpy as np
import pytest

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.baselines.battleship.grading import ShotGrader
from llm_envs.testing import over, random_game

SIZE = 5


@cache
def all_fleets(lengths):
    def places(length):
        runs = [range(start, start + length) for start in range(SIZE - length + 1)]
        across = {frozenset(line * SIZE + at for at in run) for line in range(SIZE) for run in runs}
        return across | {frozenset(c % SIZE * SIZE + c // SIZE for c in ship) for ship in across}

    fleets = itertools.product(*map(places, lengths))
    return [fleet for fleet in fleets if len(frozenset.union(*fleet)) == sum(lengths)]


def announcement(fleet, fired, cell, announce):
    for index, ship in enumerate(fleet):
        if cell in ship:
            if announce == "hit_miss" or not ship <= fired:
                return 1, -1
            return 2, index if announce == "named" else -1
    return 0, -1


def positions(lengths, announce, seed):
    """Each observation of a random game, with every cell's exact probability."""
    env = llm_envs.make("battleship", players=1, size=SIZE, fleet=lengths, announce=announce)
    env.reset(seed=seed)
    fleets, fired = all_fleets(lengths), set()
    for cell in random.Random(seed).sample(range(SIZE**2), SIZE**2):
        if over(env):
            return
        cells = [cell for fleet in fleets for ship in fleet for cell in ship]
        yield env, np.bincount(cells, minlength=SIZE**2) / len(fleets)
        env.step(cell)
        fired.add(cell)
        told = next(event for event in reversed(env.events()) if event.kind == "shot").data[1:]
        fleets = [each for each in fleets if announcement(each, fired, cell, announce) == told]


def test_brute_force_counts_the_known_number_of_fleets():
    assert len(all_fleets((4, 3, 2))) == 9024


@pytest.mark.parametrize("announce", ["hit_miss", "sunk", "named"])
@pytest.mark.parametrize("lengths", [(4, 3, 2), (3, 3, 1), (5, 4, 4, 2)])
def test_it_converges_on_brute_force(lengths, announce):
    for seed in range(3):
        for env, exact in positions(lengths, announce, seed):
            policy = make_policy("posterior", env, seed)
            view = env.last()[0]["observation"]
            assert np.abs(policy.scores(view) - exact).mean() < 0.04
            policy.samples = 40_000
            chances = policy.scores(view)
            assert np.abs(chances - exact).max() < 0.012
            assert np.array_equal(chances == 0, exact == 0)


def test_a_search_too_narrow_for_all_covers_is_still_unbiased():
    for env, exact in itertools.islice(positions((5, 4, 4, 2), "hit_miss", 1), 3, 9):
        policy = make_policy("posterior", env, 0)
        policy.samples = 24
        view = env.last()[0]["observation"]
        assert np.abs(np.mean([policy.scores(view) for _ in range(400)], 0) - exact).max() < 0.02


@pytest.mark.parametrize("announce", ["hit_miss", "sunk", "named"])
def test_resampled_fleets_are_spread_as_by_brute_force(announce):
    for env, exact in itertools.islice(positions((3, 3, 2), announce, 2), 0, None, 4):
        fleets = np.array([env.resample("player_0", seed).state()[-25:] for seed in range(1000)])
        assert np.abs((fleets > 0).mean(axis=0) - exact).max() < 0.06
        assert not fleets[:, exact == 0].any()
        if not env.last()[0]["observation"][3].any():  # No sinking has told the twins apart.
            assert np.abs((fleets == 1).mean(axis=0) - (fleets == 2).mean(axis=0)).max() < 0.1


def test_regret_is_the_shortfall_from_the_best_cell():
    errors = []
    for env, exact in positions((4, 3, 2), "named", 0):
        observation, grader = env.last()[0], ShotGrader(env.game)
        best = (exact * observation["action_mask"]).max()
        for cell in np.flatnonzero(observation["action_mask"]):
            if grade := grader.grade(observation, cell):
                errors.append(grade.regret - (1 - exact[cell] / best))
    assert np.std(errors) < 0.02
    assert abs(np.mean(errors)) < 0.01


@pytest.mark.parametrize("announce", ["hit_miss", "sunk", "named"])
def test_the_true_fleet_is_possible_on_a_large_board(announce):
    fleet = (9, 6, 5, 5, 4, 3, 3, 2)
    env = llm_envs.make("battleship", players=1, size=20, fleet=fleet, announce=announce)
    policy = make_policy("posterior", env, 0)
    for shot, _ in enumerate(random_game(env, 0)):
        if shot % 10 == 0:
            view = env.last()[0]["observation"]
            chances = policy.scores(view)
            assert chances.sum() == pytest.approx(sum(fleet))
            assert chances[view[2].ravel() == 1] == pytest.approx(1)
            assert not chances[view[1].ravel() == 1].any()
