"""A JSON move under another seat's name is never the reader's own, in any game."""

import json
import random

import pytest

import llm_envs
from llm_envs.wrappers import InvalidReply
from llm_envs.wrappers.parsing.reply import read_reply

GAMES = "secret_hitler avalon werewolf holdem draw_poker kuhn_poker leduc_poker battleship catan"


def shapes(agent, name):
    yield {"player": agent, "action": name}
    yield {"voter": agent, "move": name}
    yield {"move": {"seat": int(agent[-1]), "action": name}}
    verb, _, target = name.partition(" ")
    if target.isdecimal():
        yield {"player": agent, "action": verb, "target": int(target)}


@pytest.mark.parametrize("game", GAMES.split())
def test_a_move_counts_under_the_seats_own_name_alone(game):
    env, rng = llm_envs.make(game), random.Random(0)
    wording = env.game.wording
    env.reset(seed=0)
    while not env.over and len(env.moves) < 100:
        agent = env.agent_selection
        seen = env.observe(agent)
        name = rng.choice(wording.legal_moves(seen))
        for own in shapes(agent, name):
            move = read_reply(json.dumps(own), wording, seen).move
            assert str(move) == name
        for others in shapes(rng.choice([each for each in env.agents if each != agent]), name):
            with pytest.raises(InvalidReply):
                read_reply(json.dumps(others), wording, seen)
        env.step(move)
