"""What each game's picture says, against the numeric view and scripted games."""

import re

import numpy as np
import pytest

import llm_envs
from llm_envs import SPECTATOR, UsageError
from llm_envs.baselines import make_scoring
from llm_envs.core.drawing.lettering import width_of
from llm_envs.core.drawing.shapes import WIDTH, Text
from llm_envs.games.poker.observe import chip_scale
from llm_envs.games.poker.position import Position
from llm_envs.testing import over, random_game
from llm_envs.wrappers import TextWrapper


def words(env, reader=SPECTATOR, hints=None):
    return [shape.words for shape in env.picture(reader, hints).shapes if isinstance(shape, Text)]


def scripted(game, setup, *moves, **options):
    env = TextWrapper(llm_envs.make(game, **options))
    env.reset(seed=0, options=setup)
    for move in moves:
        env.step(move)
    return env


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("battleship", {"size": 26, "cells": "numbered", "fleet": [1] * 30}),
        ("battleship", {"size": 12, "cells": "numbered"}),
        ("battleship", {"size": 5, "fleet": [2], "players": 1}),
        *(("holdem", {"players": n, "stack": 10**6, "hands": 3}) for n in range(2, 11)),
        ("draw_poker", {"players": 8, "ante": 1}),
        ("secret_hitler", {"players": 10, "theme": "neutral"}),
        ("secret_hitler", {"players": 5}),
        ("avalon", {"players": 10, "percival": True, "morgana": True}),
        ("werewolf", {"players": 15}),
        ("catan", {"offers": 1}),
        ("werewolf", {"players": 5, "reveal": "side"}),
        ("web_of_lies", {"num_person": 200, "language": "zh"}),
        ("web_of_lies", {"num_person": 16, "statement_type": 2}),
    ],
)
def test_text_is_legible_inside_the_picture_and_clear_of_other_text(game, options):
    def check():
        picture = env.picture(None)
        assert len(picture.svg()) < 250_000
        boxes, texts = [], [shape for shape in picture.shapes if isinstance(shape, Text)]
        for text in texts:
            assert text.size >= 9
            # The estimate of a width errs on the wide side.
            width = 0.9 * width_of(text.words, text.size, text.bold)
            left = text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
            boxes.append((left, text.baseline - 0.7 * text.size, left + width, text.baseline))
        starts, ends = np.array(boxes)[:, :2], np.array(boxes)[:, 2:]
        assert starts.min() >= 0
        assert (ends <= (WIDTH, picture.height)).all()
        apart = (starts[:, None] >= ends).any(axis=2)
        clashes = np.argwhere(np.triu(~apart & ~apart.T, 1))
        assert [(texts[one].words, texts[other].words) for one, other in clashes] == []

    env = llm_envs.make(game, text=False, **options)
    every = len(list(random_game(env, 1))) // 8 + 1
    for played, _ in enumerate(random_game(env, 1)):
        if played % every == 0:
            check()
    check()


def test_the_heat_map_shows_the_exact_chances_of_one_ship():
    env = scripted("battleship", {"fleets": [["C2-C4"]]}, "C3", players=1, size=5, fleet=[3])
    hints = make_scoring(env).hints(env.observe("player_0"))
    line = np.array([1, 2, 3, 2, 1]) / 6
    expected = np.zeros((5, 5))
    expected[2] += line
    expected[:, 2] += line
    assert np.allclose(hints, expected)
    shown = words(env, 0, hints)
    assert (shown.count("17"), shown.count("33"), shown.count("100")) == (4, 4, 0)
    for wrong in (hints[:4], hints * np.nan, -hints):
        with pytest.raises(UsageError, match="5 by 5"):
            env.svg(0, wrong)


def test_only_its_owner_and_the_referee_are_shown_a_fleet():
    def shown(first, second, reader):
        return scripted("battleship", {"fleets": [[first], [second]]}, fleet=[2]).svg(reader)

    readers = (0, 1, SPECTATOR, None)
    changes = [shown("A1-A2", "B1-B2", each) != shown("C1-C2", "B1-B2", each) for each in readers]
    assert changes == [True, False, False, True]


@pytest.mark.parametrize("game", ["holdem", "draw_poker"])
def test_the_poker_table_has_the_chips_of_the_numeric_view(game):
    env = llm_envs.make(game, text=False, players=4, hands=6, ante=2, betting="pot_limit")
    scale = chip_scale(1000)
    for seed in range(10):
        for _ in random_game(env, seed):
            hand = Position.after(env.events()).hand
            view = env.observe("player_0")["observation"] / scale
            stacks = [hand.stacks.get(n, 0) for n in range(4)]
            assert stacks == view[116::12].tolist()
            assert hand.pot == view[112]
            assert env.possible_agents[hand.turn] == env.agent_selection
        hand = Position.after(env.events()).hand
        assert sum(hand.stacks.values()) == 4000


def test_side_pots_and_the_showdown():
    setup = {
        "stacks": [100, 300, 1000, 1000],
        "button": 1,
        "hole_cards": ["As Ah", "Ks Kh", "Qs Qh", "Js Jh"],
        "board": "2c 7d 9c 3d 4h",
    }
    env = scripted("holdem", setup, "all in", "all in", "raise to 500", "call", players=4)
    assert {"Pot 1,400", "main 400 · side 600 + 400", "K♠"} <= set(words(env, 1))
    assert not {"A♠", "Q♠", "J♠"} & set(words(env, 1))
    while not over(env):
        env.step("check")
    assert {"+400", "+600", "A♠", "J♥"} <= set(words(env))


@pytest.mark.parametrize("theme", ["classic", "neutral"])
def test_the_secret_hitler_board_follows_the_numeric_view(theme):
    env = llm_envs.make("secret_hitler", text=False, talk=1, theme=theme)
    for played, _ in enumerate(random_game(env, 3)):
        if played % 3:
            continue
        view, shown = env.game.named(env.observe("player_0")["observation"]), words(env)
        letters = "FL" if theme == "classic" else "PB"
        assert [shown.count(letter) for letter in letters] == view["tracks"].tolist()
        assert f"Deck: {view['deck_size']} cards" in shown
        assert f"Tracker: {view['tracker']}." in env.picture().label
        loaded = re.search(r"(?i)hitler|fascis|liberal|presid|chancel|execut|nein", env.svg(None))
        assert bool(loaded) == (theme == "classic")


def test_avalon_shows_each_seat_what_its_role_learns():
    roles = ["merlin", "percival", "servant", "morgana", "mordred"]
    env = scripted("avalon", {"roles": roles})
    names = {"Evil", "Merlin?", *map(str.title, roles)}
    known = {
        each: [w for w in words(env, each) if w in names] for each in (0, 1, 2, SPECTATOR, None)
    }
    assert known == {
        0: ["Merlin", "Evil"],
        1: ["Merlin?", "Percival", "Merlin?"],
        2: ["Servant"],
        SPECTATOR: [],
        None: list(map(str.title, roles)),
    }


def test_the_village_buries_its_dead_and_the_seer_learns():
    roles = ["werewolf", "seer", "doctor", "villager", "villager"]
    night = "kill 3", "inspect 0", "protect 2", "sleep", "sleep"
    env = scripted("werewolf", {"roles": roles}, *night, players=5, talk=0)
    assert {"Day 1", "4 of 5 alive", "died night 1"} <= set(words(env))
    assert ["werewolf" in words(env, seat) for seat in range(5)] == [True, True] + [False] * 3
    assert ["protected" in words(env, seat) for seat in range(3)] == [False, False, True]


def test_a_puzzle_keeps_its_answer_until_the_end():
    text = "Ada lies. Bo says Ada lies. Does Bo tell the truth?"
    env = scripted("web_of_lies", {"puzzle": text})
    assert {"Ada lies", "Bo says Ada lies", "Does Bo tell the truth?"} <= set(words(env, 0))
    assert ["yes" in words(env, reader) for reader in (0, SPECTATOR, None)] == [False, False, True]
    env.step("no")
    assert {"yes", "no", "Right answers: 0 of 1."} <= set(words(env))
