import asyncio

import pytest

import llm_envs
from llm_envs.llm import ModelConfig, ModelError
from llm_envs.wrappers import LLMPolicy, TextWrapper
from tests.provider import chat, first_open_cell


@pytest.fixture
def env():
    env = llm_envs.make("battleship", players=1, size=5, fleet=(2,))
    env.reset(seed=0, options={"fleets": [["E4-E5"]]})
    return env


def decide(provider, env, *responses):
    provider.script += responses
    with LLMPolicy(ModelConfig(**provider.settings()), env, seed=0) as policy:
        policy.act(env.last()[0])
    return policy.last_decision


async def asynchronous(messages):
    return first_open_cell(messages)


@pytest.mark.parametrize("function", [first_open_cell, asynchronous])
@pytest.mark.parametrize("wrap", [TextWrapper, lambda env: env])
def test_a_function_plays_a_whole_game(env, function, wrap):
    env = wrap(env)
    policy = LLMPolicy(function, env)
    for _ in env.agent_iter():
        observation, _, terminated, _, _ = env.last()
        env.step(None if terminated else policy.act(observation))
    assert [move.action for move in env.moves] == list(range(25))
    assert not policy.last_decision.attempts, "the only move left needs no call"


def test_it_works_inside_a_running_event_loop(env):
    async def notebook_cell():
        return LLMPolicy(first_open_cell, env).act(env.last()[0])

    assert str(asyncio.run(notebook_cell())) == "A1"


def test_a_bad_reply_is_asked_again_with_the_reason(provider, env):
    decision = decide(provider, env, chat("<think>hmm</think>K9"), chat("B2", reasoning="why"))
    assert (str(decision.move), decision.fault) == ("B2", None)
    assert decision.reasoning.startswith("why")
    *_, echoed, correction = provider.requests[1]["messages"]
    assert echoed == {"role": "assistant", "content": "K9"}
    assert "K9 is not on the board" in correction["content"]


@pytest.mark.parametrize(
    ("response", "fault"),
    [
        (chat("no idea \ud83d"), "invalid"),
        (chat(None), "invalid"),
        (chat("I fire at B2 because", "length"), "cut_off"),
        (chat(None, refusal="I won't fire at B2"), "refused"),
        (chat("B2", "content_filter"), "refused"),
    ],
)
def test_three_bad_replies_end_in_a_seeded_fallback(provider, env, response, fault):
    first, second = (decide(provider, env, *[response] * 3) for _ in range(2))
    assert [attempt.fault for attempt in first.attempts] == [fault] * 3
    assert len(provider.requests) == 6
    assert first.move == second.move
    env.step(first.move)


def test_a_finished_object_padded_to_the_cap_counts(provider, env):
    decision = decide(provider, env, chat('{"move": "B2"}' + "\t" * 50, "length"))
    assert (str(decision.move), decision.fault) == ("B2", None)


@pytest.mark.parametrize("function", [lambda messages: 1 / 0, lambda messages: None])
def test_a_failing_function_is_never_a_move(env, function):
    with pytest.raises(ModelError):
        LLMPolicy(function, env).act(env.last()[0])
