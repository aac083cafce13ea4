"""The posterior over which seats are Evil and which is Merlin, from one seat's view.

A Servant is expected only to like its own teams and to vote much as the others do, not to reason
as `bayes` does. Merlin and Evil each have a tell: the share of their votes, teams and remarks that
follow from what they know. A seat's tell is slight or blatant, and which it is gets inferred too.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.avalon.loyal import known_evil
from llm_envs.baselines.social.inference import normalise, seat_sets
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import (
    ATTEMPTS,
    GOAL,
    LARGEST_TEAM,
    MERLIN,
    MORDRED,
    OBERON,
    PERCIVAL,
    fails_needed,
    is_evil,
)
from llm_envs.games.avalon.worlds import evil_seats
from llm_envs.games.social.table import NONE, seats_with
from llm_envs.games.social.talk import ACCUSE, VOUCH

# The slight tells in votes: of Merlin, of Evil, and of Evil once it lacks only one quest.
_MERLIN_TELL, _EVIL_TELL, _LATE_TELL = 0.1, 0.12, 0.3
_BLATANT_TELL, _BLATANT_SEATS = 0.85, 0.08
# Merlin's tell in the teams that he proposes.
_MERLIN_LEADS = 0.5
# The Evil seats that reject nearly every team, and how nearly.
_OBSTRUCTIVE_SEATS, _OBSTRUCTS = 0.1, 0.93
# Mordred and Oberon blur what Merlin and Evil know.
_BLURRED = 0.6
# What a true remark gains in likelihood, and a false one loses: from a Servant, Merlin or Evil.
_SERVANT_INSIGHT, _MERLIN_INSIGHT, _EVIL_INSIGHT = 0.12, 0.28, -0.08
# How much likelier a claim to an Evil role is from an Evil seat. Any other claim is cheap talk.
_CONFESSION = 5.0
# How often a Servant's own team is free of Evil.
_CLEAN_BY_CHANCE = 0.4
_CARD_PRIORS = np.array([0.2, 0.1, 0.35, 0.35])


def _card_chances() -> Array:
    """By whether it is the first quest, Fails needed less 1, Evil members, Fails and style.

    The styles: each always fails; each tosses a coin; as `bayes` does; as people do.
    """
    chances = np.zeros((2, 2, LARGEST_TEAM + 1, LARGEST_TEAM + 1, len(_CARD_PRIORS)))
    for is_first, more, evil, fails in np.ndindex(*chances.shape[:-1]):
        if fails <= evil:
            needed, coins = more + 1, comb(evil, fails) * 0.5**evil
            each = 0.3 if is_first else 0.75 if evil <= needed else 0.5
            agreed = fails == (needed if evil >= needed else 0)
            as_agreed = (agreed + (fails == 0)) / 2 if is_first else agreed
            chances[is_first, more, evil, fails] = (
                0.95 * (fails == evil) + 0.05 * coins,
                coins,
                0.85 * as_agreed + 0.15 * coins,
                comb(evil, fails) * each**fails * (1 - each) ** (evil - fails),
            )
    return chances


_CARD_CHANCES = _card_chances()


class Posterior(NamedTuple):
    sets: Array
    """Each set of seats that could be Evil."""
    chances: Array
    cover: Array
    """The chances that a Servant in this seat would draw from the public record."""
    merlin: Array
    """By set and seat: the odds, within the set, that the seat is Merlin."""


class _Record(NamedTuple):
    """The public record, in the form that is quickest to weigh. Its sets are bit masks."""

    teams: Array
    """By proposal."""
    surprises: Array
    """By seat and proposal: 1 over the chance that a Servant would have voted as the seat did."""
    stances: Array
    """By seat: the seats that it accuses, and those that it vouches for."""
    hammers: int
    """The proposals whose rejection would have ended the game."""
    late_from: int
    """The first proposal at which Evil lacked only one quest."""


@compiled
def infer(seen: View) -> Posterior:
    players, me, record = seen.players, seen.seat, _record(seen)
    sets, evil = seat_sets(players, evil_seats(seen)), known_evil(seen)
    chances, cover = np.zeros(len(sets)), np.zeros(len(sets))
    merlin = np.zeros((len(sets), players))
    merlins = 1 << me if seen.role == MERLIN else -1 ^ 1 << me
    if seen.role == PERCIVAL:
        merlins = seats_with(seen.seen_merlin, 1)
    for index in range(len(sets)):
        members = sets[index]
        is_in = members >> me & 1 == 1
        fits = is_in == is_evil(seen.role) and not evil & ~members
        if seen.role == PERCIVAL:  # Of two whom Percival sees, one is Morgana.
            fits &= count_seats(members & merlins) == count_seats(merlins) - 1
        weight = _cards(seen, record, members) if fits or not is_in else 0.0
        if weight == 0:
            continue
        anybody = candidates = 0.0
        for seat in range(players):
            # One's own conduct is no evidence about the others.
            odds = 1.0
            if seat != me:
                as_servant = _remarks(record, members, seat, _SERVANT_INSIGHT)
                odds = _conduct(seen, record, members, seat) / as_servant
                weight *= as_servant
            if members >> seat & 1:
                weight *= odds
            else:
                merlin[index, seat] = odds * (merlins >> seat & 1)
                candidates += merlin[index, seat]
                anybody += odds * (seat != me)
        if not is_in:
            cover[index] = weight * anybody if seen.cast[MERLIN] else weight
        if fits:
            chances[index] = weight * candidates if seen.cast[MERLIN] else weight
    normalise(chances)
    normalise(cover)
    return Posterior(sets, chances, cover, merlin)


@compiled
def merlin_chances(posterior: Posterior) -> Array:
    """By seat."""
    odds = posterior.merlin
    chances = np.zeros(odds.shape[1])
    for index in range(len(odds)):
        normalise(odds[index])
        for seat in range(len(chances)):
            chances[seat] += posterior.chances[index] * odds[index, seat]
    return chances


@inlined
def _record(seen: View) -> _Record:
    players = seen.players
    votes = seen.proposal + (seen.approved[seen.proposal] != NONE)
    teams, surprises = np.empty(votes, np.int64), np.empty((players, votes))
    hammers, failed, late_from = 0, 0, votes
    for at in range(votes):
        quest, team = seen.quests[at], seats_with(seen.teams[at], 1)
        is_hammer = at >= ATTEMPTS - 1 and seen.quests[at - ATTEMPTS + 1] == quest
        teams[at], approvals = team, count_seats(seats_with(seen.votes[at], 1))
        hammers |= is_hammer << at
        for seat in range(players):
            vote = seen.votes[at, seat]
            usual = 0.9 if is_hammer else 0.75 if team >> seat & 1 else 0.35
            approval = (usual + (approvals - vote) / (players - 1)) / 2
            surprises[seat, at] = 1 / (approval if vote else 1 - approval)
        if seen.approved[at] and seen.fails[quest] >= fails_needed(players, quest):
            failed += 1
            if failed == GOAL - 1:
                late_from = at + 1
    stances = np.empty((players, 2), np.int64)
    for seat in range(players):
        for stance in (ACCUSE, VOUCH):
            stances[seat, stance] = seats_with(seen.stances[seat], stance)
    return _Record(teams, surprises, stances, hammers, late_from)


@inlined
def _cards(seen: View, record: _Record, evil: int) -> float:
    """The chance of the quests' Fails, if these seats are Evil."""
    total = 0.0
    for style in range(len(_CARD_PRIORS)):
        chance = _CARD_PRIORS[style]
        for at in range(len(record.teams)):
            quest = seen.quests[at]
            if seen.approved[at] and seen.fails[quest] != NONE:
                more, members = fails_needed(seen.players, quest) - 1, evil & record.teams[at]
                fails = seen.fails[quest]
                chance *= _CARD_CHANCES[int(quest == 0), more, count_seats(members), fails, style]
        total += chance
    return total


@inlined
def _conduct(seen: View, record: _Record, evil: int, seat: int) -> float:
    """The likelihood of a seat's play as Evil if it is, else as Merlin, over a Servant's votes."""
    is_member = evil >> seat & 1 == 1
    blur = _BLURRED if seen.cast[OBERON if is_member else MORDRED] else 1.0
    early_tell = _EVIL_TELL if is_member else _MERLIN_TELL
    blatant, obstructive = _BLATANT_SEATS, _OBSTRUCTIVE_SEATS if is_member else 0.0
    slight, leads = 1 - blatant - obstructive, 1.0
    for at in range(len(record.teams)):
        tell = _LATE_TELL if is_member and at >= record.late_from else early_tell
        is_clean, vote = record.teams[at] & evil == 0, seen.votes[at, seat]
        approves = not is_clean if is_member else is_clean or record.hammers >> at & 1 == 1
        lift = blur * (record.surprises[seat, at] * (vote == approves) - 1)
        slight, blatant = slight * (1 + tell * lift), blatant * (1 + _BLATANT_TELL * lift)
        obstructive *= record.surprises[seat, at] * (1 - _OBSTRUCTS if vote else _OBSTRUCTS)
        if seat == seen.leaders[at] and not is_member:
            leads *= 1 + blur * _MERLIN_LEADS * (is_clean / _CLEAN_BY_CHANCE - 1)
    odds = leads * (slight + blatant + obstructive)
    odds *= _remarks(record, evil, seat, _EVIL_INSIGHT if is_member else _MERLIN_INSIGHT)
    return odds * _CONFESSION if is_member and is_evil(seen.role_claims[seat]) else odds


@inlined
def _remarks(record: _Record, evil: int, seat: int, insight: float) -> float:
    """The likelihood of a seat's latest stances on the others."""
    accused, vouched = record.stances[seat, ACCUSE], record.stances[seat, VOUCH]
    true, likelihood = count_seats(accused & evil | vouched & ~evil), 1.0
    for remark in range(count_seats(accused | vouched)):
        likelihood *= 1 + insight if remark < true else 1 - insight
    return likelihood
