"""The posterior over which seats are werewolves and which are seers, from one seat's view.

A werewolf shows by sparing the pack in its votes and remarks, and a seer by being right. Any seat
may be playing at random, in which case what it says and how it votes show nothing.
"""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.social.inference import normalise, seat_sets
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.seats import count_seats, lowest_seat
from llm_envs.core.types import Array
from llm_envs.games.social.table import NONE, seats_with
from llm_envs.games.social.talk import ACCUSE, VOUCH
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import SEER, VILLAGER, WEREWOLF, Phase
from llm_envs.games.werewolf.worlds import as_set, fits_deaths, known_sides

_RANDOM_SEATS = 0.08
# The chance, each day, that a seat begins to report findings, by role; and for one at random.
_SPEAKS_UP = np.array([0.005, 0.65, 0.005, 0.25])
_BABBLES = 0.45
# What a report says: from anybody but a seer or from a seer, of a villager or of a werewolf, and
# that the target is innocent or is a werewolf.
_REPORTS = np.array([[[0.15, 0.72], [0.1, 0.03]], [[0.44, 0.005], [0.005, 0.55]]])
# How much likelier a remark is than by chance: by role, of a villager or of a werewolf, and whether
# it accuses or vouches.
_REMARKS = np.ones((WEREWOLF + 1, 2, 2))
_REMARKS[VILLAGER] = (0.9, 1.12), (1.22, 0.75)
_REMARKS[SEER] = (0.85, 1.3), (1.5, 0.3)
_REMARKS[WEREWOLF] = (1.12, 0.85), (0.5, 1.6)
# How much likelier a claim to be a werewolf is from one.
_CONFESSION = 5.0
# How many times likelier a vote is against a seat reported as a werewolf.
_REPORTED = 8
# The share of a werewolf's votes that are cast as a villager's would be.
_BLENDS_IN = 0.25

# The columns of `_Record.said`, after ACCUSE and VOUCH.
_CLEARED, _DENOUNCED = 2, 3
_ALIVE, _SUSPECTS = 0, 1
_AT_RANDOM = WEREWOLF + 1


class Posterior(NamedTuple):
    sets: Array
    """Each set of seats that could be the werewolves."""
    chances: Array
    seer: Array
    """By set and seat: the odds, within the set, that the seat is a seer not yet known."""


class _Record(NamedTuple):
    """The public record, in the form that is quickest to weigh. Its sets are bit masks."""

    said: Array
    """By seat: whom it accuses, vouches for, has reported innocent and has reported guilty."""
    days: Array
    """By day: the seats alive at dawn, and those of them reported as werewolves by the vote."""
    priors: Array
    """By seat and role, or at random: the chance of that way to play, and of its silence or its
    speaking up. The last also has the chance of its reports and votes, over a villager's votes."""


@compiled
def infer(seen: View, talk: bool) -> Posterior:
    players, me, record = seen.players, seen.seat, _record(seen, talk)
    sets = seat_sets(players, seen.cast[WEREWOLF])
    guilty, innocent = known_sides(seen, seen)
    seers = seats_with(seen.revealed_roles, SEER) | (seen.role == SEER) << me
    missing = seen.cast[SEER] - count_seats(seers)
    unknown = seats_with(seen.revealed_roles, NONE) if missing else 0
    chances, odds = np.zeros(len(sets)), np.zeros((len(sets), players))
    sums = np.empty(missing + 1)
    for index in range(len(sets)):
        pack = sets[index]
        if guilty & ~pack or innocent & pack or not fits_deaths(seen, pack):
            continue
        weight = _victims(seen, record, pack)
        # By how many seers: the product of their odds, summed over every way to choose them.
        for chosen in range(missing + 1):
            sums[chosen] = chosen == 0
        for seat in range(players):
            if seat == me:
                continue
            role = WEREWOLF if pack >> seat & 1 else SEER if seers >> seat & 1 else VILLAGER
            conduct = _conduct(seen, record, pack, seat, role)
            weight *= conduct
            if role == VILLAGER and unknown >> seat & 1:
                odds[index, seat] = _conduct(seen, record, pack, seat, SEER) / conduct
                for chosen in range(missing, 0, -1):
                    sums[chosen] += sums[chosen - 1] * odds[index, seat]
        chances[index] = weight * sums[missing]
    normalise(chances)
    return Posterior(sets, chances, odds)


@compiled
def seer_chances(posterior: Posterior) -> Array:
    """By seat. They are exact for one seer, and in the right order for more."""
    odds = posterior.seer
    chances = np.zeros(odds.shape[1])
    for index in range(len(odds)):
        if posterior.chances[index] > 0:
            normalise(odds[index])
            for seat in range(len(chances)):
                chances[seat] += posterior.chances[index] * odds[index, seat]
    return chances


@inlined
def _record(seen: View, talk: bool) -> _Record:
    players, alive = seen.players, (1 << seen.players) - 1
    said, days = np.zeros((players, 4), np.int64), np.zeros((seen.day + 1, 2), np.int64)
    for seat in range(players):
        for kind in range(2):
            said[seat, kind] = seats_with(seen.stances[seat], kind)
            said[seat, _CLEARED + kind] = seats_with(seen.reports[seat], kind)
        for target in range(players if said[seat, _DENOUNCED] else 0):
            if seen.reports[seat, target] == 1:
                for day in range(seen.report_days[seat, target], seen.day + 1):
                    days[day, _SUSPECTS] |= 1 << target
    for day in range(seen.day + 1):
        alive = days[day, _ALIVE] = alive & ~as_set(seen.victims[day])
        days[day, _SUSPECTS] &= alive
        alive &= ~as_set(seen.eliminated[day])
    record = _Record(said, days, np.empty((players, _AT_RANDOM + 1)))
    for seat in range(players):
        _note_priors(seen, record, seat, talk and seen.cast[SEER] > 0)
    return record


@inlined
def _note_priors(seen: View, record: _Record, seat: int, may_report: bool) -> None:
    reports = count_seats(record.said[seat, _CLEARED] | record.said[seat, _DENOUNCED])
    turns, random = 0, _RANDOM_SEATS
    for _ in range(reports):
        random /= 2 * (seen.players - 1)
    for day in range(seen.day + 1):
        others, target = record.days[day, _ALIVE] & ~(1 << seat), seen.votes[day, seat]
        if target != NONE:
            appeal = _appeal(record, day, 1 << target) * count_seats(others)
            random *= _appeal(record, day, others) / appeal
        turns += target != NONE or (
            seen.phase == Phase.VOTE and day == seen.day and seen.alive[seat]
        )
    for role in range(_AT_RANDOM + 1):
        silence = 1.0
        for _ in range(max(turns, int(reports > 0)) if may_report else 0):
            silence *= 1 - (_BABBLES if role == _AT_RANDOM else _SPEAKS_UP[role])
        share = random if role == _AT_RANDOM else 1 - _RANDOM_SEATS
        record.priors[seat, role] = share * (1 - silence if reports else silence)


@inlined
def _appeal(record: _Record, day: int, seats: int) -> int:
    """The weight of some living seats as targets of the village's votes."""
    suspects = seats & record.days[day, _SUSPECTS]
    return count_seats(seats) + (_REPORTED - 1) * count_seats(suspects)


@inlined
def _victims(seen: View, record: _Record, pack: int) -> float:
    """The chance that these werewolves would have chosen the nights' victims."""
    choices = 1.0
    for day in range(seen.day + 1):
        if seen.victims[day] != NONE:
            choices *= count_seats(record.days[day, _ALIVE] & ~pack) + 1
    return 1 / choices


@inlined
def _conduct(seen: View, record: _Record, pack: int, seat: int, role: int) -> float:
    """The chance of a seat's reports, remarks and votes, up to a factor that is the seat's own."""
    chance = record.priors[seat, role]
    for kind in range(2):
        targets = record.said[seat, _CLEARED + kind]
        while targets:
            is_werewolf = pack >> lowest_seat(targets) & 1
            alike = seen.cast[WEREWOLF] if is_werewolf else seen.players - seen.cast[WEREWOLF]
            chance *= _REPORTS[int(role == SEER), is_werewolf, kind] / alike
            targets &= targets - 1
    for stance in (ACCUSE, VOUCH):
        targets = record.said[seat, stance]
        while targets:
            chance *= _REMARKS[role, pack >> lowest_seat(targets) & 1, stance]
            targets &= targets - 1
    if role != WEREWOLF:
        return float(chance + record.priors[seat, _AT_RANDOM])
    for day in range(seen.day + 1):
        alive, target = record.days[day, _ALIVE], seen.votes[day, seat]
        if target != NONE:
            lift = _appeal(record, day, alive & ~(1 << seat)) / _appeal(record, day, alive & ~pack)
            chance *= _BLENDS_IN + (1 - _BLENDS_IN) * lift * (not pack >> target & 1)
    chance += record.priors[seat, _AT_RANDOM]
    return float(chance * _CONFESSION if seen.role_claims[seat] == WEREWOLF else chance)
