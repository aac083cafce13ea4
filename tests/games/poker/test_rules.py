"""The rulebook's answers, above all where other engines give others. Blinds are 5 and 10."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.games.poker.cards import unpacked
from llm_envs.testing import over, random_action
from llm_envs.wrappers import TextWrapper

LIMPS = ["call", "call", "check"]


def table(stacks, moves=(), game="holdem", setup=None, **options):
    """player_0 is left of the button."""
    env = TextWrapper(llm_envs.make(game, players=len(stacks), **options))
    env.reset(seed=0, options={"stacks": stacks, **(setup or {})})
    for move in moves:
        env.step(move)
    return env


def choices(env):
    """To call, and the smallest and largest raise."""
    return env.events()[-1].data


def chips_won(env):
    return [round(reward * 10) for reward in env.rewards.values()]


@pytest.mark.parametrize(
    ("stacks", "moves", "expected"),
    [
        ([200, 7, 200], [], (10, 20, 200)),
        ([200, 200, 13], [*LIMPS, "check", "check", "all in"], (3, 0, 0)),
        ([13, 200, 200], [*LIMPS, "all in"], (3, 13, 190)),
        ([13, 200, 200], ["call", "all in"], (3, 23, 200)),
        ([13, 200, 200], ["call", "all in", "call"], (3, 0, 0)),
        ([75, 200, 200, 55, 72], ["raise to 40", *["all in"] * 3, "call"], (35, 105, 200)),
        ([69, 200, 200, 55, 60], ["raise to 40", *["all in"] * 3, "call"], (29, 0, 0)),
        ([200, 200, 200], ["raise to 35", "raise to 60"], (50, 85, 200)),
        ([200, 200, 200], ["call", "call"], (0, 20, 200)),
        ([200, 50], ["all in"], (40, 0, 0)),
        ([7, 200], [], (2, 0, 0)),
    ],
)
def test_no_limit(stacks, moves, expected):
    assert choices(table(stacks, moves)) == expected


@pytest.mark.parametrize(
    ("stacks", "moves", "expected"),
    [
        ([200, 27, 200], [*LIMPS, "bet", "all in", "call"], (7, 27, 27)),
        ([200, 24, 200], [*LIMPS, "bet", "all in", "call"], (4, 0, 0)),
        ([13, 200, 200], [*LIMPS, "all in"], (3, 10, 10)),
        ([200, 21, 200], [*LIMPS, "bet", "all in", "raise", "raise"], (10, 40, 40)),
        ([200, 21, 200], [*LIMPS, "bet", "all in", "raise", "raise", "raise"], (10, 0, 0)),
        ([200, 200, 200], ["raise", "raise", "raise"], (20, 0, 0)),
        ([200, 200], ["call", "check", "check", "check"], (0, 20, 20)),
    ],
)
def test_fixed_limit(stacks, moves, expected):
    assert choices(table(stacks, moves, betting="fixed_limit")) == expected


def test_pot_limit():
    assert choices(table([500] * 3, betting="pot_limit")) == (10, 20, 35)
    assert choices(table([500] * 3, ["raise pot"], betting="pot_limit")) == (30, 60, 115)


def test_heads_up_the_button_acts_first_and_then_last():
    assert table([200, 200]).agent_selection == "player_1"
    assert table([200, 200], ["call", "check"]).agent_selection == "player_0"


def test_odd_chips_go_one_each_from_the_buttons_left():
    setup = {"board": "As Ks Qs Js Ts"}
    env = table([200] * 4, ["call", "call", "fold", *["check"] * 10], setup=setup)
    assert chips_won(env) == [-5, 2, 2, 1]


def test_side_pots_and_named_hands():
    setup = {"hole_cards": ["AsAh", "KsKh", "QsQh"], "board": "2c 7d 9c 3d 4h"}
    env = table([30, 80, 200], ["all in", "call", "call"], setup=setup)
    assert chips_won(env) == [60, 20, -80]
    text = env.observe("player_2")["text"]
    assert "player_2 takes back 120" in text
    assert "player_0 shows As Ah: a pair of aces" in text
    assert "player_1 wins 100 from side pot 1" in text


def test_a_hand_with_no_decision_pays_at_the_deal():
    env = table([3, 200], setup={"hole_cards": ["AsAh", "7c2d"], "board": "Ad Kc 9h 5s 4s"})
    assert [(env.last()[1:3], env.step(None))[0] for _ in env.agent_iter()] == [
        (0.3, True),
        (-0.3, True),
    ]


def test_always_folding_loses_75_big_blinds_in_100_hands():
    env = table([5000, 5000], hands=100)
    for agent in env.agent_iter():
        if over(env):
            break
        env.step("fold" if agent == "player_0" else "min raise")
    assert env.observe("player_0")["text"].count(": 4250") == 1


@given(st.integers(2, 8), st.sampled_from(["holdem", "draw_poker"]), st.integers(0, 10**6))
def test_a_session_keeps_its_chips_and_moves_the_blinds(players, game, seed):
    rng = random.Random(seed)
    stacks = [rng.randint(1, 120) for _ in range(players)]
    env = llm_envs.make(game, players=players, hands=40, ante=rng.choice([0, 3]), text=False)
    env.reset(seed=seed, options={"stacks": stacks})
    won = np.array(list(env.rewards.values()))
    while not over(env):
        env.step(random_action(env, rng))
        won += list(env.rewards.values())
    hands = []
    for event in env.events():
        if event.kind == "hand":
            hands.append({})
        elif event.kind == "seat":
            hands[-1][event.seat] = event.data[0]
    assert all(sum(hand.values()) == sum(stacks) and min(hand.values()) > 0 for hand in hands)
    final = np.round(stacks + 10 * won)
    assert final.sum() == sum(stacks)
    assert len(hands) == 40 or np.count_nonzero(final) == 1
    big_blinds = [list(hand)[len(hand) > 2] for hand in hands]
    assert all(
        big_blinds[n] != big_blinds[n - 1] for n in range(1, len(hands)) if len(hands[n]) == 2
    )


def test_later_deals_do_not_depend_on_play():
    def second_hand(moves):
        env = table([200, 200], moves, hands=2)
        return [event.data[0] for event in env.all_events() if event.kind == "cards"][2:]

    assert second_hand(["fold"]) == second_hand(["call", *["check"] * 7])


def test_when_the_stub_runs_out_nobody_draws_their_own_discards():
    for seed in range(100):
        env = llm_envs.make("draw_poker", players=8, text=False)
        env.reset(seed=seed)
        for action in [1] * 8 + [39] * 8:
            env.step(action)
        hands = [unpacked(e.data[0]).split() for e in env.all_events() if e.kind == "cards"]
        assert all(set(old).isdisjoint(new) for old, new in zip(hands[:8], hands[8:], strict=True))
        assert len({card for hand in hands[8:] for card in hand}) == 40


def test_the_numeric_view_tells_amounts_and_cards_apart():
    def view(move, **setup):
        env = table([200, 200], [move, "call"], setup=setup)
        return env.last()[0]["observation"].tobytes()

    cards = {"hole_cards": ["AsKd", "2c2d"], "board": "QhJhTh"}
    swapped = {"hole_cards": ["AsQh", "2c2d"], "board": "KdJhTh"}
    assert (
        len({view("raise 60", **cards), view("raise 61", **cards), view("raise 60", **swapped)})
        == 3
    )


def test_amounts_are_exact_at_the_largest_stacks():
    env = table([8_000_001, 8_000_001], ["raise to 3999999"], stack=1_000_000)
    assert env.infos["player_0"]["legal_moves"] == [
        "fold",
        "call",
        "raise to 7999988",
        "raise to 7999998",
        "raise to 8000001",
    ]


@pytest.mark.parametrize(
    "move", [Move(2, 19), Move(2, 201), Move(2, -1), Move(2, 20.5), Move(1, 20)]
)
def test_a_wrong_amount_is_refused(move):
    with pytest.raises(IllegalMove):
        table([200, 200]).step(move)


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"hole_cards": ["AsKd", "AsQd"]}, "As is dealt twice"),
        ({"hole_cards": ["As", None]}, "2 cards, not 1"),
        ({"board": "1x"}, "not a card"),
        ({"board": "2c3c4c5c6c7c"}, "more than"),
        ({"stacks": [10]}, "one per player"),
        ({"stacks": [10, 2**24]}, "at most"),
        ({"button": 2}, "0 to 1"),
    ],
)
def test_a_wrong_set_up_names_its_fault(setup, cause):
    with pytest.raises(UsageError, match=cause):
        table([200, 200], setup=setup)


def test_the_prompt_stays_bounded_in_a_raising_war():
    env = table([100_000, 100_000], ["min raise"] * 2000, stack=100_000)
    assert len(env.last()[0]["text"]) < 2500
