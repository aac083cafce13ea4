"""Resampled seatings, against all the seatings that are listed by brute force."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from tests.games.avalon import table as avalon
from tests.games.werewolf import table as werewolf


def assert_uniform(table, seat, roles, fits):
    game = table.game.game
    seatings = {each for each in permutations(roles) if each[seat] == roles[seat] and fits(each)}
    names, drawn = game.cast.roles, Counter()
    for world in game.redrawn(table.game._state._record, seat, 30 * len(seatings), seed=0):
        drawn[tuple(names[role] for role in game.fields_of(world).roles[: len(roles)])] += 1
    assert set(drawn) == seatings
    assert chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize("seat", range(7))
def test_avalons_seatings_fit_the_fails_and_what_each_role_is_shown(seat):
    roles = ["merlin", "percival", "servant", "servant", "morgana", "mordred", "oberon"]
    table = avalon.Table(roles).quest(2, 4, fails=(4,)).quest(0, 4, 6, fails=(6,))

    def evil(seating):
        return {at for at, role in enumerate(seating) if role in roles[4:]}

    def shown(seating):
        pairs = {
            0: ("morgana", "oberon"),
            1: ("merlin", "morgana"),
            4: ("mordred",),
            5: ("morgana",),
        }
        return {at for at, role in enumerate(seating) if role in pairs.get(seat, ())}

    def fits(seating):
        first = seat == 4 or evil(seating) & {2, 4}
        second = seat == 6 or evil(seating) & {0, 4, 6} - {seat}
        return first and second and shown(seating) == shown(roles)

    assert_uniform(table, seat, roles, fits)


@pytest.mark.parametrize("seat", [2, 3, 4, 6])
def test_werewolfs_seatings_fit_the_deaths_and_a_night_without_one(seat):
    table = werewolf.Table().night(0, inspect=1, protect=1).day(1).night(2, inspect=5, protect=2)

    def fits(seating):
        pack = {at for at, role in enumerate(seating) if role == "werewolf"}
        found = {3: 5 in pack and 1 not in pack, 4: 2 not in pack, 6: pack == {5, 6}}
        return 0 not in pack and seating.index("doctor") > 1 and found.get(seat, True)

    assert_uniform(table, seat, werewolf.SEVEN, fits)


def test_a_fail_comes_from_each_evil_member_equally_often():
    table = avalon.Table().quest(3, 4, fails=(3,))
    worlds = [table.game.resample("player_0", seed) for seed in range(400)]
    cards = [
        [
            each.game.named(each.observe(f"player_{seat}")["observation"])["cards"][0]
            for seat in (3, 4)
        ]
        for each in worlds
    ]
    assert set(map(sum, cards)) == {1}
    assert np.mean(cards, axis=0) == pytest.approx([0.5, 0.5], abs=0.08)
