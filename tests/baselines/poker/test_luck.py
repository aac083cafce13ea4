"""Taking out the luck must keep the mean. Short stacks make raw winnings a sharper check."""

import numpy as np
import pytest

import llm_envs
from benchmarks.poker_strength import Crude, Sloppy, UnknownCFR, fewer_hands, per_100, winnings
from llm_envs.arena import evaluate
from llm_envs.baselines.poker.policies import CFR, Call, DrawCFR, Equity, Shark
from llm_envs.baselines.uniform import Random


class Folder(llm_envs.Policy):
    def act(self, observation):
        return 0


class Shover(llm_envs.Policy):
    def act(self, observation):
        return observation["action_mask"].nonzero()[0][-1]


class OddBets(Crude):
    """Names its own amounts, as an LLM does."""

    def act(self, observation):
        if observation["action_mask"][2] and self.rng.random() < 0.3:
            smallest, largest = (observation["observation"][114:116] * 128).astype(int)
            return llm_envs.Move(2, int(self.rng.integers(smallest, largest + 1)))
        return super().act(observation)


SCRIPT = {"hole_cards": ["As Ah", "7c 2d"], "board": "7d 7h", "stacks": [60, 90], "button": 0}
CASES = {
    "two baselines": ("holdem", CFR, Equity, 1500, {}),
    "unknown player": ("holdem", Crude, Equity, 1500, {}),
    "any amounts": ("holdem", OddBets, CFR, 1500, {}),
    "two unknown players": ("holdem", Crude, Sloppy, 800, {}),
    "random opponent": ("holdem", Crude, Random, 800, {"betting": "pot_limit"}),
    "multiway": ("holdem", Crude, Equity, 400, {"players": 4, "ante": 2}),
    "sessions": ("holdem", Crude, Equity, 150, {"players": 3, "hands": 4}),
    "draw": ("draw_poker", Crude, Equity, 1000, {}),
    "multiway draw": ("draw_poker", Sloppy, Call, 200, {"players": 4, "betting": "fixed_limit"}),
    "solved rivers": ("holdem", Crude, CFR, 800, {}),
    "draw's table": ("draw_poker", Crude, DrawCFR, 1000, {}),
    "reshuffles": ("draw_poker", Crude, Shark, 100, {"players": 8}),
    "scripted": ("holdem", Crude, Equity, 400, {"setup": SCRIPT}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_the_mean_is_kept(case):
    game, player, opponent, deals, options = CASES[case]
    raw, adjusted = winnings(game, player, opponent, deals, effort=1 / 64, stack=100, **options)
    for seat in range(raw.shape[1]):
        bias, error = per_100((adjusted - raw)[:, seat : seat + 1])
        assert abs(bias) < 1.7 * error  # 3.3 standard errors
    bias, error = per_100(adjusted - raw)
    assert abs(bias) < 1.7 * error


def test_always_folding_loses_the_blinds():
    raw, adjusted = winnings("holdem", Folder, Shover, 300, effort=1 / 64, stack=40)
    mean, error = per_100(adjusted)
    assert raw.mean() == -0.75
    assert mean == pytest.approx(-75, abs=1.7 * error)


@pytest.mark.parametrize(("player", "deals", "least"), [(CFR, 150, 10), (UnknownCFR, 300, 3)])
@pytest.mark.slow
def test_far_fewer_hands_are_needed(player, deals, least):
    assert fewer_hands(*winnings("holdem", player, Equity, deals, 1 / 8)) > least


def test_a_baseline_breaks_even_against_itself():
    result = evaluate("holdem", ["equity"], against="equity", games=10, out=None, progress=False)
    adjusted, raw = (result["equity"].metrics[name] for name in ("bb_per_100", "bb_per_100_raw"))
    assert adjusted.mean == pytest.approx(0, abs=1e-6)
    assert raw.low < 0 < raw.high


def test_a_game_that_ends_at_the_deal_is_judged():
    raw, adjusted = winnings("holdem", Crude, Equity, 5, setup={"stacks": [1, 1]})
    assert np.abs([raw, adjusted]).max() <= 0.1


def test_without_grading_the_luck_stays_and_no_spread_is_not_certainty():
    settings = {"against": "call", "grade": False, "out": None, "progress": False}
    result = evaluate("holdem", ["call", Folder], games=60, **settings)
    adjusted, raw = (result["Folder"].metrics[name] for name in ("bb_per_100", "bb_per_100_raw"))
    assert adjusted.mean == raw.mean
    assert adjusted.low < adjusted.mean < adjusted.high
    assert vars(result["call"].metrics["bb_per_100"]) == {"mean": 0, "low": 0, "high": 0}


def test_a_default_evaluation_tells_cfr_from_folding():
    result = evaluate("holdem", ["fold"], games=100, out=None, progress=False)
    assert result["fold"].metrics["score"].mean == 0
