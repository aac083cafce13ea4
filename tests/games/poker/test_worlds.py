import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

import llm_envs
from llm_envs.compiled.record import dtype_of
from llm_envs.core.state import ALL_SEEING
from llm_envs.games.poker.cards import read_cards
from llm_envs.games.poker.table import CALL, DISCARD, FOLD, MIN_RAISE, Table


def played(game, moves, setup=None, seed=0, **options):
    env = llm_envs.make(game, text=False, **options)
    env.reset(seed=seed, options=setup)
    for move in moves:
        env.step(move)
    return env


def tables(env, seat, count):
    return env.game.redrawn(env._state._record, seat, count, 0).view(dtype_of(Table))[:, 0]


def test_every_unseen_holding_is_as_likely():
    setup = {"hole_cards": ["As Kd", "7c 7d"], "board": "2c 3c 4c 5c 6c"}
    worlds = tables(played("holdem", [CALL, CALL], setup), 0, 30_000)
    unseen = sorted(set(range(52)) - set(read_cards("As Kd 2c 3c 4c")), reverse=True)
    counts = Counter(map(tuple, worlds["hole_cards"][:, 1, :2].tolist()))
    assert set(counts) == set(combinations(unseen, 2))
    assert chisquare(list(counts.values())).pvalue > 0.001
    for world in worlds[:50]:
        left = world["deck"][: world["deck_size"]]
        assert sorted([*left, *world["hole_cards"][1, :2]], reverse=True) == unseen


def test_for_the_all_seeing_a_script_goes_back_into_the_deck():
    env = played("holdem", [], {"hole_cards": ["As Kd", "7c 7d"], "board": "2c 3c 4c"})
    (world,) = tables(env, ALL_SEEING, 1)
    assert (world["deck_size"], world["upcoming_size"]) == (48, 0)
    assert world["hole_cards"][1, :2].tolist() == read_cards("7d 7c")


def test_after_a_reshuffle_discards_turn_up_as_often_as_in_real_deals():
    """Seat 0 draws first, so its discards are shuffled in for the later seats."""
    moves = [CALL] * 8 + [DISCARD + 0b11111] * 4

    def whereabouts(table):
        mine = set(table["discards"][0].tolist())
        places = [*table["hole_cards"][1:4], table["deck"][: table["deck_size"]]]
        return [len(mine & set(cards.tolist())) for cards in places]

    env = played("draw_poker", moves, players=8)
    imagined = np.array([whereabouts(world) for world in tables(env, 0, 1500)])
    real = []
    for seed in range(1500):
        env.reset(seed=seed)
        for move in moves:
            env.step(move)
        real.append(whereabouts(env._state._record.view(dtype_of(Table))[0]))
    assert imagined[:, 1:].mean(axis=0).min() > 0.5
    assert imagined.mean(axis=0) == pytest.approx(np.mean(real, axis=0), abs=0.15)


@pytest.mark.parametrize("game", ["holdem", "draw_poker"])
@pytest.mark.parametrize("betting", ["no_limit", "pot_limit", "fixed_limit"])
@pytest.mark.parametrize("players", [2, 3, 6])
def test_a_rebuilt_table_plays_on_as_the_real_one(game, betting, players):
    rng = random.Random(players)
    env = llm_envs.make(game, text=False, betting=betting, players=players, ante=1, stack=400)

    def any_move(seen):
        legal = np.flatnonzero(seen["action_mask"]).tolist()
        weights = [{FOLD: 2, CALL: 8, MIN_RAISE: 3}.get(action, 0.5) for action in legal]
        return rng.choices(legal, weights)[0]

    for seed in range(25):
        env.reset(seed=seed)
        for _ in range(rng.randrange(5 * players)):
            if not env.over:
                env.step(any_move(env.last()[0]))
        if env.over:
            continue
        world = llm_envs.resample(env.game, env.last()[0], seed)
        while not env.over:
            assert world.agent_selection == env.agent_selection
            real, rebuilt = env.last()[0], world.last()[0]
            assert (real["observation"][106:] == rebuilt["observation"][106:]).all()
            assert (real["action_mask"] == rebuilt["action_mask"]).all()
            env.step(move := any_move(real))
            world.step(move)
        assert world.over


def test_a_view_without_its_cards_is_refused():
    env = played("holdem", [])
    seen = env.last()[0]
    seen["observation"][:52] = 0
    with pytest.raises(llm_envs.UsageError, match="not that of a poker player"):
        llm_envs.resample(env.game, seen)
