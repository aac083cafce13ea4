import pytest

import llm_envs
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.games.web_of_lies.rules import GIVE_UP


@pytest.mark.parametrize("options", [{}, {"statement_type": 2, "num_person": 30}])
def test_a_grade_agrees_with_the_reward(options):
    env = llm_envs.make("web_of_lies", **options)
    grader, solver = make_scoring(env).grader, make_policy("solver", env)
    for seed in range(10):
        env.reset(seed=seed)
        seen = env.observe("player_0")
        right = solver.act(seen)
        assert grader.grade(seen, GIVE_UP) == (1, str(right))
        for move in grader.candidates(seen):
            played = env.clone()
            played.step(move)
            assert grader.grade(seen, move) == (1 - played.rewards["player_0"], str(right))


def test_a_single_answer_is_graded_until_the_puzzle_is_lost():
    env = llm_envs.make("web_of_lies")
    env.reset(seed=0)
    grader, seen = make_scoring(env).grader, env.observe("player_0")
    right = make_policy("solver", env).act(seen).action
    assert [grader.grade(seen, action).regret for action in (right, 1 - right)] == [0, 1]
    env.step(1 - right)
    assert [grader.grade(env.observe("player_0"), action).regret for action in (0, 1)] == [0, 0]
