import itertools
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.core.transcript import MAX_TRANSCRIPT
from llm_envs.games.battleship import rules
from llm_envs.games.battleship.position import ship_cells
from llm_envs.testing import over, random_game
from llm_envs.wrappers import TextWrapper

FLEET = ["A1-A3", "C1-D1"]


def small(**options):
    env = TextWrapper(llm_envs.make("battleship", size=5, fleet=(3, 2), **options))
    env.reset(seed=0, options={"fleets": [FLEET] * env.max_num_agents})
    return env


def fleets_of(env):
    fleets = [[] for _ in env.possible_agents]
    for event in env.all_events():
        if isinstance(event.data, rules.ShipPlaced):
            fleets[event.seat].append(tuple(ship_cells(env.game.options.fleet, event.data)))
    return fleets


@pytest.mark.parametrize(
    ("announce", "told", "mark"),
    [("named", "D1 sank Destroyer", 2), ("sunk", "D1 sank a ship", 1), ("hit_miss", "D1 hit", 0)],
)
def test_a_sinking_reveals_what_the_option_says(announce, told, mark):
    env = small(players=1, announce=announce)
    for cell in ("E5", "C1", "D1", "A1"):
        env.step(cell)
    observation = env.observe("player_0")
    assert f"E5, C1 hit, {told}, A1 hit" in observation["text"]
    assert observation["observation"][rules.SUNK].sum() == mark
    assert observation["observation"][rules.SINKINGS_BEFORE].sum() == (mark > 0)


def test_without_announcements_a_sinking_looks_like_any_hit():
    seen = []
    for fleet in (["A1-A3", "C1-D1"], ["C1-E1", "A1-A2"]):
        env = small(players=1, announce="hit_miss")
        env.reset(options={"fleets": [fleet]})
        for cell in ("C1", "D1", "A1"):
            env.step(cell)
        observation, reward, *_ = env.last()
        seen.append((observation["text"], observation["observation"].tobytes(), reward))
    assert seen[0] == seen[1]


def test_alone_each_miss_costs_one_and_hits_pay_the_option():
    env = small(players=1, hit_reward=0.5)
    rewards = []
    for cell in ("E5", "A1", "A2", "B2", "A3", "C1", "D1"):
        assert not over(env)
        env.step(cell)
        rewards.append(env.last()[1])
    assert rewards == [-1, 0.5, 0.5, -1, 0.5, 0.5, 0.5]
    assert over(env)


def test_a_duel_alternates_even_after_a_hit_and_pays_at_the_end():
    env = small()
    shots = zip(("E1", "E2", "E3", "E4", "E5"), ("A1", "A2", "A3", "C1", "D1"), strict=True)
    for turn, cell in enumerate(itertools.chain(*shots)):
        assert env.agent_selection == f"player_{turn % 2}"
        assert not any(env.rewards.values())
        env.step(cell)
    assert env.rewards == {"player_0": -1, "player_1": 1}


def test_fleets_are_uniform_over_all_legal_ones():
    env = llm_envs.make("battleship", players=1, size=5, fleet=(5, 4), text=False)
    counts = Counter()
    for seed in range(12_000):
        env.reset(seed=seed)
        counts[tuple(fleets_of(env)[0])] += 1
    # The 4-ship has 8 places beside the 5-ship, and 5 more across it if that lies on an edge.
    assert len(counts) == 10 * 8 + 4 * 5
    assert chisquare(list(counts.values())).pvalue > 0.001


@given(st.integers(5, 26), st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 99))
def test_any_board_ends_when_the_last_ship_cell_is_hit(size, fleet, seed):
    env = llm_envs.make("battleship", players=1, size=size, fleet=fleet, text=False)
    shots = list(random_game(env, seed))
    ships = fleets_of(env)[0]
    cells = set(itertools.chain(*ships))
    assert [len(ship) for ship in ships] == fleet
    assert len(cells) == sum(fleet)
    assert all(len({c // size for c in s}) == 1 or len({c % size for c in s}) == 1 for s in ships)
    assert cells <= set(shots)
    assert shots[-1] in cells


def test_players_place_their_ships_at_the_same_time():
    env = TextWrapper(llm_envs.make("battleship", size=5, fleet=(3, 2), placement="players"))
    env.reset(seed=0)
    assert list(env.pending()) == ["player_0", "player_1"]
    assert len(env.infos["player_0"]["legal_moves"]) == 30
    for move in ("place A1 across", "B2, vertically", "place C1 down", "place E4 across"):
        env.step(move)
    assert fleets_of(env) == [[(0, 1, 2), (10, 15)], [(6, 11, 16), (23, 24)]]
    assert env.infos["player_0"]["legal_moves"][:2] == ["A1", "A2"]


def test_a_player_who_leaves_no_room_gets_a_random_fleet():
    env = TextWrapper(llm_envs.make("battleship", size=5, fleet=(4, 4, 4, 5), placement="players"))
    env.reset(seed=0, options={"fleets": [None, ["A1-A4", "B1-B4", "C1-C4", "E1-E5"]]})
    for move in ("place A1 across", "place B5 down", "place B1 down"):
        env.step(move)
    assert "no_room" in [event.kind for event in env.events("player_0")]
    assert "no_room" not in [event.kind for event in env.events("player_1")]
    assert np.count_nonzero(env.observe("player_0")["observation"][rules.OWN_SHIPS]) == 17
    assert env.observe("player_0")["text"].count("Carrier") == 2
    env.step("A1")


def test_scripting_one_fleet_leaves_the_other_to_the_seed():
    env = llm_envs.make("battleship", size=5, fleet=(3, 2))
    env.reset(seed=4)
    dealt = fleets_of(env)
    env.reset(seed=4, options={"fleets": [[["A2", "A1", "A3"], [10, 15]], None]})
    assert fleets_of(env) == [[(0, 1, 2), (10, 15)], dealt[1]]


@pytest.mark.parametrize(
    ("fleet", "cause"),
    [
        (["A1-A3"], "2 ships, not 1"),
        (["A1-A4", "C1-D1"], "length"),
        (["A1-A3", "A3-B3"], "overlap at A3"),
        (["A1-C3", "E1-E2"], "straight"),
        ([[3, 4, 5], "E1-E2"], "straight"),
        (["A4-A6", "E1-E2"], "'A6' is not a cell"),
        ([[], "E1-E2"], "straight"),
    ],
)
def test_a_wrong_script_names_its_fault_and_keeps_the_game(fleet, cause):
    env = small(players=1)
    env.step("B2")
    with pytest.raises(UsageError, match=cause):
        env.reset(options={"fleets": [fleet]})
    assert len(env.moves) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": 27}, "'size'.*5 to 26"),
        ({"announce": "all"}, "'announce'.*'hit_miss', 'sunk' or 'named'"),
        ({"sise": 7}, "Did you mean 'size'"),
        ({"preset": "tiny"}, "'classic', 'compact' or 'sparse'"),
        ({"fleet": []}, "'fleet'"),
        ({"fleet": [11]}, "ship of 11, but size is 10"),
        ({"fleet": [5] * 19}, "too dense"),
        ({"fleet": [26] * 100, "size": 26}, "too dense"),
        ({"players": 1, "placement": "players"}, "needs players=2"),
        ({"hit_reward": 1}, "needs players=1"),
    ],
)
def test_a_wrong_option_names_itself(options, cause):
    with pytest.raises(UsageError, match=cause):
        llm_envs.make("battleship", **options)


def test_options_override_the_preset():
    options = llm_envs.make("battleship", preset="compact", size=8).game.options
    assert (options.size, options.fleet, options.cells) == (8, (5, 3, 3, 2, 2), "numbered")


def test_only_a_duel_has_chat():
    duel = small()
    duel.step(Move(0, say="Got you"))
    assert 'player_0 says: "Got you"' in duel.observe("player_1")["text"]
    with pytest.raises(IllegalMove, match="may not speak"):
        small(players=1).step(Move(0, say="Got you"))


@pytest.mark.parametrize(("speech", "limit"), [("", 2500), ("x" * 1000, MAX_TRANSCRIPT + 2800)])
def test_the_prompt_is_bounded_in_the_longest_classic_game(speech, limit):
    env = TextWrapper(llm_envs.make("battleship"))
    for seed in range(5):
        env.reset(seed=seed)
        order = []
        for fleet in reversed(fleets_of(env)):
            cells = [cell for cell in range(100) if cell != fleet[-1][0]]
            order.append([*random.Random(seed).sample(cells, 99), fleet[-1][0]])
        for cell in list(itertools.chain(*zip(*order, strict=True)))[:-1]:
            assert len(env.last()[0]["text"]) <= limit
            env.step(Move(cell, say=speech))
        assert over(env)


def test_the_limit_of_moves_is_far_above_the_longest_game():
    env = llm_envs.make("battleship", size=26, fleet=[1] * 100, placement="players", text=False)
    assert env.game.max_moves >= 5 * len(list(random_game(env, 0)))
    assert all(env.terminations.values())
