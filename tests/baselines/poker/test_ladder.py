import pytest

from benchmarks.poker_strength import per_100, winnings
from llm_envs.baselines.poker.policies import CFR, Call, DrawCFR, Equity, Shark
from llm_envs.baselines.uniform import Random


@pytest.mark.parametrize(
    ("game", "players", "above", "below", "deals", "margin"),
    [
        ("holdem", 2, Call, Random, 400, 0),
        ("holdem", 2, Equity, Call, 50, 0),
        ("holdem", 2, CFR, Equity, 500, 20),
        ("holdem", 6, Equity, Call, 20, 0),
        ("holdem", 6, Shark, Equity, 150, 20),
        ("draw_poker", 2, Call, Random, 100, 0),
        ("draw_poker", 2, Equity, Call, 50, 0),
        ("draw_poker", 2, DrawCFR, Equity, 300, 0),
    ],
)
@pytest.mark.slow
def test_each_rung_beats_the_one_below(game, players, above, below, deals, margin):
    mean, error = per_100(winnings(game, above, below, deals, 1 / 16, players=players)[1])
    assert mean - error > margin
