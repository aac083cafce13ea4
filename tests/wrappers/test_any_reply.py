"""Whatever a model writes, in any game, is a legal move or an InvalidReply."""

import copy
import re
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llm_envs
from llm_envs.core.registry import built_in_games
from llm_envs.testing import random_game
from llm_envs.wrappers import InvalidReply, TextWrapper

GAMES = [(name, ()) for name in built_in_games()] + [
    ("battleship", (("preset", "compact"), ("placement", "players"))),
    ("web_of_lies", (("language", "zh"), ("statement_type", 2))),
]
SYNTAX = [
    *"{}[]\"':,.-/%$*\n ",
    *('{"move": ', '"say": ', '"amount": ', "null", "1e999", "-1", "0", "9" * 5000, ",000" * 2000),
    *("<think>", "</think>", "Move: ", " or ", "not ", "\\boxed{", "\\ud800", "\u0663", "\u017f"),
]


@cache
def positions(name, options):
    """An env at each kind of decision, with the words of its moves."""
    env = llm_envs.make(name, **dict(options))
    found = {}
    for seed in range(5):
        for _ in random_game(env, seed):
            if env.agents and (seen := env.observe(env.agent_selection))["action_mask"].any():
                moves = " ".join(env.game.wording.legal_moves(seen))
                kind = frozenset(re.findall(r"[a-z]{3,}", moves))
                if kind not in found:
                    found[kind] = copy.deepcopy(env), sorted(set(moves.split()))
    return list(found.values())


@pytest.mark.parametrize(("name", "options"), GAMES)
@given(data=st.data())
def test_a_reply_is_played_or_refused(name, options, data):
    choices = positions(name, options)
    env, words = choices[data.draw(st.integers(0, len(choices) - 1))]
    pieces = st.sampled_from([f"{word} " for word in words]) | st.sampled_from(SYNTAX)
    reply = "".join(data.draw(st.lists(pieces | st.text(max_size=2), max_size=12)))
    try:
        move = TextWrapper(env).parse(reply)
    except InvalidReply as error:
        assert str(error)  # noqa: PT017
    else:
        played = copy.deepcopy(env)
        played.step(move)
        assert len(played.moves) == len(env.moves) + 1


@pytest.mark.parametrize(("name", "options"), GAMES)
def test_a_megabyte_is_refused(name, options):
    env, words = positions(name, options)[0]
    with pytest.raises(InvalidReply, match="longer than 500,000"):
        TextWrapper(env).parse(f"{words[0]} " * 500_000)


@pytest.mark.parametrize(
    ("name", "options", "reply"),
    [
        ("battleship", {"preset": "compact"}, "1" * 49_000 + "x"),
        ("holdem", {}, "raise to 1" + ",000" * 10_000),
        ("web_of_lies", {}, "yes\n" * 10_001 + "The answer is **yes, yes, yes, yes, yes**."),
    ],
    ids=["digits", "thousands", "answers"],
)
def test_a_model_stuck_in_a_loop_has_made_no_move(name, options, reply):
    env = TextWrapper(llm_envs.make(name, **options))
    env.reset(seed=0)
    with pytest.raises(InvalidReply):
        env.parse(reply)
