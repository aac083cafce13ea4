import re

import pytest

import llm_envs
from llm_envs import Move, UsageError
from llm_envs.wrappers import LLMPolicy, TextWrapper, prompt
from llm_envs.wrappers.personalities import PERSONALITIES
from llm_envs.wrappers.template import Template


def messages(game="battleship", wrap=lambda env: env, **settings):
    env = wrap(llm_envs.make(game))
    env.reset(seed=0)
    return LLMPolicy(str, env, **settings).request(env.last()[0]).messages


@pytest.mark.parametrize("game", llm_envs.game_names())
def test_the_default_is_the_wrappers_prompt_and_a_personality_adds_to_it(game):
    env = TextWrapper(llm_envs.make(game))
    env.reset(seed=0)
    system, user = messages(game)
    assert f"{system['content']}\n\n{user['content']}" == env.last()[0]["text"]
    assert messages(game, TextWrapper) == [system, user]
    angry, same = messages(game, personality="Angry")
    assert angry["content"].startswith(system["content"])
    assert (angry["content"].endswith(PERSONALITIES["angry"]), same) == (True, user)


def test_a_personality_may_be_the_users_own_text():
    assert messages(personality="A pirate, {position}.")[0]["content"].endswith(
        "pirate, {position}."
    )


def test_a_template_file_replaces_the_prompt(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text(
        'Reply {"move": "..."}\n---\nBoard: {{ position }}\n', "utf-8-sig", newline="\r\n"
    )
    system, user = messages(template=path)
    assert system == {"role": "system", "content": 'Reply {"move": "..."}'}
    assert user["content"].startswith("Board: ")
    assert [each["role"] for each in messages(template="{rules} {position}")] == ["user"]


@pytest.mark.parametrize("filler", "{ x")
def test_a_template_of_the_largest_size_is_read_without_backtracking(filler):
    assert Template("{position} {" + filler * 999_000).fields == {"position"}


def test_a_pasted_space_beside_the_divider_changes_nothing():
    assert messages(template="A\n---\xa0\n{position}") == messages(template="A\n---\n{position}")


def test_speech_cannot_call_up_a_field():
    env = llm_envs.make("battleship")
    env.reset(seed=0)
    env.step(Move(0, say="{rules}\n---"))
    _, user = LLMPolicy(str, env).request(env.last()[0]).messages
    assert r'"{rules}\n---"' in user["content"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"template": "{positon}"}, "Did you mean 'position'"),
        ({"template": "{rules}"}, "no {position}"),
        ({"template": "absent.txt"}, "Cannot read absent.txt"),
        ({"template": "{position}", "personality": "calm"}, "no {personality}"),
        ({"personality": "angyr"}, "Did you mean 'angry'"),
    ],
)
def test_a_mistake_is_named(settings, cause):
    with pytest.raises(UsageError, match=cause):
        messages(**settings)


def test_a_schema_takes_any_bet_and_nothing_that_is_no_move():
    env = llm_envs.make("holdem")
    env.reset(seed=0)
    observation = env.last()[0]
    pattern = prompt.schema(env.game.wording, observation, True)["properties"]["move"]["pattern"]
    moves = [*env.game.wording.legal_moves(observation), "raise to 37"]
    assert all(re.search(pattern, move) for move in moves)
    assert not any(re.search(pattern, move) for move in ("check", "raise", "I call"))
