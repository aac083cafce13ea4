"""A game that goes nowhere ends, and nobody wins it."""

import pytest

import llm_envs
from llm_envs import arena
from llm_envs.games.catan import actions
from tests.games.catan.scenes import scene


class Idle(llm_envs.Policy):
    """The first legal action is a roll or the end of a turn, wherever one of those is legal."""

    def act(self, observation):
        return int(observation["action_mask"].argmax())


def idle_until_over(env, most=2000):
    while not env.over and len(env.moves) < most:
        env.step(Idle(env.game).act(env.observe(env.agent_selection)))
    return sum(event.kind == "turn" for event in env.events())


@pytest.mark.parametrize("players", [2, 4])
def test_by_default_it_ends_after_120_idle_turns(players):
    env = llm_envs.make("catan", players=players, text=False)
    env.reset(seed=0)
    assert idle_until_over(env) == 120
    assert (list(env.rewards.values()), env.truncated) == ([0] * players, False)


def test_a_patience_of_0_is_no_limit():
    env = llm_envs.make("catan", patience=0, text=False)
    env.reset(seed=0)
    assert idle_until_over(env) > 120
    assert not env.over


@pytest.mark.parametrize(
    ("replies", "turns"),
    [
        (["road 13-14"], 5),
        (["buy card"], 5),
        (["bank 3 wood for 1 ore"], 5),
        (["offer 1 wood for 1 ore", "accept", "reject", "trade with 1"], 5),
        (["offer 1 wood for 1 ore", "accept", "reject", "reject"], 4),
    ],
)
def test_a_purchase_or_a_trade_starts_the_count_again_and_an_offer_does_not(replies, turns):
    env = scene("roll", *replies, hands={0: [3, 1, 1, 1, 1], 1: [0, 0, 0, 0, 1]}, patience=4)
    assert idle_until_over(env.env) == turns


def test_a_batch_ends_it_too():
    batch = llm_envs.make_batch("catan", 1, seed=0, patience=3)
    step, played = batch.reset(), []
    while not step.done[0]:
        played.append(step.action_mask.argmax(axis=1))
        step = batch.step(played[-1])
    assert played.count(actions.END_TURN) == 3
    assert not step.rewards.any()


def test_it_counts_as_no_win_with_or_without_luck(tmp_path):
    idle = f"idle={__name__}:Idle"
    quiet = {"out": tmp_path, "progress": False}
    options = {"players": 2, "patience": 4}
    arena.evaluate("catan", [idle], against=idle, games=2, options=options, **quiet)
    rows = arena.Store(tmp_path).rows(
        "SELECT DISTINCT metric, total FROM measures"
        " WHERE player = 'idle' AND metric LIKE 'win_rate%' ORDER BY metric"
    )
    assert [tuple(row.values()) for row in rows] == [("win_rate", 0), ("win_rate_raw", 0)]
