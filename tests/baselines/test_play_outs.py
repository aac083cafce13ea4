"""Play-outs, grades and luck removal on a game small enough to solve by hand.

A coin is hidden. The seat stakes 0, 1 or 2 on heads after a hint that is right three times in four,
and a die is then added to its result. There are two rounds.
"""

import sys

import numpy as np
import pytest
from gymnasium.spaces import Box

import llm_envs
from llm_envs.baselines.grading import PlayOutGrader
from llm_envs.baselines.luck import PlayOutLuckRemover
from llm_envs.compiled.events import pay
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.kernels import AGAIN
from llm_envs.compiled.play_outs import OWN_CHOICE, PlayOuts
from llm_envs.compiled.record import Int8, Record
from llm_envs.compiled.rng import Stream, randint
from llm_envs.core.env import GameEnv
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.state import ALL_SEEING, OVER
from tests.core.test_limits import Words

TIMID, BOLD = range(2)


class STATE(Record):
    rng: Stream
    turn: Int8
    round: Int8
    hint: Int8
    heads: Int8


@compiled
def start(state, log):
    state.turn, state.hint = 0, randint(state.rng, 2)
    redraw(state, 0)


@compiled
def redraw(state, seat):
    if seat != ALL_SEEING:
        state.heads = state.hint if randint(state.rng, 4) else 1 - state.hint


def reconstruct(state, view, mask):
    state.hint = view[0]


@compiled
def legal(state, seat, mask):
    for action in range(3):
        mask[action] = state.turn == 0


@compiled
def step(state, log, action, amount):
    if state.turn == AGAIN:
        start(state, log)
        return
    pay(log, 0, action * (2 * state.heads - 1) + randint(state.rng, 6) - 2.5)
    state.round += 1
    state.turn = AGAIN if state.round < 2 else OVER


@compiled
def observe(state, seat, view):
    view[0] = state.hint


@compiled
def choose(style, view, mask, stream, tables):
    return 2 * view[0] if style == BOLD else 0


class Stake(CompiledGame):
    name, seats, actions, wording = "stake", 1, 3, Words()
    view_space = Box(0, 1, (1,), np.int8)
    rules = view = worlds = sys.modules[__name__]

    def prepare(self, state, setup):
        pass


class StakeGrader(PlayOutGrader):
    worst = 4.0

    def styles(self, seat, opinion):
        return [BOLD]

    def world_count(self, observation):
        return 20_000


class StakeLuck(PlayOutLuckRemover):
    stand_ins, deals = (TIMID, BOLD), 400

    def style_of(self, policy):
        return UNKNOWN

    def world_count(self, decision):
        return 2


GAME = Stake(llm_envs.Settings())
PLAY_OUTS = PlayOuts(GAME, choose, ())


def seeing(hint):
    return {"observation": np.array([hint], np.int8), "action_mask": np.ones(3, np.int8)}


def test_the_moves_in_one_world_share_their_luck():
    worlds = GAME.redrawn(GAME.reconstructed(seeing(1)), 0, 4000, seed=0)
    moves = [llm_envs.Move(0), llm_envs.Move(2), OWN_CHOICE]
    nothing, two, own = PLAY_OUTS.rewards(worlds, moves, [BOLD], seed=0)[:, :, 0].T
    assert set(two - nothing) == {-2, 2}
    assert (two - nothing).mean() == pytest.approx(1, abs=0.1)
    assert (own == two).all()


@pytest.mark.parametrize(
    ("hint", "best", "regrets"), [(1, "2", [1, 0.5, 0]), (0, "0", [0, 0.5, 1])]
)
def test_a_grade_is_the_loss_in_expectation(hint, best, regrets):
    grades = [StakeGrader(PLAY_OUTS).grade(seeing(hint), action) for action in range(3)]
    assert [grade.regret for grade in grades] == pytest.approx(regrets, abs=0.05)
    assert {grade.best for grade in grades} == {best}


def test_noise_among_equal_moves_hardly_counts_as_loss():
    grader, rng = StakeGrader(PLAY_OUTS), np.random.default_rng(0)
    losses = [grader.loss(rng.normal(size=(100, 12)), 0)[1] for _ in range(300)]
    assert min(losses) == 0
    assert np.mean(losses) < 0.03  # The best sample mean leads by 0.16.


@pytest.mark.parametrize(("stakes", "truth"), [((0, 1), 0.5), ((2, 0), -1.0), ((1, 1), 0.0)])
def test_removing_luck_keeps_the_mean_and_cuts_the_variance(stakes, truth):
    env, luck, raw, adjusted = GameEnv(GAME, text=False), StakeLuck(PLAY_OUTS), [], []
    for seed in range(600):
        env.reset(seed=seed)
        raw.append(0.0)
        while not env.over:
            env.step(stakes[env.observe("player_0")["observation"][0]])
            raw[-1] += env.rewards["player_0"]
        adjusted.append(luck.rewards(env.record(), [UNKNOWN])[0])
    assert np.mean(adjusted) == pytest.approx(truth, abs=3 * np.std(adjusted) / 600**0.5)
    assert np.var(adjusted) < np.var(raw) / 2
