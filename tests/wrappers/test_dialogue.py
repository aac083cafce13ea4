"""The one dialogue, and that eval's policy and the text env hold it alike."""

import gymnasium
from hypothesis import given, settings
from hypothesis import strategies as st

import llm_envs
from llm_envs.wrappers import LLMPolicy

BOARD = {"players": 1, "size": 5, "fleet": (2,)}
REPLIES = st.one_of(
    st.sampled_from(["B2", "K9", "", "<think>B2", 'x\n\nYour reply was: "y"\n\nz', "\u2028\\u12"]),
    st.text(max_size=30),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(REPLIES, min_size=3, max_size=3))
def test_the_text_env_sends_the_chats_that_eval_sends(replies):
    table, script = llm_envs.make("battleship", **BOARD), iter(replies)
    table.reset(seed=0)
    policy = LLMPolicy(lambda messages: next(script), table)
    policy.act(table.last()[0])

    env = gymnasium.make("llm_envs/battleship_text-v0", retries=2, **BOARD)
    prompts = [env.reset(seed=0)[0]]
    for attempt in policy.last_decision.attempts:
        prompt, *_, info = env.step(attempt.completion.text)
        assert info.get("fault") == attempt.fault
        prompts.append(prompt)
    assert info["fallback"] == (policy.last_decision.fault is not None)
    chats = [attempt.messages for attempt in policy.last_decision.attempts]
    assert list(map(env.messages, prompts[:-1])) == chats
