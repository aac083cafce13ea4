"""The posterior over which seats are werewolves and which are seers, from one seat's view.

Any seat may be playing at random, in which case what it says and how it votes show nothing.
"""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.social.inference import memberships, normalise, seat_sets
from llm_envs.baselines.werewolf.loyal import is_reported
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array
from llm_envs.games.social.table import NONE, seats_with
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import SEER, VILLAGER, WEREWOLF, Phase, werewolves_win

_RANDOM_SEATS = 0.08
# The chance, each day, that a seat begins to report findings, by role; and for one at random.
_SPEAKS_UP = np.array([0.005, 0.65, 0.005, 0.25])
_BABBLES = 0.45
# What a report says, by whether its target is a werewolf and whether it says so.
_TRUE_REPORTS = np.array([[0.44, 0.005], [0.005, 0.55]])
_FALSE_REPORTS = np.array([[0.15, 0.72], [0.1, 0.03]])
# How many times likelier a vote is against a seat reported as a werewolf.
_REPORTED = 8.0
# The share of a werewolf's votes that are cast as a villager's would be.
_BLENDS_IN = 0.12


class Posterior(NamedTuple):
    """By seat."""

    werewolf: Array
    seer: Array


class _Days(NamedTuple):
    voters: Array
    """By day: the seats alive at dawn, as a bit mask."""
    appeal: Array
    """By day and seat: its weight as a target of the village's votes."""
    turns: Array
    """By seat: the days on which it has had the floor."""


@compiled
def infer(seen: View, talk: bool) -> Posterior:
    players, me, days = seen.players, seen.seat, _days(seen, talk)
    sets = seat_sets(players, seen.cast[WEREWOLF])
    guilty = seats_with(seen.known_werewolf, 1) | seats_with(seen.revealed_werewolf, 1)
    innocent = seats_with(seen.known_werewolf, 0) | seats_with(seen.revealed_werewolf, 0)
    seers = seats_with(seen.revealed_roles, SEER) | (seen.role == SEER) << me
    unknown = seats_with(seen.revealed_roles, NONE) & ~(1 << me)
    if not seen.cast[SEER]:
        unknown = 0
    missing = seen.cast[SEER] - count_seats(seers)
    chances, seer, odds = np.zeros(len(sets)), np.zeros(players), np.empty(players)
    for index in range(len(sets)):
        pack = sets[index]
        if guilty & ~pack or innocent & pack:
            continue
        weight, total = _deaths(seen, pack), 1e-300
        for seat in range(players):
            odds[seat] = 0.0
            if seat != me and weight:
                role = WEREWOLF if pack >> seat & 1 else SEER if seers >> seat & 1 else VILLAGER
                conduct = _conduct(seen, days, pack, seat, role)
                weight *= conduct
                if role == VILLAGER and unknown >> seat & 1:
                    odds[seat] = _conduct(seen, days, pack, seat, SEER) / conduct
                    total += odds[seat]
        chances[index] = weight * _over_choices(odds, missing)
        for seat in range(players):
            # Exact for one seer, and in the right order for more.
            seer[seat] += chances[index] * odds[seat] / total * (missing > 0)
    normalise(chances)
    normalise(seer)
    return Posterior(memberships(sets, chances, players), seer)


@compiled
def _days(seen: View, talk: bool) -> _Days:
    players, alive = seen.players, (1 << seen.players) - 1
    days = _Days(
        np.zeros(seen.day + 1, np.int64), np.zeros((seen.day + 1, players)), np.zeros(players)
    )
    for day in range(seen.day + 1):
        alive = days.voters[day] = _without(alive, seen.victims[day])
        for seat in range(players):
            if alive >> seat & 1:
                days.appeal[day, seat] = _REPORTED if is_reported(seen, seat, day) else 1.0
                has_spoken = seen.votes[day, seat] != NONE or seen.phase == Phase.VOTE
                days.turns[seat] += talk and has_spoken
        alive = _without(alive, seen.eliminated[day])
    return days


@compiled
def _without(seats: int, seat: int) -> int:
    return seats if seat == NONE else seats & ~(1 << seat)


@compiled
def _deaths(seen: View, pack: int) -> float:
    """The chance of the nights' victims. It is 0 if the game would have ended before now."""
    alive, chance, over = (1 << seen.players) - 1, 1.0, False
    for half_day in range(2 * seen.day + 2):
        day, by_vote = divmod(half_day, 2)
        dead = seen.eliminated[day] if by_vote else seen.victims[day]
        if dead != NONE:
            if over or (not by_vote and pack >> dead & 1):
                return 0.0
            chance /= 1 if by_vote else count_seats(alive & ~pack)
            alive &= ~(1 << dead)
            left = count_seats(alive & pack)
            over = left == 0 or werewolves_win(left, count_seats(alive))
    return chance if over == (seen.phase == Phase.OVER) else 0.0


@compiled
def _conduct(seen: View, days: _Days, pack: int, seat: int, role: int) -> float:
    """The chance of all that a seat has reported, and of its votes."""
    players, reports, purposeful, random = seen.players, 0, 1.0, 1.0
    for target in range(players):
        said, is_werewolf = seen.reports[seat, target], pack >> target & 1
        if said != NONE:
            reports += 1
            alike = seen.cast[WEREWOLF] if is_werewolf else players - seen.cast[WEREWOLF]
            habits = _TRUE_REPORTS if role == SEER else _FALSE_REPORTS
            purposeful *= habits[is_werewolf, said] / alike
            random /= 2 * (players - 1)
    if seen.cast[SEER]:
        turns = max(days.turns[seat], reports > 0)
        silence, babble_free = (1 - _SPEAKS_UP[role]) ** turns, (1 - _BABBLES) ** turns
        purposeful *= 1 - silence if reports else silence
        random *= 1 - babble_free if reports else babble_free
    for day in range(seen.day + 1):
        if seen.votes[day, seat] != NONE:
            purposeful *= _vote(seen, days, pack, seat, role, day)
            random /= count_seats(days.voters[day]) - 1
    return (1 - _RANDOM_SEATS) * purposeful + _RANDOM_SEATS * random


@compiled
def _vote(seen: View, days: _Days, pack: int, seat: int, role: int, day: int) -> float:
    target, everybody, prey = seen.votes[day, seat], 0.0, 1e-300
    for other in range(seen.players):
        everybody += days.appeal[day, other] * (other != seat)
        prey += days.appeal[day, other] * (not pack >> other & 1)
    as_villager: float = days.appeal[day, target] / everybody
    if role != WEREWOLF:
        return as_villager
    as_werewolf: float = 0.0 if pack >> target & 1 else days.appeal[day, target] / prey
    return _BLENDS_IN * as_villager + (1 - _BLENDS_IN) * as_werewolf


@compiled
def _over_choices(odds: Array, count: int) -> float:
    """The product of the odds, summed over every way to choose that many seats."""
    sums = np.zeros(count + 1)
    sums[0] = 1.0
    for seat in range(len(odds)):
        for chosen in range(count, 0, -1):
            sums[chosen] += sums[chosen - 1] * odds[seat]
    return float(sums[count])
