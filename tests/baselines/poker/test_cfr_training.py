import numpy as np
import pytest

import llm_envs
from llm_envs.baselines.poker import train_cfr
from llm_envs.baselines.poker.cfr.situations import ALL_IN, BIG_BLIND, BUTTON, SHAPE
from llm_envs.baselines.poker.cfr.table import Tables, choose_draw, load_tables
from llm_envs.baselines.poker.cfr.training.clustering import distinct_boards
from llm_envs.baselines.poker.cfr.training.trainer import Trainer
from llm_envs.games.poker.table import CALL
from llm_envs.testing import over


def test_the_known_counts_of_boards():
    for size, distinct, total in ((3, 1755, 22_100), (4, 16_432, 270_725)):
        boards, counts = distinct_boards(size)
        assert (len(boards), counts.sum()) == (distinct, total)


@pytest.mark.slow
def test_the_trainer_finds_the_push_or_fold_equilibrium():
    """At ten big blinds, the button pushes about 58% of hands and is called by about 37%."""
    trainer = Trainer(10, load_tables("holdem").buckets, push_or_fold=True)
    for _ in range(30):
        trainer.train_round()
    positions = np.unravel_index(trainer.tree.situations, SHAPE)[2]
    button, big_blind = (
        trainer.visits()[positions == each].sum(axis=(0, 1)) for each in (BUTTON, BIG_BLIND)
    )
    assert button[ALL_IN] / button.sum() == pytest.approx(0.583, abs=0.015)
    assert big_blind[CALL] / big_blind.sum() == pytest.approx(0.374, abs=0.015)


@pytest.mark.slow
def test_an_extended_run_equals_an_unbroken_one_and_plays(tmp_path, monkeypatch):
    monkeypatch.setattr(train_cfr, "_DRAW_SHARES", {7: 100})
    game = train_cfr.GameName.draw_poker
    for deals in (20_000, 60_000):
        train_cfr.main(game, deals, tmp_path / "extended.npz", tmp_path / "checkpoints")
    train_cfr.main(game, 60_000, tmp_path / "unbroken.npz")
    with np.load(tmp_path / "extended.npz") as first, np.load(tmp_path / "unbroken.npz") as second:
        tables = Tables(**first)
        assert all(map(np.array_equal, tables, Tables(**second)))

    env, stream = llm_envs.make("draw_poker", text=False, hands=20), np.zeros(1, np.uint64)
    env.reset(seed=0)
    while not over(env):
        seen = env.last()[0]
        action = choose_draw(seen["observation"], seen["action_mask"], stream, tables)
        assert seen["action_mask"][action]
        env.step(action)
