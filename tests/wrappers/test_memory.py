import json
import os
import random
import re

import pytest

import llm_envs
from llm_envs import Move
from llm_envs.arena import evaluate, resume
from llm_envs.baselines import make_policy
from llm_envs.core.transcript import Transcript, shortened, transcript_in
from llm_envs.llm import ModelConfig, ModelError, Request
from llm_envs.llm.caching import marked
from llm_envs.testing import random_action
from llm_envs.wrappers import LLMPolicy, TextWrapper

TALKATIVE = [
    ("secret_hitler", {}),
    ("avalon", {}),
    ("werewolf", {}),
    ("holdem", {"hands": 8, "stack": 10**6, "betting": "fixed_limit"}),
    ("battleship", {"size": 5, "fleet": [3, 2]}),
]


def talking(game, options):
    """Yields the env before each move of a random game, with the public speeches so far."""
    env, rng, said = llm_envs.make(game, **options), random.Random(0), []
    env.reset(seed=0)
    while not env.over:
        yield env, said
        speaks = env.game.wording.may_speak(env.observe(env.agent_selection))
        env.step(
            Move(random_action(env, rng), say=f"speech {len(env.moves)}. " * 9 if speaks else "")
        )
        said = [event.data.text for event in env.events() if event.kind == "say"]


@pytest.mark.parametrize(("game", "options"), TALKATIVE)
def test_a_prompt_holds_all_speech_and_only_grows_before_its_changing_part(game, options):
    cached, policy = {}, None
    for env, said in talking(game, options):
        policy = policy or LLMPolicy(lambda messages: "", env)
        request = policy.request(env.observe(env.agent_selection))
        prompt = request.messages[-1]["content"]
        assert re.findall(r'says: "(.*)"', request.growing) == said
        assert prompt.startswith(request.growing)
        assert request.growing.startswith(cached.get(env.agent_selection, ""))
        cached[env.agent_selection] = request.growing.removesuffix("\n")
    assert len(said) > 10


def test_a_poker_session_shows_each_earlier_hand_with_its_showdown():
    env = llm_envs.make("holdem", hands=4)
    env.reset(seed=0)
    policy = make_policy("call", env)
    while not env.over:
        text = env.observe(env.agent_selection)["text"]
        env.step(policy.act(env.observe(env.agent_selection)))
    hands = transcript_in(text).splitlines()[1:-1]
    assert [line[:7] for line in hands] == ["Hand 1:", "Hand 2:", "Hand 3:"]
    assert [line.count(" shows ") for line in hands] == [2, 2, 2]


def test_past_its_limit_a_transcript_says_what_is_left_out():
    transcript = Transcript(limit=1000)
    for number in range(500):
        transcript.add(f"line {number}")
        assert len(transcript.text) <= 1000
    _, gap, *lines, _ = transcript.text.splitlines()
    assert gap == f"(The first {500 - len(lines)} lines are left out.)"
    assert lines == [f"line {number}" for number in range(500 - len(lines), 500)]
    whole = Transcript()
    for number in range(500):
        whole.add(f"line {number}")
    assert shortened(whole.text + "Position", 1000) == transcript.text + "Position"


def test_the_blocks_that_are_marked_for_a_cache_are_blocks_of_the_next_prompt():
    def blocks(lines):
        growing = "".join(f"line {number} {'x' * 90}\n" for number in range(lines)) + "\n"
        messages = [
            {"role": "system", "content": "rules"},
            {"role": "user", "content": growing + "?"},
        ]
        _, user = marked(Request(messages, growing=growing), mark=1)
        assert "".join(block["text"] for block in user["content"]) == growing + "?"
        return user["content"]

    earlier, later = blocks(100), blocks(115)
    assert ["mark" in block for block in earlier] == [False, True, True, True, False]
    assert [block["text"] for block in later[:4]] == [block["text"] for block in earlier[:4]]


class Diarist:
    """Plays its first legal move, and counts its turns in its memory."""

    def __init__(self, fails_at=None):
        self.prompts, self.fails_at = [], fails_at

    def __call__(self, messages):
        if len(self.prompts) == self.fails_at:
            raise ModelError("down")
        prompt = messages[1]["content"]
        self.prompts.append(prompt)
        seat = re.search(r"^You are (player_\d+)", prompt, re.MULTILINE)[1]
        turns = re.search(r'Your memory: "\w+ (\d+)"', prompt)
        move = re.search(r"Legal moves: ([^,.]+)", prompt)[1]
        return json.dumps({"move": move, "memory": f"{seat} {int(turns[1]) + 1 if turns else 1}"})


@pytest.mark.parametrize("wrap", [lambda env: env, TextWrapper])
def test_one_policy_in_every_seat_keeps_their_memories_apart_until_it_is_reset(wrap):
    env, model = wrap(llm_envs.make("werewolf")), Diarist()
    policy = LLMPolicy(model, env)
    for _ in range(2):
        env.reset(seed=0)
        policy.reset()
        turns = dict.fromkeys(env.agents, 0)
        while not env.over:
            agent, asked = env.agent_selection, len(model.prompts)
            env.step(policy.act(env.last()[0]))
            for prompt in model.prompts[asked:]:
                expected = [f"{agent} {turns[agent]}"] if turns[agent] else []
                assert re.findall(r'Your memory: "(.*)"', prompt) == expected
                assert prompt.count("Legal moves") == 1
                turns[agent] += 1
        assert max(turns.values()) > 3


def test_the_setting_turns_memory_off_and_makes_another_player(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    env = llm_envs.make("avalon")
    env.reset(seed=0)
    asked = {}
    for memory in (None, False):
        config = ModelConfig.named("openai:m", base_url=provider.url, memory=memory)
        request = LLMPolicy(config, env).request(env.last()[0])
        asked[memory] = "memory" in request.schema["required"], "memory" in str(request.messages)
    assert asked == {None: (True, True), False: (False, False)}


def test_a_memory_survives_a_resume(tmp_path):
    arguments = {"games": 5, "options": {"players": 5}, "grade": False, "concurrency": 1}
    unbroken, before, after = Diarist(), Diarist(fails_at=7), Diarist()
    evaluate("avalon", {"m": unbroken}, out=None, **arguments)
    with pytest.raises(ModelError):
        evaluate("avalon", {"m": before}, out=tmp_path, **arguments)
    (run,) = [name for name in os.listdir(tmp_path) if "avalon" in name]  # noqa: PTH208
    resume(run, players={"m": after}, out=tmp_path)
    assert sorted(before.prompts + after.prompts) == sorted(unbroken.prompts)


@pytest.mark.parametrize("game", ["secret_hitler", "avalon", "werewolf"])
def test_beliefs_are_asked_for_just_where_they_are_scored(game):
    model = Diarist()
    result = evaluate(game, {"m": model}, games=7, options={"players": 7}, out=None, grade=False)
    asked = sum('"beliefs"' in prompt for prompt in model.prompts)
    assert 0 < asked < len(model.prompts) / 2
    assert all(
        "vote" in prompt.splitlines()[-1].lower()
        for prompt in model.prompts
        if '"beliefs"' in prompt
    )
    assert result["m"].metrics["beliefs_given"].mean == 0


def test_a_player_that_is_not_asked_to_speak_says_nothing_and_skips_forced_moves():
    env = llm_envs.make("holdem")
    env.reset(seed=0)
    policy = LLMPolicy(lambda messages: '{"move": "fold", "say": "Bye."}', env, speech=False)
    assert '"say"' not in str(policy.request(env.last()[0]))
    assert policy.act(env.last()[0]).say == ""
