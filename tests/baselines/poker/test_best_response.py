import numpy as np
import pytest
from scipy.stats import ttest_rel

import llm_envs
from llm_envs import Move, Policy, UsageError
from llm_envs.baselines import make_policy
from llm_envs.baselines.poker.best_response import _Response, local_best_response
from llm_envs.baselines.poker.cfr.player import CFR
from llm_envs.games.poker.table import CALL, MIN_RAISE


class Caller(Policy):
    def act(self, observation):
        return CALL

    def act_batch(self, views, masks):
        return masks[:, CALL].astype(int)


class Shover(Policy):
    """Goes all in by naming the amount."""

    def act(self, observation):
        largest = int(observation["observation"][115] * 1024)
        return Move(MIN_RAISE, largest) if largest else CALL


class Reader(Caller):
    reads = "text"


def holdem(**options):
    return llm_envs.make("holdem", text=False, **options).game


@pytest.mark.slow
def test_the_published_figure_against_a_player_that_always_calls():
    game = holdem(stack=2000)
    bound = local_best_response(game, Caller(game), 3000)
    assert bound.low < 3400 < bound.high < bound.low + 700


def test_folding_loses_both_blinds_in_a_session_too():
    game = holdem(hands=5)
    bound = local_best_response(game, make_policy("fold", llm_envs.make("holdem", hands=5)), 9)
    assert bound == (75, 75, 75, 10)


def test_always_going_all_in_is_punished():
    game = holdem()
    assert local_best_response(game, Shover(game), 300).mean > 300


@pytest.mark.parametrize("betting", ["no_limit", "pot_limit", "fixed_limit"])
def test_the_result_follows_from_the_seed(betting):
    env = llm_envs.make("holdem", betting=betting, ante=1)
    policy = make_policy("random", env)
    first, again, other = (local_best_response(env.game, policy, 6, seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.slow
def test_taking_out_the_luck_keeps_the_mean():
    game = holdem(stack=100)
    response, results = _Response(game, CFR(game, 0), 0), []
    for hand in range(1500):
        adjusted = response.play(hand, hand % 2)
        results.append((adjusted, response._env.rewards[f"player_{hand % 2}"]))
    adjusted, raw = np.transpose(results)
    assert ttest_rel(adjusted, raw).pvalue > 0.001
    assert adjusted.std() < raw.std() / 2


@pytest.mark.parametrize(
    ("game", "options", "policy", "hands", "message"),
    [
        ("holdem", {"players": 3}, Caller, 10, "players=2"),
        ("draw_poker", {}, Caller, 10, "holdem"),
        ("holdem", {}, Reader, 10, "numeric view"),
        ("holdem", {}, Caller, 1, "at least 4 hands"),
    ],
)
def test_what_it_cannot_do_is_refused(game, options, policy, hands, message):
    made = llm_envs.make(game, **options).game
    with pytest.raises(UsageError, match=message):
        local_best_response(made, policy(made), hands)
