"""Grades on positions whose best move is plain, and luck removal on a player of known strength."""

import numpy as np
import pytest

import llm_envs
from llm_envs.baselines import make_policy
from llm_envs.baselines.secret_hitler.scoring import SecretHitlerScoring
from llm_envs.baselines.secret_hitler.styles import PARTISAN
from llm_envs.baselines.social.styles import LOYAL
from llm_envs.compiled.play_outs import OWN_CHOICE
from llm_envs.compiled.record import dtype_of
from llm_envs.core.grading import UNKNOWN
from llm_envs.games.secret_hitler.state import LIBERAL, SecretHitlerState
from tests.games.secret_hitler.table import Table, deck


def grade(table, name):
    grader, observation = SecretHitlerScoring(table.game.game).grader, table.game.last()[0]
    (move,) = (each for each in grader.candidates(observation) if each.name == name)
    return grader.grade(observation, move)


def test_throwing_away_the_winning_card_is_a_blunder():
    table = Table(7, [deck("FFL" * 5)])
    for chancellor in (2, 3, 0, 1):
        table.enact("liberal", chancellor)
    table.elect(0).play("discard fascist")
    assert grade(table, "enact liberal") == (0, "enact liberal")
    regret, best = grade(table, "enact fascist")
    assert best == "enact liberal"
    assert regret > 15


def test_worlds_fit_the_view_and_follow_what_the_others_play_shows():
    """Seat 0 passes a Liberal card to seat 4, which enacts a Fascist policy."""
    table = Table(7, [deck("FFL")]).elect(4).play("discard fascist", "enact fascist", "nominate 2")
    game, observation = table.game.game, table.game.last()[0]
    record = game.reconstructed(observation)
    worlds = SecretHitlerScoring(game).grader.worlds(observation, record, 500, 0, 0)
    view = np.empty_like(observation["observation"])
    for world in worlds:
        game.kernels.observe(world, 0, view)
        assert (view == observation["observation"]).all()
    roles = worlds.view(dtype_of(SecretHitlerState))["roles"][:, 0]
    assert (roles[:, 4] != LIBERAL).mean() > 0.9


@pytest.mark.slow
def test_luck_removal_keeps_the_mean_and_shrinks_the_spread():
    env = llm_envs.make("secret_hitler", players=5, talk=0, text=False)
    remover, game = SecretHitlerScoring(env.game).luck_remover, env.game
    deals = game.dealt(game.blank, 20_000, seed=0)[0]
    truth = remover.play_outs.rewards(deals, [OWN_CHOICE], [LOYAL, *[PARTISAN] * 4], 0)[:, 0, 0]
    policies = [
        make_policy(name, env, seat) for seat, name in enumerate(["loyal", *["partisan"] * 4])
    ]
    adjusted = []
    for seed in range(100):
        env.reset(seed=seed)
        while not env.over:
            env.step(policies[env.possible_agents.index(env.agent_selection)].act(env.last()[0]))
        adjusted.append(remover.rewards(env.record(), [UNKNOWN, *[PARTISAN] * 4], effort=0.25)[0])
    error = np.sqrt(np.var(adjusted) / 100 + truth.var() / len(truth))
    assert np.mean(adjusted) == pytest.approx(truth.mean(), abs=3 * error)
    assert np.var(adjusted) < truth.var() / 2.5
