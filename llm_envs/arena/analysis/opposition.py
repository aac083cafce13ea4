"""A measure of play between two teams, adjusted for whom each player faced.

A game's value is modelled as the sum of an effect of its player and one of its opponent, fitted by
weighted least squares. A player's figure is its value against the average opponent.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from llm_envs.arena.analysis.statistics import Estimate, estimate, t_quantile
from llm_envs.core.types import Array

_NORMAL_QUANTILE = 1.96


@dataclass(frozen=True)
class Adjusted:
    """Each player's figure, from 0 to 1, by its number."""

    figures: dict[int, Estimate]
    is_comparable: bool
    """False if no chain of shared opponents links them all. Each then has its own chain's."""


def adjust(player: Array, opponent: Array, deal: Array, totals: Array, counts: Array) -> Adjusted:
    """Fit a measure from its total and count in each game. Intervals are clustered by deal."""
    (players, own), (opponents, other), (_, deal) = (
        np.unique(each, return_inverse=True) for each in (player, opponent, deal)
    )
    games = np.arange(len(own))
    terms = np.concatenate([own, len(players) + other])
    design = scipy.sparse.csr_array((np.ones(len(terms)), (np.tile(games, 2), terms)))
    gram = (design.T @ (scipy.sparse.diags_array(counts) @ design)).toarray()
    chains, chain = scipy.sparse.csgraph.connected_components(gram, directed=False)
    inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True)
    effects = inverse @ (design.T @ totals)
    residuals = totals - counts * (design @ effects)
    by_deal = scipy.sparse.csr_array((residuals, (deal, games))) @ design
    pair = np.unique(own * len(opponents) + other, return_inverse=True)[1]
    misfit = _misfit(pair, residuals, counts, parameters=len(gram) - chains)
    pair_counts = gram[: len(players), len(players) :]

    figures = {}
    for index, number in enumerate(players.tolist()):
        faced = chain[len(players) :] == chain[index]
        contrast = np.concatenate([np.arange(len(players)) == index, faced / faced.sum()])
        leverage = inverse @ contrast
        # The fit borrows from other pairs for those that never met, and so takes on their misfit.
        borrowed = pair_counts * np.add.outer(*np.split(leverage, [len(players)]))
        borrowed[index] -= faced / faced.sum()
        figures[number] = _interval(
            mean=float(np.clip(contrast @ effects, 0, 1)),
            influences=by_deal @ leverage,
            has_played=np.bincount(deal, own == index) > 0,
            count=pair_counts[index].sum(),
            misfit=misfit * float(np.linalg.norm(borrowed)),
        )
    return Adjusted(figures, is_comparable=chains == 1)


def _misfit(pair: Array, residuals: Array, counts: Array, parameters: int) -> float:
    """The standard deviation of what is particular to a pair of players, beyond chance."""
    pair_counts = np.bincount(pair, counts)
    if len(pair_counts) <= parameters:
        return 0.0
    gaps = np.bincount(pair, residuals) / pair_counts
    chance = np.bincount(pair, (residuals - counts * gaps[pair]) ** 2) / pair_counts**2
    return math.sqrt(max(gaps @ gaps / (len(gaps) - parameters) - chance.mean(), 0))


def _interval(
    mean: float, influences: Array, has_played: Array, count: float, misfit: float
) -> Estimate:
    """The interval over a player's own deals, widened for others' deals and for the misfit."""
    own, deals = influences[has_played], int(has_played.sum())
    counts = np.full(deals, count / deals)
    found = estimate((mean + deals * (own - own.mean())) * counts, counts, 0, 1)
    assert found is not None
    others = t_quantile(len(influences)) * float(np.linalg.norm(influences[~has_played]))
    more = math.hypot(others, _NORMAL_QUANTILE * misfit)
    low = max(mean - math.hypot(mean - (found.low or 0), more), 0)
    high = min(mean + math.hypot((found.high or 0) - mean, more), 1)
    # Rounding hides the last bits, which depend on the order of the sums.
    return Estimate(*(round(value, 9) for value in (mean, low, high)))
