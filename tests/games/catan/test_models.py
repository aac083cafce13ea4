"""Whole games through a model server, by players that have only their prompts to go on."""

import json
import random
import re
from dataclasses import replace

import pytest

import llm_envs
from llm_envs.arena import play
from llm_envs.games.catan.pieces import RESOURCE_NAMES
from llm_envs.llm import ModelConfig, loop
from llm_envs.wrappers import LLMPolicy
from tests.provider import chat
from tests.smol import ollama_server

LINES = {"angry": "Take it or choke on it!", "calm": "No hard feelings, friend."}


def chosen_move(turn, is_angry):
    """Builds what it can, and gives its most plentiful card for one that it lacks."""
    rng = random.Random(turn)
    held = re.search(r"Your hand: (.*)", turn)[1]
    hand = dict.fromkeys(RESOURCE_NAMES, 0)
    hand |= {name: int(count) for count, name in re.findall(r"(\d+) (\w+)", held)}
    if due := re.search(r"You must give up (\d+)", turn):
        cards = [name for name, count in hand.items() for _ in range(count)]
        return f"I discard {', '.join(rng.sample(cards, int(due[1])))}."
    options = re.findall(r"(?m)^- (.*)", turn.partition("Your options:")[2])
    least, *_, most = sorted(hand, key=lambda name: (hand[name], rng.random()))

    def starting(*words):
        return [option for option in options if option.startswith(words)]

    if "accept" in options:
        return f"counter 1 {most} for 3 {least}" if is_angry and rng.random() < 0.3 else "accept"
    if builds := starting("city", "settlement", "trade with", "knight", "robber"):
        return re.sub(r" or \d", "", rng.choice(builds))
    if (roads := starting("road ")) and "could settle" not in turn:
        ending = "; end turn" if "end turn" in options else ""
        road = rng.choice([each for each in roads if "(" in each] or roads)
        return road if road == "road building" else road + ending
    if "(3 left)" in turn and hand[most] > hand[least]:
        return f"offer {min(hand[most], 3)} {most} for 1 {least}"
    if (banks := starting("bank")) and least not in banks[0]:
        return banks[0].replace("<resource>", least)
    return starting("buy card", "roll", "end turn", "reject", "road")[0]


def in_character(body):
    prompt = "\n".join(message["content"] for message in body["messages"])
    mood = "angry" if "hot-tempered" in prompt else "calm"
    move = chosen_move(prompt.partition("Hexes, each")[2], mood == "angry")
    reply = {"explanation": "my scheme", "move": move, "say": LINES[mood], "memory": f"{mood} plan"}
    return chat(json.dumps(reply))


@pytest.mark.slow
def test_an_angry_and_a_calm_model_trade_and_talk_through_a_whole_game(provider, tmp_path):
    provider.answer = in_character
    players = [provider.settings(personality=mood, output="json") for mood in LINES]
    stored = play("catan", players, options={"players": 2}, seed=1, out=tmp_path, grade=False)
    env = stored.replay()
    events = env.events()
    assert events[-1].kind == "win"
    assert {event.seat for event in events if event.kind == "trade"} == {0, 1}
    assert {(event.seat, event.data.text) for event in events if event.kind == "say"} == {
        *enumerate(LINES.values())
    }
    assert any(getattr(move, "amounts", ()) for move in env.moves)
    assert any(getattr(move, "then", ()) for move in env.moves)
    # No reply had to be asked for again, and no private field reached the other seat.
    assert all(len(body["messages"]) == 2 for body in provider.requests)
    prompts = [json.dumps(body["messages"]) for body in provider.requests]
    angry = [each for each in prompts if "hot-tempered" in each]
    assert any(LINES["calm"] in each and "angry plan" in each for each in angry)
    assert not any("calm plan" in each or "my scheme" in each for each in angry)


def test_models_that_only_fall_back_soon_end_a_game_that_nobody_wins(provider, tmp_path):
    provider.answer = lambda body: chat("Hm.")
    options = {"players": 2, "patience": 6}
    stored = play("catan", [provider.settings()] * 2, options=options, seed=1, out=tmp_path)
    env = stored.replay()
    assert (stored.rewards, stored.truncated) == ([0, 0], False)
    assert sum(event.kind == "turn" for event in env.events()) == 6
    assert env.narrate(env.events()[-1]) == "Nobody wins: no purchase or trade in 6 turns."
    assert "The game is over: nobody has won." in env.observe("player_0")["text"]
    assert "Nobody wins" in env.svg()


class Terse(LLMPolicy):
    """Left alone, so small a model rambles for minutes."""

    def request(self, observation):
        request = super().request(observation)
        fields = {
            name: field if name == "move" else field | {"maxLength": 20 if name == "say" else 0}
            for name, field in request.schema["properties"].items()
        }
        return replace(request, schema=request.schema | {"properties": fields})


@pytest.mark.slow
def test_smollm2_plays_the_set_up_and_some_turns(tmp_path):
    env = llm_envs.make("catan", players=2, offers=1)
    env.reset(seed=0)
    with ollama_server(tmp_path) as address:
        settings = {"max_tokens": 80, "temperature": 0, "num_ctx": 4096}
        config = ModelConfig(provider="ollama", model="smol", base_url=address, **settings)
        smol, decisions = Terse(config, env), []
        while sum(event.kind == "turn" for event in env.events()) <= 3:
            seen = env.observe(env.agent_selection)
            if env.agent_selection == "player_0":
                decisions.append(loop.run(smol.decide(seen)))
                env.step(decisions[-1].move)
            else:
                env.step(int(seen["action_mask"].argmax()))
        loop.run(smol.model.close())
    own = [str(each.move) for each in decisions if each.played]
    assert [name.split()[0] for name in own[:4]] == ["settlement", "road"] * 2
    assert len(own) > 4
