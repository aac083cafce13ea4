"""Games between players of known strength, for checking intervals."""

import numpy as np
from scipy.special import expit

from llm_envs.arena.analysis.rating import Ratings, Seats
from llm_envs.arena.analysis.statistics import estimate
from llm_envs.arena.plan.schedules import interim_analyses
from llm_envs.core.scoring import Margin

POINTS = 400 / np.log(10)


def tables(rng, strengths, deals, sides, luck=0.0, margin=None):
    """Each deal is played in every rotation. With `luck`, its rotations share their chance."""
    seats = len(sides)
    lineups = np.array(
        [rng.permutation(np.resize(rng.permutation(len(strengths)), seats)) for _ in range(deals)]
    )
    player = np.stack([np.roll(lineups, turn, axis=1) for turn in range(seats)], axis=1)
    first = np.array(sides) == 0
    edge = strengths[player[..., first]].mean(axis=2) - strengths[player[..., ~first]].mean(axis=2)
    shared = rng.random((deals, 1)) < luck
    if margin:
        noise = 1000 * rng.standard_t(3, (deals, seats))
        gain = (edge + np.where(shared, noise[:, :1], noise)) / margin.points
    else:
        draws = np.where(shared, rng.random((deals, 1)), rng.random((deals, seats)))
        gain = np.where(draws < expit((edge + 80) / POINTS), 1.0, -1.0)
    reward = gain[..., None] * np.where(first, 1, -1)
    game = np.repeat(np.arange(deals * seats), seats)
    side = np.tile(sides, deals * seats)
    return Seats(game, game // seats, player.ravel(), side, reward.ravel(), margin)


def rating_coverage(trials, players, deals, sides=(0, 1), luck=0.0, spread=150, chips=False):
    rng, covered = np.random.default_rng(0), []
    while len(covered) < trials * players:
        truth = rng.normal(0, spread, players)
        seats = tables(
            rng, truth, deals, sides, luck, Margin(100, 100, "1 bb/100") if chips else None
        )
        if len(set(seats.player)) == players and not (groups := seats.groups()).any():
            found = zip(Ratings(seats).centred(groups), 1200 + truth - truth.mean(), strict=True)
            covered += [each.low <= value <= each.high for each, value in found]
    return np.mean(covered)


def stopped_coverage(trials, draw, truth, precision, bounds=()):
    """Of the interval at which a run with this precision stops."""
    rng, covered = np.random.default_rng(0), 0
    for _ in range(trials):
        values = draw(rng, 5000)

        def interval(deals, values=values):
            return estimate(values[:deals], np.ones(deals), *bounds)

        *_, last = interim_analyses(
            precision, len(values), lambda deals: interval(deals).half_width
        )
        covered += interval(last.stop).low <= truth <= interval(last.stop).high
    return covered / trials
