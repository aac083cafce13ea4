"""The one dialogue, and that eval's policy and the text env hold it alike."""

import json

import gymnasium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llm_envs
from llm_envs.llm import Completion
from llm_envs.wrappers import LLMPolicy
from llm_envs.wrappers.dialogue import Dialogue
from llm_envs.wrappers.prompt import Prompter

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


@pytest.fixture(scope="module")
def vote():
    """A stored observation of a Secret Hitler vote, with no env behind it."""
    env = llm_envs.make("secret_hitler")
    env.reset(seed=0)
    while "ja" not in env.game.wording.legal_moves(observation := env.last()[0]):
        env.step(observation["action_mask"].argmax())
    return env.game.wording, observation


def reply(move, beliefs):
    return Completion(json.dumps({"move": move, "beliefs": beliefs}))


READABLE = ", ".join(f"{seat}: 0.4" for seat in range(7))


@pytest.mark.parametrize(
    ("later", "move", "played"),
    [
        ([reply("nein", READABLE)], "nein", 1),
        ([Completion("Eh?"), reply("ja", READABLE)], "ja", 2),
        ([reply("nein", "dunno"), reply("nein", "dunno")], "nein", 2),
        ([Completion("Eh?"), Completion("", "refused")], "ja", 0),
    ],
)
def test_unreadable_beliefs_are_asked_for_again_and_never_cost_the_move(vote, later, move, played):
    wording, observation = vote
    dialogue = Dialogue(wording, observation, Prompter(wording).request, min)
    first = dialogue.hear(reply("ja", "they all look shifty"))
    assert (first.fault, dialogue.decision) == (None, None)
    assert first.problem in dialogue.request.messages[-1]["content"]
    for completion in later:
        assert dialogue.decision is None
        dialogue.hear(completion)
    decision = dialogue.decision
    assert (str(decision.move), decision.fault) == (move, None)
    assert decision.played is decision.attempts[played]
    assert decision.notes["beliefs"] == json.loads(decision.played.completion.text)["beliefs"]
