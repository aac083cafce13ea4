"""What Catan's baselines play, in set positions and in whole games."""

import numpy as np
import pytest

import llm_envs
from benchmarks.catan_duel import duel, has_alpha_beta
from benchmarks.catan_strength import match
from llm_envs.baselines import make_policy
from llm_envs.baselines.catan import greedy
from llm_envs.baselines.catan.mind import Mind, new_mind
from llm_envs.baselines.catan.value import appraise
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import as_bytes, view_as
from llm_envs.games.catan.state import CatanState
from tests.games.catan.table import Arranged


def table(players=2, **options):
    """Seat 0 has just rolled. Each seat has two settlements and their roads."""
    game = Arranged(players, **options)
    places = [((12, 13), (19, 20)), ((33, 34), (40, 41)), ((44, 43), (0, 8)), ((25, 26), (17, 16))]
    for seat, pairs in enumerate(places[:players]):
        for corner, towards in pairs:
            game.settle(seat, corner)
            game.roads(seat, corner, towards)
    return game


def finish_turn(game, player="planner"):
    """The names of seat 0's moves, until another seat is to move or the game ends."""
    env, names = game.env, []
    policy = make_policy(player, env, 0)
    while game.state.turn == 0:
        observation = env.observe("player_0")
        action = policy.act(observation)
        names.append(env.game.wording.move_name(action, observation))
        env.step(action)
    return names


@pytest.mark.parametrize("player", ["greedy", "planner"])
def test_it_trades_with_the_bank_twice_for_a_city(player):
    game = table(offers=0, target=3)
    game.give(0, "8 sheep 3 ore")
    *trades, city = finish_turn(game, player)
    assert trades == ["bank 4 sheep for 1 wheat"] * 2
    assert city.startswith("city")


def test_planner_finds_a_win_by_a_card_a_road_a_trade_and_a_settlement():
    game = table(target=3)
    game.give(0, "4 ore 1 sheep 1 wood 1 brick")
    game.give_cards(0, "road building")
    names = finish_turn(game)
    assert game.env.rewards["player_0"] == 1
    assert not any(name.startswith("offer") for name in names)


def test_planner_joins_its_roads_to_win_by_the_longest():
    game = table(target=4, offers=0)
    game.roads(0, 12, 11)
    game.give(0, "2 wood 2 brick")
    assert sorted(finish_turn(game)) == ["road 11-21", "road 20-21"]
    assert game.env.rewards["player_0"] == 1


@pytest.mark.parametrize(
    ("hand", "card"),
    [("3 wood 1 brick 2 wheat 1 ore", "year of plenty"), ("3 wood 2 wheat", "monopoly")],
)
def test_planner_plays_a_card_for_the_three_roads_that_win(hand, card):
    game = table(target=4, offers=0)
    game.give(0, hand)
    game.give(1, "3 brick 6 ore 5 sheep")
    game.give_cards(0, card)
    assert "brick" in finish_turn(game)[0]
    assert game.env.rewards["player_0"] == 1


def test_planner_takes_a_monopoly_of_the_cards_that_it_has_counted():
    game = table(target=3, offers=0)
    game.give(0, "2 wheat")
    game.give(1, "3 ore 3 wood")
    game.give_cards(0, "monopoly")
    assert finish_turn(game)[0] == "monopoly ore"


@pytest.mark.parametrize("player", ["greedy", "planner"])
def test_it_robs_the_leader(player):
    game = table(3, offers=0)
    game.city(2, 46, 3, 51)
    game.give(1, "2 ore")
    game.give(2, "2 ore")
    game.give_cards(0, "knight")
    game.play("knight")
    assert finish_turn(game, player)[0].endswith("steal 2")


def test_planner_keeps_a_winning_city_when_it_discards():
    game = table(target=3, offers=0, dice=[(1, 1), (3, 4)])
    game.play("end turn", "roll", "end turn")
    game.give(0, "3 ore 2 wheat 2 wood 2 sheep 1 brick")
    game.play("roll")
    finish_turn(game)
    assert game.env.rewards["player_0"] == 1


@pytest.mark.parametrize(
    "options",
    [{"players": 2, "target": 15, "discard_limit": 95}, {"players": 3, "discard_limit": 1}, {}],
)
@pytest.mark.parametrize("player", ["greedy", "ppo", "planner"])
def test_it_plays_on_legally_from_whatever_random_players_leave(player, options):
    batch = llm_envs.make_batch("catan", 12, seed=1, **options)
    step, policy, rng = batch.reset(), make_policy(player, batch, 0), np.random.default_rng(0)
    for _ in range(400):
        chosen = policy.act_batch(step.observation, step.action_mask)
        assert step.action_mask[np.arange(12), chosen].all()
        step = batch.step(np.where(rng.random(12) < 0.5, chosen, batch.sample()))


def test_planner_discards_from_a_huge_hand():
    game = table(dice=[(3, 4)])
    game.give(0, "19 wood 19 brick 19 sheep 19 wheat 18 ore")
    game.play("end turn", "roll")
    assert len(finish_turn(game)) == 47


@compiled
def greedy_move(record, mask, memory):
    return greedy.choose(view_as(CatanState, record), mask, view_as(Mind, memory).scratch)


def test_a_move_follows_from_the_observation_alone():
    """Not from the planner's seed or its earlier moves, nor from what `greedy` is handed."""
    env, memory = llm_envs.make("catan", text=False), new_mind()
    env.reset(seed=2)
    veteran, simple = make_policy("planner", env, 0), make_policy("greedy", env)
    while not env.over:
        observation = env.observe(env.agent_selection)
        action = veteran.act(observation)
        assert action == make_policy("planner", env, len(env.moves)).act(observation)
        truth = as_bytes(env._state.fields)
        assert greedy_move(truth, observation["action_mask"], memory) == simple.act(observation)
        env.step(action)


@compiled
def chances_of(records, memory, chances):
    for game in range(len(records)):
        appraiser = view_as(Mind, memory).search.appraiser
        appraise(view_as(CatanState, records[game]), appraiser)
        for seat in range(chances.shape[1]):
            chances[game, seat] = appraiser.chances[seat]


def test_the_chances_to_win_come_true():
    games = 400
    batch = llm_envs.make_batch("catan", games, seed=5, players=2, offers=0)
    step, policy = batch.reset(), make_policy("planner", batch)
    chances, won, playing = np.empty((games, 2)), np.zeros((games, 2)), np.ones(games, bool)
    for move in range(2000):
        if move == 80:
            chances_of(batch._states._records, new_mind(), chances)
        chosen = batch.sample()
        chosen[playing] = policy.act_batch(step.observation[playing], step.action_mask[playing])
        step = batch.step(chosen)
        won[playing] = step.rewards[playing] > 0
        playing &= ~step.done
        if not playing.any():
            break
    assert np.allclose(chances.sum(axis=1), 1)
    foretold = chances.max(axis=1).mean()
    assert foretold > 0.65
    assert won[np.arange(games), chances.argmax(axis=1)].mean() == pytest.approx(foretold, abs=0.06)


@pytest.mark.slow
def test_training_fits_the_network_that_plays(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from llm_envs.baselines.catan import train_value

    monkeypatch.setattr(train_value, "_TABLES", ((4, {"players": 2}), (2, {"players": 4})))
    monkeypatch.setattr(train_value, "_GREEDY_ROUNDS", 1)
    train_value.main(rounds=2, out=tmp_path / "value.npz")
    weights = dict(np.load(tmp_path / "value.npz"))
    memory, game = new_mind(weights), table(4)
    game.city(1, 3)
    chances = np.empty((1, 4))
    chances_of(as_bytes(game.state).view(np.uint8)[None], memory, chances)
    standings = torch.from_numpy(view_as(Mind, memory).search.appraiser.standings)
    tensors = {name: torch.from_numpy(values) for name, values in weights.items()}
    assert np.allclose(train_value.scores_of(tensors, standings).softmax(0), chances, atol=1e-4)
    assert chances.argmax() == 1


@pytest.mark.parametrize(
    ("player", "rival", "games"),
    [("greedy", "random", 12), ("ppo", "greedy", 300), ("planner", "ppo", 120)],
)
def test_each_beats_the_one_before(player, rival, games):
    result = match(player, rival, games, offers=0)
    assert result.wins - result.margin > 1 / 4


@pytest.mark.slow
@pytest.mark.skipif(not has_alpha_beta(), reason="catanatron's source is not installed")
def test_a_duel_with_alpha_beta_keeps_both_engines_in_step():
    figures = duel("planner", 0, 1)
    assert max(figures["our points"], figures["their points"]) >= 7
    assert not figures["games that differed in hands"]
