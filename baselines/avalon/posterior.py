"""The posterior over which seats are Evil and which is Merlin, from one seat's view.

How each seat plays is unknown, so that is inferred too. A style is a way to vote as a Servant, and
a tell: how often, as Merlin or as Evil, the seat acts on what it knows instead. The whole table
may also be people, who follow one another's votes and give little away.
"""

from typing import NamedTuple

import numpy as np

from llm_envs.baselines.avalon.loyal import blame_before, is_content, known_evil
from llm_envs.baselines.social.inference import (
    crowd_evidence,
    memberships,
    normalise,
    seat_sets,
    vote_evidence,
)
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.seats import count_seats
from llm_envs.core.types import Array
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import (
    ASSASSIN,
    ATTEMPTS,
    GOAL,
    MERLIN,
    MORDRED,
    OBERON,
    PERCIVAL,
    fails_needed,
    is_evil,
)
from llm_envs.games.social.table import NONE, seats_with

# `loyal`; a coin; a person; `bayes` when it thinks that nobody watches, and when somebody does.
LOYAL, RANDOM, PERSON, OPEN, GUARDED = range(5)
_PRIORS = np.array([0.3, 0.1, 0.25, 0.1, 0.25])
# The figures for people are rounded from 150 games played on avalongame.online.
_MERLIN_TELLS = np.array([0.97, 0.0, 0.4, 0.9, 0.03])
_EVIL_TELLS = np.array([0.97, 0.0, 0.08, 0.9, 0.03])
_ALL_PEOPLE = 0.4
_SLIPS = 0.05
# Ways to play Evil's cards: each always fails, each tosses a coin, just enough of them fail, or as
# people do.
_CARD_STYLES = 4
# A careful Servant approves a team with this share of the chance of the one that it would pick.
CONTENT = 0.7


class Posterior(NamedTuple):
    sets: Array
    """Each set of seats that could be Evil."""
    chances: Array
    cover: Array
    """The chances that a Servant in this seat would draw from the public record."""
    merlin: Array
    """By seat."""
    watched: float
    """The chance that a player of the other side reads votes."""


class _Evidence(NamedTuple):
    """How much likelier the record is than by chance."""

    cards: Array
    """By set and card style."""
    servant: Array
    """By seat and style."""
    informed: Array
    """By set, seat and style: as Evil if the seat is in the set, and as Merlin if it is not."""
    crowd: Array
    """One number: the votes, from a table of people."""


@compiled
def infer(seen: View) -> Posterior:
    players, me, evil_seats = seen.players, seen.seat, 0
    for role in range(ASSASSIN, len(seen.cast)):
        evil_seats += seen.cast[role]
    sets, styles = seat_sets(players, evil_seats), len(_PRIORS)
    evidence = _Evidence(
        np.ones((len(sets), _CARD_STYLES)),
        np.ones((players, styles)),
        np.ones((len(sets), players, styles)),
        np.ones(1),
    )
    anybody, failed = (1 << players) - 1, 0
    for proposal in range(seen.proposal + 1):
        if seen.approved[proposal] != NONE:
            public = _weigh(seen, sets, evidence, 0, anybody)[0]
            _note_vote(seen, proposal, failed == GOAL - 1, sets, public, evidence)
        quest = seen.quests[proposal]
        if seen.approved[proposal] == 1 and seen.fails[quest] != NONE:
            needed = fails_needed(players, quest)
            _note_cards(seen, proposal, needed, sets, evidence)
            failed += seen.fails[quest] >= needed
    cover = as_good(sets, _weigh(seen, sets, evidence, 0, anybody)[0], me)

    # One's own conduct is no evidence about the others.
    for style in range(styles):
        evidence.servant[me, style] = 1.0
        for index in range(len(sets)):
            evidence.informed[index, me, style] = 1.0
    merlins = anybody & ~(1 << me)
    if seen.role in (MERLIN, PERCIVAL):
        merlins = 1 << me if seen.role == MERLIN else seats_with(seen.seen_merlin, 1)
    for index in range(len(sets)):
        # Of the two whom Percival sees, one is Morgana.
        morganas = count_seats(merlins) - 1 if seen.role == PERCIVAL else NONE
        if sets[index] >> me & 1 != is_evil(seen.role) or (
            morganas != NONE and count_seats(sets[index] & merlins) != morganas
        ):
            for style in range(_CARD_STYLES):
                evidence.cards[index, style] = 0.0
    chances, merlin = _weigh(seen, sets, evidence, known_evil(seen), merlins)
    return Posterior(sets, chances, cover, merlin, _watched(seen, sets, chances, evidence))


@compiled
def as_good(sets: Array, chances: Array, seat: int) -> Array:
    """The chances, given that the seat is Good."""
    given = np.empty(len(sets))
    for index in range(len(sets)):
        given[index] = chances[index] * (not sets[index] >> seat & 1)
    normalise(given)
    return given


@compiled
def safety(sets: Array, chances: Array, team: int, needed: int) -> float:
    """The chance that the team has too few Evil players to fail the quest."""
    total = 0.0
    for index in range(len(sets)):
        evil = sets[index] & team
        total += chances[index] * (evil & (evil - 1 if needed > 1 else evil) == 0)
    return total


@compiled
def is_near_best(
    sets: Array, chances: Array, team: int, needed: int, voter: int, players: int
) -> bool:
    """Whether the team is nearly as safe as one of the voter and those it suspects least."""
    suspicions, own = memberships(sets, chances, players), 1 << voter
    for _ in range(count_seats(team) - 1):
        least = NONE
        for seat in range(players):
            if not own >> seat & 1 and (least == NONE or suspicions[seat] < suspicions[least]):
                least = seat
        own |= 1 << least
    return safety(sets, chances, team, needed) >= CONTENT * safety(sets, chances, own, needed)


@compiled
def _over_styles(by_style: Array, is_person: int) -> float:
    if is_person:
        return float(by_style[PERSON])
    total = 0.0
    for style in range(len(_PRIORS)):
        total += _PRIORS[style] * by_style[style]
    return total


@compiled
def _weigh(
    seen: View, sets: Array, evidence: _Evidence, evil: int, merlins: int
) -> tuple[Array, Array]:
    """The chances of the sets and of each seat being Merlin, given masks of what is known."""
    players = seen.players
    chances, merlin = np.zeros(len(sets)), np.zeros(players)
    servant, ratios = np.empty(players), np.empty(players)
    for people in range(2):
        table = _ALL_PEOPLE * evidence.crowd[0] if people else 1 - _ALL_PEOPLE
        for seat in range(players):
            servant[seat] = _over_styles(evidence.servant[seat], people)
            table *= 1.0 if people else servant[seat]
        for index in range(len(sets)):
            cards, as_merlin = evidence.cards[index], 0.0
            weight = table * (cards[3] if people else (cards[0] + cards[1] + cards[2]) / 3)
            if weight == 0 or evil & ~sets[index]:
                continue
            for seat in range(players):
                ratios[seat] = _over_styles(evidence.informed[index, seat], people) / servant[seat]
                if sets[index] >> seat & 1:
                    weight *= ratios[seat]
                ratios[seat] *= (merlins & ~sets[index]) >> seat & 1
                as_merlin += ratios[seat]
            chances[index] += weight * as_merlin if seen.cast[MERLIN] else weight
            for seat in range(players):
                merlin[seat] += weight * ratios[seat]
    normalise(chances)
    normalise(merlin)
    return chances, merlin


@compiled
def _note_cards(seen: View, proposal: int, needed: int, sets: Array, evidence: _Evidence) -> None:
    team, quest = seats_with(seen.teams[proposal], 1), seen.quests[proposal]
    fails = seen.fails[quest]
    for index in range(len(sets)):
        evil, ways = count_seats(sets[index] & team), 1.0
        for fail in range(fails):
            ways *= max(evil - fail, 0) / (fail + 1)
        as_agreed = fails == (needed if evil >= needed else 0)
        coins = ways * 0.5**evil
        evidence.cards[index, 0] *= (1 - _SLIPS) * (fails == evil) + _SLIPS * coins
        evidence.cards[index, 1] *= coins
        evidence.cards[index, 2] *= 0.7 * as_agreed + 0.3 * coins
        each = 0.3 if quest == 0 else 0.75 if evil <= needed else 0.5
        evidence.cards[index, 3] *= ways * each**fails * (1 - each) ** (evil - fails)


@compiled
def _note_vote(
    seen: View, proposal: int, decisive: bool, sets: Array, public: Array, evidence: _Evidence
) -> None:
    """The leader's choice and everybody's vote. `decisive` is whether Evil lacks one quest."""
    players, quest, team = seen.players, seen.quests[proposal], seats_with(seen.teams[proposal], 1)
    needed, blame = fails_needed(players, quest), blame_before(seen, proposal)
    is_last = proposal >= ATTEMPTS - 1 and seen.quests[proposal - ATTEMPTS + 1] == quest
    evidence.crowd[0] *= crowd_evidence(seen.votes[proposal], team)
    approval = np.empty(len(_PRIORS))
    for seat in range(players):
        cover, vote = as_good(sets, public, seat), seen.votes[proposal, seat]
        approval[LOYAL] = is_last or is_content(blame, team, seat)
        approval[RANDOM] = 0.5
        approval[PERSON] = 0.8 if is_last else 0.7 if team >> seat & 1 else 0.4
        careful = is_last or is_near_best(sets, cover, team, needed, seat, players)
        approval[OPEN] = approval[GUARDED] = careful
        expected_clean = max(safety(sets, cover, team, 1), 0.1)
        for style in range(len(_PRIORS)):
            as_servant = _with_slips(approval[style], vote)
            evidence.servant[seat, style] *= as_servant
            mood = OPEN if decisive and style == GUARDED else style
            # Mordred and Oberon blur what the others know.
            merlin_tell = _MERLIN_TELLS[mood] * (0.6 if seen.cast[MORDRED] else 1.0)
            evil_tell = _EVIL_TELLS[mood] * (0.6 if seen.cast[OBERON] else 1.0)
            for index in range(len(sets)):
                clean = sets[index] & team == 0
                if sets[index] >> seat & 1:
                    ratio = as_servant + evil_tell * (_with_slips(not clean, vote) - as_servant)
                else:
                    wished = _with_slips(clean or is_last, vote)
                    ratio = as_servant + merlin_tell * (wished - as_servant)
                    if seat == seen.leaders[proposal]:
                        ratio *= 1 + merlin_tell * (clean / expected_clean - 1)
                evidence.informed[index, seat, style] *= ratio


@compiled
def _with_slips(approval: float, vote: int) -> float:
    return vote_evidence((1 - _SLIPS) * approval + _SLIPS / 2, vote)


@compiled
def _watched(seen: View, sets: Array, chances: Array, evidence: _Evidence) -> float:
    total = seats = 0.0
    for index in range(len(sets)):
        for seat in range(seen.players):
            evil = sets[index] >> seat & 1
            if evil != is_evil(seen.role):
                by_style = evidence.informed[index, seat] if evil else evidence.servant[seat]
                simple = _PRIORS[LOYAL] * by_style[LOYAL] + _PRIORS[RANDOM] * by_style[RANDOM]
                total += chances[index] * (1 - simple / _over_styles(by_style, 0))
                seats += chances[index]
    return total / seats
