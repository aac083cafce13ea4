import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import llm_envs
from llm_envs.wrappers import InvalidReply, TextWrapper


def duel():
    env = TextWrapper(llm_envs.make("battleship", render_mode="ansi"))
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    "reply",
    [
        '{"explanation": "SECRET", "move": "B7", "say": "Hello"}',
        '{"reasoning": "SECRET", "action": "B7", "chat": "Hello"}',
        '<think>SECRET</think>{"move": "B7", "say": "Hello"}',
        'SECRET</think>{"move": "B7", "say": "Hello"}',
        '{"move": "B7", "say": "<think>SECRET</think>Hello"}',
        '{"move": "B7", "say": "\\u003cthink>SECRET\\u003c/think>Hello"}',
        'SECRET {"move": "B7", "say": "Hello"}',
        "SECRET\nMove: B7\nSay: Hello\nSECRET",
        "Move: B7. Say: Hello Reasoning: SECRET",
        'Move: B7\n**Say:** "Hello" (SECRET)',
    ],
)
def test_move_speech_and_reasoning_are_kept_apart(reply):
    env = duel()
    reading = env.read(reply)
    assert (str(reading.move), reading.move.say) == ("B7", "Hello")
    assert "SECRET" in reading.reasoning
    env.step(reply)
    assert 'player_0 says: "Hello"' in env.observe("player_1")["text"]
    assert "SECRET" not in repr([env.observe("player_1"), env.all_events(), env.record()])


@pytest.mark.parametrize(
    "reply",
    [
        '{"move": "B7", "say": "Hello, "explanation": "SECRET"}',
        '{"move": "B7", "say": "Hello, explanation: SECRET}',
        '{"move": "B7", "say": {"text": "Hello", "reasoning": "SECRET"}}',
        "I would say: SECRET. Move: B7",
        '{"say": "SECRET draft"} No. {"move": "B7", "say": ""}',
    ],
)
def test_a_broken_reply_never_speaks_its_reasoning(reply):
    with contextlib.suppress(InvalidReply):
        assert "SECRET" not in duel().parse(reply).say


@given(st.text(min_size=1, max_size=200))
def test_any_speech_arrives_whole_on_one_line(speech):
    env = duel()
    env.step(json.dumps({"move": "B7", "say": f"<{speech}>"}))
    line = env.observe("player_1")["text"].split("Recent chat:\n")[1].split("\n")[0]
    assert line.isprintable()
    assert json.loads(line.removeprefix("player_0 says: ")) == f"<{speech}>"


def test_an_echoed_placeholder_is_not_speech():
    assert duel().parse('{"move": "B7", "say": "<your message>"}').say == ""


PIECES = ["A1", "B 2", "{", "}", '"', "'", ":", "move", "say", "<think>", "</think>", "\n", " or "]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_reply_is_a_legal_move_or_invalid(reply):
    env = duel()
    with contextlib.suppress(InvalidReply):
        assert str(env.parse(reply)) in env.infos["player_0"]["legal_moves"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("A1 " * 400_000, "longer than 500,000"),
        ("A1 " * 20_000, "longer than 50,000"),
        ('{"a":' * 9000, "malformed"),
        ('{"a":' * 600 + "}", "No move|malformed"),
        ('{"move": "A1"}' * 100, "too many"),
        (json.dumps({"move": "A1", "say": "x" * 1001}), "at most 1000"),
    ],
    ids=lambda value: value[:12],
)
def test_a_reply_past_a_limit_is_refused(reply, cause):
    with pytest.raises(InvalidReply, match=cause):
        duel().parse(reply)


def test_every_prompt_begins_with_the_same_instructions():
    env = duel()
    for reply in ("A1", "B2", "C3"):
        assert env.last()[0]["text"].startswith(env.instructions)
        env.step(reply)
    assert env.infos["player_0"]["legal_moves"] == []
    assert len(env.infos["player_1"]["legal_moves"]) == 99


def test_the_wrapper_needs_text():
    with pytest.raises(llm_envs.UsageError, match="text=False"):
        TextWrapper(llm_envs.make("battleship", text=False))
