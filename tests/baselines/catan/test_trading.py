"""`planner` trades, and no simple trader strips it of its cards."""

from itertools import product

import pytest

from benchmarks.catan_strength import TRADERS, Lopsided, match
from llm_envs.baselines import make_policy
from llm_envs.games.catan.moves import offer_move, offer_problem
from tests.baselines.catan.test_players import finish_turn, table


def reply(game):
    """The name of `planner`'s move for the seat on turn, which is then made."""
    env = game.env
    observation = env.observe(env.agent_selection)
    action = make_policy("planner", env).act(observation)
    env.step(action)
    return env.game.wording.move_name(action, observation)


def one_ore_short(players=4, **options):
    game = table(players, **options)
    game.give(0, "5 ore 3 wood 3 brick")
    game.give(1, "2 ore 2 wheat 2 sheep")
    return game


def test_it_accepts_a_good_offer():
    game = one_ore_short()
    game.play("offer 2 ore for 1 sheep")
    assert reply(game) == "accept"


@pytest.mark.parametrize("hidden", [False, True])
def test_it_refuses_the_same_offer_from_a_seat_near_a_win(hidden):
    game = one_ore_short()
    game.city(0, 3, 5)
    if hidden:
        game.give_cards(0, "knight", "victory point")
    else:
        game.city(0, 51)
    game.play("offer 2 ore for 1 sheep")
    assert reply(game) == "reject"


def test_it_refuses_a_fair_swap_that_builds_its_only_rival_a_city():
    game = table()
    game.give(0, "3 ore 1 wheat 1 sheep")
    game.give(1, "1 wheat 2 sheep")
    game.play("offer 1 sheep for 1 wheat")
    assert reply(game) != "accept"


def test_it_accepts_no_bundle_that_leaves_it_fewer_cards():
    game, tried = one_ore_short(), 0
    planner, observation = make_policy("planner", game.env), game.env.observe("player_0")
    for terms in product((0, -1, -3), (0, -1), range(3), range(3), range(-2, 3)):
        if sum(terms) > 0 and not offer_problem(observation["observation"], terms):
            env = game.env.clone()
            env.step(offer_move(terms, observation))
            seen = env.observe("player_1")
            assert env.game.wording.move_name(planner.act(seen), seen) != "accept"
            tried += 1
    assert tried > 50


def test_asking_again_does_not_wear_it_down():
    game = one_ore_short(offers=100)
    for _ in range(30):
        for offer in product(
            ("1 wood", "1 brick", "1 wood 1 brick"), ("2 wheat", "2 ore", "1 wheat 1 ore")
        ):
            name = "offer {} for {}".format(*offer)
            if name in game.moves("offer"):
                game.play(name)
                answers = [reply(game) for _ in range(3)]
                if game.moves("reject"):
                    game.play("trade with 1" if answers[0] == "accept" else "reject")
    assert game.state.offers_left == 0
    assert sum(game.hand(1)) >= 6


def short_of_a_city():
    game = table(4)
    game.give(0, "2 ore 2 wheat 2 brick")
    game.give(1, "2 ore 1 wood 1 sheep 1 wheat")
    return game


def test_it_offers_for_the_card_that_it_lacks_and_builds_with_it():
    game = short_of_a_city()
    assert reply(game) == "offer 1 brick for 1 ore"
    game.play("accept", "reject", "reject")
    names = finish_turn(game)
    assert names[0] == "trade with 1"
    assert any(name.startswith("city") for name in names)


@pytest.mark.parametrize(
    ("counter", "choice"),
    [
        ("2 ore for 1 brick", "trade with 1"),
        ("1 ore for 2 brick", "reject"),
        ("2 ore for 2 wheat", "reject"),
    ],
)
def test_it_judges_a_counter(counter, choice):
    game = short_of_a_city()
    game.play("offer 1 brick for 1 ore", f"offer {counter}", "reject", "reject")
    assert reply(game) == choice


def test_lopsided_traders_get_nothing_from_it():
    assert match("planner", Lopsided, 12, offers=8, players=3).cards_won >= -2


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("trader", TRADERS)
def test_a_table_of_traders_does_no_better_than_with_no_trading(trader, players):
    games = 300 // players
    without = match("planner", "greedy", games, players=players, offers=0)
    result = match("planner", trader, games, players=players, offers=8)
    assert result.wins + result.margin + without.margin > without.wins
    assert result.wins - result.margin > 1 / players
    assert result.cards_won > -3
