"""Bradley-Terry ratings, with intervals clustered by deal, and running Elo."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import scipy  # Its parts load on first use, which a command without ratings is spared.

from llm_envs.arena.analysis.statistics import TAIL, Estimate, Interval, t_quantile
from llm_envs.core.scoring import Margin
from llm_envs.core.types import Array

MEAN = 1200.0
PRIOR_SPREAD = 1000.0
"""The standard deviation, in rating points, of the normal prior on each rating and advantage."""
ELO_K = 32
_WIDEST_BY_ROLE = 400
"""Points on either side: odds that may be ten times better or ten times worse."""
_POINTS_PER_LOGIT = 400 / math.log(10)
# With less than these, the spread between deals is too uncertain to narrow an interval.
_ENOUGH_DEALS = 20
_ENOUGH_INFORMATION = 5


@dataclass(frozen=True)
class Seats:
    """One entry for each seat of each game, in the order of play. All but rewards count from 0."""

    game: Array
    deal: Array
    player: Array
    side: Array
    reward: Array
    margin: Margin | None = None
    luck: Array | None = None
    """The reward less the adjusted reward, and 0 in a game that has only the first."""

    @cached_property
    def teams(self) -> tuple[Array, Array]:
        """For each side of each game its first seat, and for each seat its team's number."""
        sides = self.game.astype(np.int64) * (self.side.max() + 1) + self.side
        _, firsts, team = np.unique(sides, return_index=True, return_inverse=True)
        return firsts, team

    @cached_property
    def team_rewards(self) -> Array:
        rewards: Array = np.bincount(self.teams[1], self.reward) / np.bincount(self.teams[1])
        return rewards

    @cached_property
    def meetings(self) -> tuple[Array, Array]:
        """Every two teams of a game, in the order of play."""
        game = self.game[self.teams[0]]
        steps = range(1, max(np.bincount(game).max(), 2))
        firsts = [np.flatnonzero(game[:-step] == game[step:]) for step in steps]
        first = np.concatenate(firsts)
        second = np.concatenate([each + step for each, step in zip(firsts, steps, strict=True)])
        order = np.argsort(first, kind="stable")
        return first[order], second[order]

    @property
    def gaps(self) -> Array:
        gaps: Array = self.team_rewards[self.meetings[0]] - self.team_rewards[self.meetings[1]]
        return gaps

    @property
    def sides_met(self) -> Array:
        """For each meeting, the number of sides in its game."""
        game = self.game[self.teams[0]]
        sides: Array = np.bincount(game)[game[self.meetings[0]]]
        return sides

    def shares(self, by_meeting: Array) -> Array:
        """Each seat's share of a quantity that a meeting's first team gains from its second."""
        (firsts, team), (first, second) = self.teams, self.meetings
        gained, lost = (np.bincount(each, by_meeting, len(firsts)) for each in (first, second))
        shares: Array = ((gained - lost) / np.bincount(team))[team]
        return shares

    def luck_shares(self, outcomes: Array) -> Array:
        """The part of `shares(outcomes)` that was luck.

        A share is a multiple of the seat's lead over the table's mean reward, so the same multiple
        of its luck comes off. Adjusted rewards cannot simply stand in for the real ones: they
        average over deals, and so belong to no side.
        """
        if self.luck is None:
            return np.zeros(len(self.reward))
        seats = np.bincount(self.game)
        lead, luck = (
            each - (np.bincount(self.game, each) / seats)[self.game]
            for each in (self.reward, self.luck)
        )
        shares: Array = luck * (self.shares(outcomes) @ lead) / max(float(lead @ lead), 1e-12)
        return shares

    def groups(self) -> Array:
        """For each player, a number that it shares with those that a chain of games connects."""
        played = scipy.sparse.csr_array((np.ones(len(self.game)), (self.game, self.player)))
        labels: Array = scipy.sparse.csgraph.connected_components(
            played.T @ played, directed=False
        )[1]
        return labels


class Ratings:
    """A side's strength is the mean of its players' ratings plus the side's own advantage."""

    def __init__(self, seats: Seats) -> None:
        self._count = players = int(seats.player.max()) + 1
        self._is_linear = seats.margin is not None
        design, sides = _design(seats), seats.sides_met
        weights = 2 / sides  # n sides make n(n-1)/2 meetings, but only n-1 independent ones.
        prior = np.eye(design.shape[1]) / PRIOR_SPREAD**2
        fit = _fit_margins if seats.margin else _fit_wins
        found = fit(seats, design, weights, prior)
        self._values, residuals, curvature, luck, self._noise, meeting_noise = found
        inverse = np.linalg.inv(_gram(design, curvature) + prior)
        self._independent = inverse @ (_gram(design, curvature * meeting_noise) + prior) @ inverse
        deal = seats.deal[seats.teams[0]][seats.meetings[0]]
        by_deal = scipy.sparse.csr_array((residuals, (deal, np.arange(len(deal))))) @ design
        by_deal -= scipy.sparse.csr_array((luck, (seats.deal, seats.player)), by_deal.shape)
        spread = (by_deal.T @ by_deal).toarray() + prior
        self._clustered = inverse @ spread @ inverse
        dealt = np.unique(seats.deal.astype(np.int64) * players + seats.player)
        self._deals = np.bincount(dealt % players)

    def centred(self, groups: Array) -> list[Estimate]:
        """For each player, so that the mean rating in each group is 1200."""
        estimates = []
        for player, group in enumerate(groups):
            contrast = -1.0 * (groups == group) / (groups == group).sum()
            contrast[player] += 1
            members, deals, noise = np.arange(self._count), self._deals[player], self._noise[player]
            estimates.append(self._interval(members, contrast, deals, MEAN, noise)(TAIL))
        return estimates

    def difference(self, first: int, second: int) -> Estimate:
        return self.gap(first, second)(TAIL)

    def gap(self, first: int, second: int) -> Interval:
        """The first player's rating less the second's."""
        deals = min(self._deals[first], self._deals[second])
        noise = max(self._noise[first], self._noise[second])
        return self._interval(np.array([first, second]), np.array([1.0, -1.0]), deals, 0.0, noise)

    def advantages(self) -> list[Estimate]:
        """For each side, over the mean side."""
        sides = np.arange(self._count, len(self._values))
        contrasts = np.eye(len(sides)) - 1 / len(sides)
        return [
            self._interval(sides, each, self._deals.max(), 0.0, self._noise[-1])(TAIL)
            for each in contrasts
        ]

    def _interval(
        self, terms: Array, contrast: Array, deals: int, offset: float, noise: float
    ) -> Interval:
        """`noise` scales the variance of independent games to the luck that is left in them."""
        independent, clustered = (
            float(contrast @ covariance[np.ix_(terms, terms)] @ contrast)
            for covariance in (self._independent, self._clustered)
        )
        clustered *= deals / max(deals - 1, 1)
        # One who never wins shows no spread at all between deals, however many they are.
        information = _POINTS_PER_LOGIT**2 / max(independent, 1e-12)
        doubt = max(
            _ENOUGH_DEALS / deals, 0 if self._is_linear else _ENOUGH_INFORMATION / information
        )
        variance = clustered + min(doubt, 1) * max(noise * independent - clustered, 0)
        mean = offset + float(contrast @ self._values[terms])

        def interval(tail: float) -> Estimate:
            reach = t_quantile(deals, tail) * math.sqrt(max(variance, 0))
            # Rounding hides the last bits, which depend on the order of the sums.
            return Estimate(*(round(value, 4) for value in (mean, mean - reach, mean + reach)))

        return interval


def if_determined(rating: Estimate) -> Estimate:
    """A rating by role or side, without ends if they would show the prior more than the games."""
    return rating if rating.half_width <= _WIDEST_BY_ROLE else Estimate(rating.mean, None, None)


def _design(seats: Seats) -> scipy.sparse.csr_array:
    firsts, team = seats.teams
    members = scipy.sparse.csr_array((1 / np.bincount(team)[team], (team, seats.player)))
    sides = scipy.sparse.csr_array(
        (np.ones(len(firsts)), (np.arange(len(firsts)), seats.side[firsts]))
    )
    strengths = scipy.sparse.hstack([members, sides], format="csr")
    design: scipy.sparse.csr_array = strengths[seats.meetings[0]] - strengths[seats.meetings[1]]
    return design


def _gram(design: scipy.sparse.csr_array, weights: Array) -> Array:
    gram: Array = (design.T @ (scipy.sparse.diags_array(weights) @ design)).toarray()
    return gram


class _Fit(NamedTuple):
    values: Array
    """The players' ratings, and then the sides' advantages."""
    slopes: Array
    """Of each meeting's log-likelihood."""
    curvatures: Array
    luck: Array
    """For each seat, the luck in its share of the slopes."""
    noise: Array
    """For each value, the variance of its results over that which the curvatures assume."""
    meeting_noise: Array | float = 1.0
    """The same, where it goes by the meeting."""


def _noise_left(shares: Array, luck: Array, groups: Array, count: int) -> Array:
    """For each group of seats, the part of their shares' variance that outlasts their luck."""
    left, raw = (np.bincount(groups, each**2, count) for each in (shares - luck, shares))
    part: Array = np.divide(left, raw, out=np.ones(count), where=left < raw)
    return part


def _fit_wins(seats: Seats, design: scipy.sparse.csr_array, weights: Array, prior: Array) -> _Fit:
    scale = _POINTS_PER_LOGIT
    stiffness = prior * scale**2
    wins = (np.sign(seats.gaps) + 1) / 2
    luck = seats.luck_shares(weights * (wins - 0.5))
    # Adjusted results can add up to more than winning every game, which no rating would fit.
    won, most = design.T @ (weights * (wins - 0.5)), abs(design).T @ weights / 2
    total_luck = np.clip(np.bincount(seats.player, luck, len(prior)), won - most, won + most)

    def slope(logits: Array) -> tuple[Array, Array]:
        chances = scipy.special.expit(design @ logits)
        gradient = design.T @ (weights * (chances - wins)) + total_luck + stiffness @ logits
        return gradient, _gram(design, weights * chances * (1 - chances)) + stiffness

    logits = scipy.optimize.root(slope, np.zeros(len(prior)), jac=True, method="lm", tol=1e-13).x
    chances = scipy.special.expit(design @ logits)
    residuals, curvature = weights * (wins - chances), weights * chances * (1 - chances)
    noise = _noise_left(seats.shares(residuals), luck, seats.player, len(prior))
    return _Fit(logits * scale, residuals / scale, curvature / scale**2, luck / scale, noise)


def _fit_margins(
    seats: Seats, design: scipy.sparse.csr_array, weights: Array, prior: Array
) -> _Fit:
    assert seats.margin is not None
    sides = seats.sides_met
    gains = seats.gaps * (sides - 1) / sides * seats.margin.points
    shares, luck = seats.shares(weights * gains), seats.luck_shares(weights * gains)
    overall = max(_noise_left(shares, luck, np.zeros_like(seats.player), 1)[0], 1e-9)
    noise = np.where(np.arange(len(prior)) <= seats.player.max(), 1, 1 / overall)
    usual = _noise_left(shares, luck, seats.player, len(prior)) / overall
    by_meeting = _meeting_noise(seats, shares - luck, usual)
    variance = max(overall * float(np.average(gains**2, weights=weights)), 1e-9)
    precision, luck = weights / variance, luck / variance
    gained = design.T @ (precision * gains) - np.bincount(seats.player, luck, len(prior))
    values = np.linalg.solve(_gram(design, precision) + prior, gained)
    return _Fit(values, precision * (gains - design @ values), precision, luck, noise, by_meeting)


def _meeting_noise(seats: Seats, left: Array, usual: Array) -> Array:
    """Each meeting's variance over the mean one: the `usual` of the noisiest player in it.

    It takes two to make a large pot, so it is at most what either side's largest result allows.
    `left` has the seats' shares without their luck.
    """
    (firsts, team), (first, second) = seats.teams, seats.meetings

    def highest(values: Array, groups: Array, count: int) -> Array:
        found = np.zeros(count)
        np.maximum.at(found, groups, values)
        return found

    largest = highest(left**2 / max(float(np.mean(left**2)), 1e-12), seats.player, len(usual))
    noise, most = (highest(each[seats.player], team, len(firsts)) for each in (usual, largest))
    own, limit = np.maximum(noise[first], noise[second]), np.minimum(most[first], most[second])
    # The variance that the limited meetings lack is in the others.
    kept = float(np.clip(np.minimum(own, limit).mean(), 1e-12, 1))
    found: Array = np.minimum(own / kept, limit)
    return found


def running_elo(seats: Seats) -> list[float]:
    """Each seat moves by K times its side's surprise, judged from the sides' mean ratings.

    Sides of unequal size make all the ratings drift together, so their mean is put back at the end.
    """
    firsts, team = seats.teams
    members: list[list[int]] = [[] for _ in firsts]
    for number, player in zip(team.tolist(), seats.player.tolist(), strict=True):
        members[number].append(player)
    if seats.margin:
        scores = np.clip(0.5 + seats.gaps / (4 * seats.margin.stake), 0, 1)
    else:
        scores = (np.sign(seats.gaps) + 1) / 2
    first, second = seats.meetings
    columns = seats.game[firsts][first], first, second, scores, ELO_K / (seats.sides_met - 1)
    elo = [MEAN] * (int(seats.player.max()) + 1)
    meetings = zip(*(column.tolist() for column in columns), strict=True)
    for _, in_game in groupby(meetings, lambda meeting: meeting[0]):
        means: dict[int, float] = {}
        changes: dict[int, float] = {}
        for _, one, other, score, step in in_game:
            for side in (one, other):
                if side not in means:
                    means[side] = sum([elo[each] for each in members[side]]) / len(members[side])
                    changes[side] = 0.0
            change = step * (score - 1 / (1 + 10 ** ((means[other] - means[one]) / 400)))
            changes[one] += change
            changes[other] -= change
        for side, change in changes.items():
            for each in members[side]:
                elo[each] += change
    drift = math.fsum(elo) / len(elo) - MEAN
    return [each - drift for each in elo]
