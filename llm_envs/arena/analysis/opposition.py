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


@dataclass(frozen=True)
class Adjusted:
    """Each player's figure, from 0 to 1, by its number."""

    figures: dict[int, Estimate]
    is_comparable: bool
    """False if no chain of shared opponents links them all. Each then has its own chain's."""


def adjust(player: Array, opponent: Array, deal: Array, totals: Array, counts: Array) -> Adjusted:
    """Fit a measure from its total and count in each game. Intervals are clustered by deal."""
    (players, own), (_, other), (_, deal) = (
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

    figures = {}
    is_opponent = np.arange(len(gram)) >= len(players)
    for index, number in enumerate(players.tolist()):
        opponents = is_opponent & (chain == chain[index])
        contrast = opponents / opponents.sum()
        contrast[index] = 1
        has_played = np.bincount(deal, own == index) > 0
        influences = by_deal @ (inverse @ contrast)
        mean = float(np.clip(contrast @ effects, 0, 1))
        figures[number] = _interval(mean, influences, has_played, counts[own == index].sum())
    return Adjusted(figures, is_comparable=chains == 1)


def _interval(mean: float, influences: Array, has_played: Array, count: float) -> Estimate:
    """The interval over a player's own deals, widened by what others' deals leave unsure."""
    own, deals = influences[has_played], int(has_played.sum())
    counts = np.full(deals, count / deals)
    found = estimate((mean + deals * (own - own.mean())) * counts, counts, 0, 1)
    assert found is not None
    others = t_quantile(len(influences)) * float(np.linalg.norm(influences[~has_played]))
    low = max(mean - math.hypot(mean - (found.low or 0), others), 0)
    high = min(mean + math.hypot((found.high or 0) - mean, others), 1)
    # Rounding hides the last bits, which depend on the order of the sums.
    return Estimate(*(round(value, 9) for value in (mean, low, high)))
