"""Grades and luck removal in the social games."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import llm_envs
from benchmarks.social_ladder import fewer_games, play, results, true_win_rate
from benchmarks.social_regret import regrets
from llm_envs.baselines import make_policy, make_scoring
from llm_envs.baselines.social.mixture import Mixture
from llm_envs.baselines.social.particles import ParticleFilter
from llm_envs.baselines.social.styles import BAYES, LOOSE, LOYAL
from llm_envs.core.grading import UNKNOWN
from tests.games.avalon import table as avalon
from tests.games.werewolf import table as werewolf

GAMES = ["avalon", "werewolf"]


def grade(table, name):
    action = table.env.parse(name).action
    return make_scoring(table.game).grader.grade(table.game.last()[0], action)


def test_rejecting_the_fifth_team_is_a_loss_for_good():
    table = avalon.Table().quest(0, 3, fails=(3,)).quest(0, 1, 4, fails=(4,))
    for _ in range(4):
        table.propose(yes=())
    table.play("propose 0 1")
    assert grade(table, "approve").regret == 0
    assert grade(table, "reject").best == "approve"


def test_sparing_the_third_quest_to_fail_costs_evil_dearly():
    table = avalon.Table().quest(0, 3, fails=(3,)).quest(0, 1, 4, fails=(4,)).propose(3, 4)
    seen, grader = table.game.last()[0], make_scoring(table.game).grader
    values = grader.sample_values(seen, grader.candidates(seen), seed=0)
    assert (values[:, 1] == 100).all()
    assert (grader.kind(seen), grader.role(seen)) == ("quest card", "assassin")


def test_a_seer_should_report_the_werewolf_that_it_found():
    table = werewolf.Table(talk=1).night(0, inspect=5).play("pass", "pass")
    seen, grader = table.game.last()[0], make_scoring(table.game).grader
    moves = [table.env.parse(name) for name in ("pass", "report 5 werewolf")]
    silent, told = grader.sample_values(seen, moves, seed=0, effort=10).mean(axis=0)
    assert told > silent + 10


def test_a_grade_does_not_depend_on_what_the_seat_cannot_see():
    other = ["villager", "werewolf", "villager", "werewolf", "doctor", "seer", "villager"]
    tables = [werewolf.Table(roles).night(2) for roles in (werewolf.SEVEN, other)]
    assert grade(tables[0], "vote 6") == grade(tables[1], "vote 6")


def test_the_particles_are_distributed_as_the_true_worlds_are():
    """Seat 0 has heard a `loyal` seer's report, or seen none, when its first turn comes."""
    env = llm_envs.make("werewolf", players=5, doctors=0, text=False)
    remover, loyal = make_scoring(env).luck_remover, make_policy("loyal", env, 0)
    styles, pooled = [UNKNOWN] + [LOYAL] * 4, Counter()
    truths = Counter()
    for seed in range(800):
        env.reset(seed=seed)
        while not env.over:
            env.step(loyal.act(env.observe(env.agent_selection)))
        history = []
        for decision in remover._decisions(env.record(), env.game.blank):
            history.append(decision)
            state = env.game.fields_of(decision.record)
            if decision.seat == 0 and state.phase == 2:
                break
        else:
            continue
        # Few particles are exact only on average over the true worlds, which is all that is needed.
        reference = state.roles[:5], state.role_claims[:5], state.stances[:5, 0]
        truths[_story(*reference)] += 1
        for world in ParticleFilter(remover, styles, 50, seed).worlds(history, 4, seed):
            pooled[_story(env.game.fields_of(world).roles[:5], *reference[1:])] += 1 / 4
    assert len(truths) > 2
    for story in truths | pooled:
        assert abs(pooled[story] - truths[story]) < 3 * max(pooled[story], truths[story]) ** 0.5 + 1


@given(st.integers(0, 2**32))
def test_a_mixtures_contrasts_add_up_to_the_change_in_its_value(seed):
    rng, mixture = np.random.default_rng(seed), Mixture(4)
    for _ in range(6):
        choices = [rng.choice(3, 20, p=rng.dirichlet([0.3] * 3)) for _ in range(4)]
        values, played = rng.random((4, 3)), int(rng.integers(3))
        before = mixture.weights @ [
            own[sample].mean() for own, sample in zip(values, choices, strict=True)
        ]
        contrasts = mixture.follow(played, choices)
        change = sum(weight * (values[more] - values[less]) for weight, more, less in contrasts)
        assert change == pytest.approx(mixture.weights @ values[:, played] - before)


def test_a_mixture_comes_to_the_style_that_foresees_the_moves():
    mixture, choices = Mixture(3), [np.zeros(8, int), np.ones(8, int), np.arange(8) % 2]
    for _ in range(10):
        contrasts = mixture.follow(1, choices)
    assert mixture.weights[1] > 0.9
    assert sum(contrast.weight for contrast in contrasts) < 0.1


def test_secret_hitlers_likelihood_is_the_share_of_its_choices():
    env = llm_envs.make("secret_hitler", text=False)
    remover, stream = make_scoring(env).luck_remover, np.ones(1, np.uint64)
    mind = remover.play_outs.own_tables()
    for seen, _ in play(env, 3, 1, "bayes", 0.2):
        view, mask = seen["observation"], seen["action_mask"]
        chances = [
            remover.likelihood(LOOSE, view, mask, stream, mind, each) for each in range(len(mask))
        ]
        many = np.tile(view, (2000, 1)), np.tile(mask, (2000, 1))
        counts = np.bincount(
            make_policy("partisan", env, 0).choose_each(*many), minlength=len(mask)
        )
        assert counts / 2000 == pytest.approx(chances, abs=0.05)


def test_a_table_of_mostly_unknown_players_keeps_its_luck():
    remover = make_scoring(llm_envs.make("werewolf")).luck_remover
    assert remover.suits([UNKNOWN] * 3 + [BAYES] * 4)
    assert not remover.suits([UNKNOWN] * 7)


def _story(roles, claims, stances):
    """The true roles of those who claim one, and of those who accuse seat 0."""
    return tuple(sorted(roles[claims >= 0])), tuple(sorted(roles[stances == 0]))


@pytest.mark.parametrize("game", GAMES)
def test_only_a_built_in_baseline_is_known_to_the_luck_remover(game):
    env = llm_envs.make(game, text=False)
    remover, bayes = make_scoring(env).luck_remover, make_policy("bayes", env)
    assert remover.style_of(bayes) == BAYES
    assert remover.style_of(type("Own", (type(bayes),), {})(env.game)) == UNKNOWN


@pytest.mark.parametrize(("game", "players"), [("avalon", 10), ("werewolf", 15)])
def test_the_largest_tables_are_graded_and_keep_their_luck(game, players):
    env = llm_envs.make(game, players=players, talk=0, text=False)
    scoring, (seen, action) = make_scoring(env), play(env, 0, 0, "loyal", 0)[-1]
    assert scoring.luck_remover is None
    assert 0 <= scoring.grader.grade(seen, action).regret <= 100


@pytest.mark.slow
@pytest.mark.parametrize("game", [*GAMES, "secret_hitler"])
def test_removing_luck_keeps_the_mean_and_cuts_the_variance(game):
    env = llm_envs.make(game, text=False)
    _, adjusted = results(env, "bayes", 0.1, games=70, effort=0.25)
    truth = true_win_rate(env, "bayes", 0.1, games=20_000)
    error = adjusted.std() / 70**0.5
    assert adjusted.mean() == pytest.approx(truth, abs=3 * error + 0.01)
    assert fewer_games(adjusted, truth) > 4


@pytest.mark.slow
def test_bayes_is_not_charged_for_missing_the_flukes_of_its_own_table():
    """Graded among players who never slip, it loses over 4 points a move, as `random` does."""
    assert regrets(llm_envs.make("avalon", text=False), "bayes", 0, 100).mean() < 2.5
