import numpy as np
import pytest

import llm_envs
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.games.poker.table import CALL, MIN_RAISE
from llm_envs.wrappers import TextWrapper


def view_after(moves, game="holdem", **options):
    env = TextWrapper(llm_envs.make(game, **options))
    env.reset(seed=0)
    for move in moves.split(", "):
        env.step(move)
    return env.unwrapped.observe(env.agent_selection)["observation"]


def test_only_perfect_recall_tells_a_limp_from_a_raise():
    limped, raised = "call, raise to 30, raise to 90, call", "raise to 30, raise to 90, call"
    assert (view_after(limped) == view_after(raised)).all()
    one, other = (view_after(moves, perfect_recall=True) for moves in (limped, raised))
    assert (one[:140] == view_after(limped)).all()
    assert (one != other).any()
    listed = (one[140:].reshape(128, 4) * (4, 4, 16, 1024))[:5].tolist()
    assert listed == [[2, 0, 1, 10], [3, 0, 0, 30], [3, 0, 1, 90], [2, 0, 0, 90], [0, 0, 0, 0]]


def test_a_hand_too_long_for_the_view_keeps_its_latest_moves():
    env = llm_envs.make("holdem", text=False, stack=2000, perfect_recall=True)
    env.reset(seed=0)
    for _ in range(150):
        env.step(MIN_RAISE)
    seen = env.last()[0]
    assert (seen["observation"][143::4] * 2048).tolist() == list(range(240, 1511, 10))
    world = llm_envs.resample(env.game, seen, 0)
    for each in (env, world):
        each.step(CALL)
    assert (env.last()[0]["observation"][106:] == world.last()[0]["observation"][106:]).all()


def test_the_options_of_a_default_game_are_stored_as_they_always_were():
    assert "perfect_recall" not in llm_envs.make("holdem").game.options.model_dump()
    assert llm_envs.make("holdem", perfect_recall=True).game.options.model_dump()["perfect_recall"]


@pytest.mark.parametrize("name", ["equity", "shark", "cfr"])
def test_baselines_and_grades_are_the_same_with_either_view(name):
    results = []
    for recall in (False, True):
        env = llm_envs.make("holdem", text=False, hands=10, perfect_recall=recall)
        env.reset(seed=1)
        policy, grader = make_policy(name, env, seed=0), make_scoring(env).grader
        while not env.over:
            seen = env.last()[0]
            env.step(policy.act(seen))
        moves = grader.candidates(seen)
        values = grader.sample_values(seen, moves, 0, 0.1)
        results.append((env.moves, list(map(str, moves)), np.ravel(values).tolist()))
    assert results[0] == results[1]
