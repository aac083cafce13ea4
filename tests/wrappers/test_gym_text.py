import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import llm_envs
from llm_envs import IllegalMove
from llm_envs.core.registry import built_in_games
from llm_envs.wrappers import TextWrapper


def make(game, **arguments):
    return gymnasium.make(f"llm_envs/{game}_text-v0", **arguments)


@pytest.mark.parametrize("game", built_in_games())
def test_a_game_is_played_in_strings_with_the_prompts_of_the_text_wrapper(game):
    env = make(game)
    check_env(env, skip_render_check=True)
    prompt, info = env.reset(seed=3)
    assert make(game).reset(seed=3) == (prompt, info)
    done, total, compared = False, 0, 0
    while not done:
        if info["legal_moves"]:
            assert prompt == TextWrapper(env.aec).observe(f"player_{info['seat']}")["text"]
            compared += 1
        prompt, reward, done, _, info = env.step([*info["legal_moves"], ""][0])
        assert not info["invalid_reply"]
        total += reward
    assert compared

    table, agent = llm_envs.make(game), f"player_{info['seat']}"
    table.reset(seed=3)
    for move in env.aec.moves:
        total -= table.rewards[agent]
        table.step(move)
    assert total == pytest.approx(table.rewards[agent])


def test_an_invalid_reply_costs_and_is_asked_for_again_before_the_fallback():
    env = make("holdem", seat=1, invalid_penalty=2, retries=1)
    first, _ = env.reset(seed=0)
    prompt, reward, done, _, info = env.step("raise to 3")
    assert (reward, done, info["invalid_reply"], info["fallback"]) == (-2, False, True, False)
    assert prompt.startswith(first)
    assert info["problem"] in prompt
    _, reward, done, _, info = env.step("")
    assert (reward, done, info["move"], info["fallback"]) == (-2.5, True, "fold", True)


def test_regret_is_charged_for_each_move_and_in_full_for_a_fallback():
    env = make("battleship", players=1, size=5, fleet=[3], regret_penalty=10)

    def first_shot(reply):
        env.reset(seed=0, options={"fleets": [["E1-E3"]]})
        return env.step(reply)[1]

    # A corner lies in 2 of the ship's positions, and the centre in 6.
    assert first_shot("C3") == pytest.approx(-1, abs=1)
    assert first_shot("A1") == pytest.approx(-1 - 10 * (1 - 2 / 6), abs=1)
    assert first_shot("no idea") in (-10, -11)


def test_speech_is_heard_and_thinking_is_not():
    env = make("secret_hitler")
    _, info = env.reset(seed=0)
    while "pass" not in info["legal_moves"]:
        *_, info = env.step(info["legal_moves"][0])
    env.step('<think>my secret</think>{"move": "pass", "say": "Trust me."}')
    other = env.aec.observe("player_1")["text"]
    assert "Trust me." in other
    assert "my secret" not in other
    with pytest.raises(IllegalMove, match="string"):
        env.step(0)


def test_make_vec_keeps_the_strings():
    prompts, _ = gymnasium.make_vec("llm_envs/holdem_text-v0", 2).reset(seed=0)
    assert prompts == tuple(make("holdem").reset(seed=seed)[0] for seed in (0, 1))
