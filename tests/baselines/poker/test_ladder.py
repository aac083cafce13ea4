import numpy as np
import pytest

import llm_envs
from benchmarks.poker_strength import per_100, winnings
from llm_envs import UsageError
from llm_envs.baselines import make_policy
from llm_envs.baselines.poker.abstraction import MOVES, SHAPE
from llm_envs.baselines.poker.policies import CFR, Call, Equity
from llm_envs.baselines.poker.train_cfr import solve
from llm_envs.baselines.uniform import Random


@pytest.mark.parametrize(
    ("game", "players", "above", "below", "deals", "margin"),
    [
        ("holdem", 2, Call, Random, 400, 0),
        ("holdem", 2, Equity, Call, 50, 0),
        ("holdem", 2, CFR, Equity, 500, 20),
        ("holdem", 6, Equity, Call, 20, 0),
        ("draw_poker", 2, Call, Random, 100, 0),
        ("draw_poker", 2, Equity, Call, 50, 0),
    ],
)
@pytest.mark.slow
def test_each_rung_beats_the_one_below(game, players, above, below, deals, margin):
    mean, error = per_100(winnings(game, above, below, deals, players=players)[1])
    assert mean - error > margin


@pytest.mark.slow
def test_the_solver_finds_the_push_or_fold_equilibrium():
    """At ten big blinds, the button pushes about 58% of hands and is called by about 37%."""
    visits = solve(1_000_000, [100], push_or_fold=True)
    big_blind, button = visits.reshape(*SHAPE[:2], -1, MOVES).sum(axis=(0, 2))
    assert button[MOVES - 1] / button.sum() == pytest.approx(0.58, abs=0.025)
    assert big_blind[1] / big_blind.sum() == pytest.approx(0.37, abs=0.025)


@pytest.mark.parametrize("total", [20, 21, 37, 333, 999, 1000])
def test_cfr_never_folds_aces_to_a_bet_off_its_menu(total):
    env = llm_envs.make("holdem", text=False)
    env.reset(seed=0, options={"hole_cards": ["As Ah", None]})
    env.step(llm_envs.Move(2, total))
    seen, policy = env.last()[0], make_policy("cfr", env, seed=0)
    actions = np.array([policy.act(seen) for _ in range(50)])
    assert seen["action_mask"][actions].all()
    assert actions.min() > 0


@pytest.mark.parametrize("options", [{"players": 3}, {"betting": "pot_limit"}])
def test_cfr_says_which_game_it_plays(options):
    with pytest.raises(UsageError, match="players=2 and betting='no_limit'"):
        make_policy("cfr", llm_envs.make("holdem", **options))
