"""Resampled worlds, against a count over every deal."""

from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.stats import chisquare

import llm_envs
from llm_envs.compiled.record import dtype_of
from llm_envs.core.state import ALL_SEEING
from llm_envs.games.secret_hitler.state import HITLER, LIBERAL, SecretHitlerState, roles_for
from llm_envs.testing import random_game
from tests.games.secret_hitler.table import Table, deck


def worlds(env, seat, count):
    records = env.game.redrawn(env._state._record, seat, count, seed=1)
    return records.view(dtype_of(SecretHitlerState))[:, 0]


def assert_drawn_from(weights, found):
    found = Counter(map(tuple, np.asarray(found).tolist()))
    assert set(found) <= set(weights)
    expected = np.array(list(weights.values())) * found.total() / sum(weights.values())
    assert chisquare([found[key] for key in weights], expected).pvalue > 0.001


def test_roles_are_uniform_among_those_that_fit():
    table = Table(7).enact(chancellor=1).enact(chancellor=2).play("investigate 4")
    table.enact(chancellor=3).play("special election 0").elect(5)
    fitting = {
        roles: 1
        for roles in permutations(roles_for(7))
        if roles[1] == LIBERAL and roles[4] != LIBERAL and roles[5] != HITLER
    }
    assert_drawn_from(fitting, worlds(table.game, 1, 5000)["roles"][:, :7])


def test_hands_and_the_deck_match_a_count_over_every_deck_and_discard():
    """Seat 3 is handed FF, sees a Liberal card fall by chaos, and then a Fascist policy."""
    table = Table(5, [deck("FFL" + "L" + "FLL")]).enact(chancellor=3).fail(3).enact(chancellor=1)
    weights = Counter()
    for places in combinations(range(17), 6):
        cards = [int(place in places) for place in range(17)]
        first, second = cards[:3], cards[4:7]
        for one, two in product(set(first), set(second)):
            passed = sum(second) - two
            if sum(first) - one == 0 and cards[3] == 1 and passed < 2:
                choices = len(set(first)) * len(set(second)) * (1 + passed)
                weights[sum(first), sum(second), passed, cards[7], cards[16]] += 1 / choices
    found = worlds(table.game, 3, 20_000)
    drawn, passed, pile = found["drawn"], found["passed"], found["deck"]
    columns = drawn[:, 0], drawn[:, 4], passed[:, 4], pile & 1, pile >> 9
    assert_drawn_from(weights, np.column_stack(columns))


def test_peeked_cards_stay_in_order_for_those_who_saw_them():
    table = Table(5, [deck("FFF" * 3 + "LFL")])
    table.enact(chancellor=1).enact(chancellor=2).enact(chancellor=3).fail(3)
    for seat in (2, ALL_SEEING):
        assert set(worlds(table.game, seat, 200)["deck"] & 3) == {0b10}
    others = worlds(table.game, 0, 200)
    assert len(set(others["deck"] & 3)) > 1
    assert (others["learned"][:, 2] == (others["deck"] & 3) << 1 | 1).all()


@pytest.mark.parametrize("players", [5, 9])
def test_the_all_seeing_keep_every_hand_and_the_decks_contents(players):
    env = llm_envs.make("secret_hitler", players=players, talk=0, text=False)
    for seed in range(40):
        for _ in random_game(env, seed):
            (world,), true = worlds(env, ALL_SEEING, 1), env._state.fields
            assert int(world["deck"]).bit_count() == true.deck.bit_count()
            for name in ("roles", "drawn", "passed", "learned", "ballots"):
                assert world[name].tolist() == getattr(true, name).tolist()
