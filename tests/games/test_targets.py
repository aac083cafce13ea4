"""The moves that pictures carry, and the forms that wordings offer."""

import random
import re
from itertools import islice

import pytest
from matplotlib.path import Path

import llm_envs
from llm_envs.core.composers import Amount, Choice, Composer, completed
from llm_envs.core.drawing.shapes import WIDTH, Text
from llm_envs.core.drawing.targets import band, circle
from llm_envs.testing import random_game
from llm_envs.wrappers.parsing.reply import read_reply


def turns(game, seed=0, **options):
    """Each turn of a random game: the env, its mover's observation and that seat's picture."""
    env = llm_envs.make(game, **options)
    for _ in random_game(env, seed):
        agent = env.agent_selection
        yield env, env.observe(agent), env.picture(env.possible_agents.index(agent))


def words_in(picture, target):
    inside = Path(target.outline).contains_point
    texts = (shape for shape in picture.shapes if isinstance(shape, Text))
    return [text.words for text in texts if inside((text.x, text.baseline))]


def test_a_target_carries_moves_by_whole_words():
    picture = llm_envs.Picture(50, "")
    picture.target("corner 1", circle(10, 10, 5), "settlement 1", "city 1")
    picture.target("road 1-2", band((0, 0), (10, 0), 4))
    moves = ["settlement 1", "settlement 12", "city 1", "road 1-2", "road 1-21", "steal 1"]
    carried = [target.carried(moves) for target in picture.targets]
    assert carried == [["settlement 1", "city 1"], ["road 1-2"]]
    assert set(picture.targets[1].outline) == {(0, -2), (10, -2), (10, 2), (0, 2)}


@pytest.mark.parametrize(
    ("game", "options", "by_picture"),
    [
        ("battleship", {"size": 5, "fleet": [3, 2]}, ".*"),
        ("battleship", {"size": 5, "fleet": [2], "players": 1, "cells": "numbered"}, ".*"),
        ("battleship", {"size": 5, "fleet": [3, 2], "placement": "players"}, ".*"),
        ("holdem", {}, "(?!fold).*"),
        ("draw_poker", {"hands": 20, "betting": "fixed_limit"}, "(?!fold|stand).*"),
        ("kuhn_poker", {}, "(?!fold).*"),
        ("leduc_poker", {}, "(?!fold).*"),
        ("avalon", {"players": 7}, r".*\d.*"),
        ("werewolf", {"players": 12}, r".*\d.*"),
        ("secret_hitler", {"players": 7}, r".*\d.*|(discard|enact) .*"),
        ("secret_hitler", {"players": 5, "theme": "neutral"}, r".*\d.*|(discard|place) .*"),
    ],
)
def test_every_move_that_names_a_thing_is_on_the_picture(game, options, by_picture):
    for env, observation, picture in turns(game, **options):
        moves = env.game.wording.legal_moves(observation)
        carried = {move for target in picture.targets for move in target.carried(moves)}
        assert carried == {move for move in moves if re.fullmatch(by_picture, move)}
        points = [point for target in picture.targets for point in target.outline]
        assert all(0 <= x <= WIDTH and 0 <= y <= picture.height for x, y in points)


@pytest.mark.parametrize("game", ["avalon", "werewolf", "secret_hitler"])
def test_a_seats_target_lies_over_its_number(game):
    _, _, picture = next(turns(game, players=10))
    assert [each.name for each in picture.targets] == [f"player_{seat}" for seat in range(10)]
    assert all(str(seat) in words_in(picture, each) for seat, each in enumerate(picture.targets))


def test_ships_are_laid_on_one_grid_and_shots_go_to_the_other():
    sides = {}
    for env, observation, picture in turns("battleship", size=5, fleet=[2], placement="players"):
        is_placing = env.game.wording.legal_moves(observation)[0].startswith("place")
        sides.setdefault(is_placing, set()).add(picture.targets[0].outline[0][0] < WIDTH / 2)
    assert sides == {True: {False}, False: {True}}


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("holdem", {"hands": 9, "betting": "pot_limit"}),
        ("draw_poker", {"hands": 9}),
        ("web_of_lies", {"num_person": 40}),
        ("web_of_lies", {"language": "zh"}),
    ],
)
def test_a_filled_form_is_read_as_the_move_that_it_spells(game, options):
    rng, forms = random.Random(0), 0

    def filled(part):
        if isinstance(part, Amount):
            return str(rng.choice([part.least, rng.randint(part.least, part.most), part.most]))
        return rng.choice(part.options) if isinstance(part, Choice) else part

    for env, observation, _ in turns(game, **options):
        for composer in env.game.wording.composers(observation):
            name, forms = composer.separator.join(map(filled, composer.parts)), forms + 1
            assert read_reply(name, env.game.wording, observation).move.name == name
    assert forms


def test_a_bare_number_fills_the_one_form_that_it_fits():
    bet = Composer("Bet", ("bet", Amount("Chips", 10, 200)))
    assert [completed(typed, [bet]) for typed in (" 137", "1,000", "call 5", "")] == [
        "bet 137",
        "bet 1,000",
        "call 5",
        "",
    ]
    assert completed("137", []) == completed("137", [bet, bet]) == "137"


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_large_puzzle_is_drawn_whole(language):
    env, _, _ = next(turns("web_of_lies", num_person=200, language=language, statement_type=2))
    picture = env.picture(None)
    words = [shape.words for shape in picture.shapes if isinstance(shape, Text)]
    assert not any("…" in each for each in words)
    clues = int(re.search(r"\d+", picture.label)[0])
    assert clues >= 200
    assert {*map(str, range(1, clues + 1))} <= set(words)
    assert len(picture.targets) == 100
    assert picture.pixels().shape == (1800, 720, 3)


@pytest.mark.parametrize("game", llm_envs.game_names())
def test_a_person_is_asked_with_no_list_of_moves_and_no_format(game):
    for env, observation, _ in islice(turns(game), 300):
        task = env.game.wording.task(observation)
        assert not re.search(r"[<*\n]|Legal moves|one of", task)
