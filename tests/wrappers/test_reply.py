import contextlib
import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import llm_envs
from llm_envs.wrappers import InvalidReply, TextWrapper
from llm_envs.wrappers.parsing.reply import read_reply
from llm_envs.wrappers.parsing.thinking import split_thinking
from tests.replies import decision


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
    env, reply = duel(), json.dumps({"move": "B7", "say": f"<{speech}>"})
    assume(split_thinking(reply) == (reply, ""))  # What follows a mark such as <plan> is private.
    env.step(reply)
    line = env.observe("player_1")["text"].split("Transcript, oldest first:\n")[1].split("\n")[0]
    assert line.isprintable()
    assert json.loads(line.removeprefix("player_0 says: ")) == f"<{speech}>"


@pytest.mark.parametrize(
    "reply",
    [
        'Say: "Hello, all."\nMove: pass',
        "Reasoning: SECRET\nSay: Hello, all.\nMove: pass\nBeliefs: others: 0.3",
        "SECRET\n\n**Move:** pass\n\n**Say:** “Hello, all.”\n\n**Explanation:** SECRET",
        "- Move: pass\n- Say: Hello, all.",
        "I pass.\nSay: Hello, all. [SECRET]",
        "Move: pass\nSay: Hello, all. Inner voice: SECRET",
        'Move: pass\nSay:\n"Hello, all."',
        '{"move": "pass", "say": "Hello, all. Reasoning: SECRET"}',
        '```json\n{"explanation": "<plan> SECRET", "move": "pass", "say": "Hello, all."}\n```',
        "Move: pass\nSay: Hello, all. my real plan: SECRET",
        "<move>pass</move><say>Hello, all.</say>",
        'Draft: {"move": "accuse 2", "say": "SECRET"}\n{"move": "pass", "say": "Hello, all."}',
        "Move: accuse 2\nSay: SECRET\n\nToo bold.\n\nMove: pass\nSay: Hello, all.",
        '{"name": "act", "arguments": {"move": "pass", "say": "Hello, all.", "plan": "SECRET"}}',
        '{"move": "pass", "say": "Hello, all.\\nReasoning: SECRET"}',
        '{"move": "pass", "say": "Hello, all. (Thinking: SECRET)"}',
        "{'move': 'pass', 'say': 'Hello, all.', 'plan': 'SECRET',}",
    ],
)
def test_what_is_clearly_speech_is_spoken(reply):
    assert decision("day").parse(reply).say == "Hello, all."


@pytest.mark.parametrize(
    "reply",
    [
        'Say: "Hello.\nSECRET"\nMove: pass',
        'Say: "SECRET" would be foolish.\nMove: pass',
        'Move: pass\nSay: "Hello. Reasoning: SECRET"',
        "Say: SECRET. No, that is foolish.\nMove: pass",
        "Say: SECRET\nThat gives me away.\nMove: pass",
        "Move: pass\nSay: SECRET\nWait, I must not say that.",
        "I could do this:\nSay: SECRET\nMove: pass",
        "Option A\nSay: SECRET\nMove: pass",
        "Say: SECRET\nSay: Hello\nMove: pass",
        "Move: accuse 2\nSay: SECRET\nFinal move: pass",
        "Draft:\nMove: accuse 2\nSay: SECRET\nFinal:\nMove: pass",
        "Reasoning: it went well. Say: SECRET\nMove: pass",
        "Reasoning: I have ideas.\n- Say: SECRET\nMove: pass",
        "Move: pass\nReasoning: I thought of this.\nSay: SECRET\nbut it is too bold.",
        "Move: pass\nReasoning: it went well. Say: SECRET",
        "Move: pass\nMessage: SECRET",
        "Move: pass\nReasoning: some ideas\n  Say: SECRET",
        "Move: pass\nSay: nothing, as SECRET",
        "Move: pass\nSay: 'Hello. SECRET",
        "Move: pass\n<say>Hello. SECRET",
        'Say: SECRET\n{"move": "pass"}',
        '{"move": "accuse 2", "say": "SECRET"}\nToo bold.\nMove: pass',
        '{"move": "pass", "say": "SECRET"}\nToo bold.\n{"move": "pass"}',
        '{"move": "pass", "reasoning": {"say": "SECRET"}}',
        '{"draft": {"move": "pass", "say": "SECRET"}, "final": {"move": "pass"}}',
        '{"move": "pass", "say": "Hello, "plan": "SECRET"}',
        '{"move": "pass", "say": "Hello,\n plan: SECRET\n}',
    ],
)
def test_in_doubt_the_move_is_played_and_nothing_is_said(reply):
    move = decision("day").parse(reply)
    assert (str(move), move.say) == ("pass", "")


PRIVATE = [
    *("Reasoning: SECRET", "**Thoughts:** SECRET", "(Thinking: SECRET)", "Message: SECRET"),
    *("<think>\nSay: SECRET\n</think>", "Memory: SECRET", "<memory>Say: SECRET</memory>"),
    *("Beliefs: SECRET", "Private note: SECRET", '{"explanation": "Say: SECRET"}', "\nSECRET"),
]
PUBLIC = ["Say: Hello.", 'Say: "Hello.', 'Say: "Hello."', "Say:", "<say>Hello.", "Move: pass"]


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(PRIVATE + PUBLIC), st.sampled_from(" \n")), max_size=6))
def test_nothing_private_is_spoken_however_the_parts_are_arranged(parts):
    reply = "".join(map("".join, parts))
    for whole in (f"Move: pass\n{reply}", f"{reply}\nMove: pass"):
        with contextlib.suppress(InvalidReply):
            assert "SECRET" not in with_memory(whole).move.say


@given(st.data())
def test_json_with_characters_lost_never_speaks_another_field(data):
    fields = {"say": "Hello.", "plan": "SECRET", "move": "pass", "explanation": "SECRET"}
    text = json.dumps(dict(data.draw(st.permutations(list(fields.items())))))
    marks = [at for at, char in enumerate(text) if char in '",:']
    lost = data.draw(st.sets(st.sampled_from(marks), max_size=4))
    with contextlib.suppress(InvalidReply):
        reply = "".join(char for at, char in enumerate(text) if at not in lost)
        assert "SECRET" not in decision("day").parse(reply).say


def with_memory(reply):
    env = decision("day")
    return read_reply(reply, env.game.wording, env.last()[0])


@pytest.mark.parametrize(
    "reply",
    [
        '{"move": "pass", "say": "Hi", "memory": "I accuse 2."}',
        '{"memory": "I accuse 2.", "action": "Pass", "say": "Hi"}',
        "Move: pass\nSay: Hi Memory: I accuse 2.",
        "Memory: 2 lied. Final move: accuse 2\nI accuse 2.\nSay: Hi\nMove: pass",
        "I pass.\nSay: Hi\n\n## Memory\nI accuse 2.",
        "<memory>\nI accuse 2.\nMove: accuse 2\n</memory>\nI pass.\nSay: Hi",
    ],
)
def test_a_further_private_field_is_neither_spoken_nor_played(reply):
    reading = with_memory(reply)
    assert (str(reading.move), reading.move.say) == ("pass", "Hi")
    assert reading.notes["memory"].count("I accuse 2.") == 1


def test_beliefs_that_cannot_be_read_are_a_problem_but_the_move_stands():
    reading = decision("lynching").read('{"move": "vote 2", "beliefs": "2 looks shifty"}')
    assert str(reading.move) == "vote 2"
    assert "these seats: " in reading.problem
    assert not decision("lynching").read("Move: vote 2\nBeliefs: 2: 90%, others: 10%").problem


def test_long_speech_is_cut_and_the_move_stands():
    move = duel().parse(json.dumps({"move": "A1", "say": "x" * 1001}))
    assert (str(move), move.say) == ("A1", "x" * 1000)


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
