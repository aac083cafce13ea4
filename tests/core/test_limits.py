"""Games that stall, pay at the deal, hide an event from one seat, or take several numbers."""

import sys
from typing import NamedTuple

import numpy as np
import pytest
from gymnasium.spaces import Box

import llm_envs
from llm_envs.compiled.events import emit, event, pay
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import Int8, Int32, Record
from llm_envs.compiled.rng import Stream
from llm_envs.core.batch import Batch
from llm_envs.core.env import GameEnv
from llm_envs.core.events import EVERYONE, SPECTATOR, everyone_but
from llm_envs.core.state import OVER

WAIT, STOP, BABBLE = range(3)


class Words(llm_envs.Wording):
    rules = ""

    def move_name(self, action, observation):
        return str(action)

    def narrate(self, event):
        return event.kind


class Shared:
    name, seats, actions, wording, max_moves = "stall", 2, 3, Words(), 5
    view_space = Box(0, 99, (1,), np.int8)

    def amounts_problem(self, view, action, amounts):
        return None if len(amounts) == 3 else "give three"


@event("offer")
class Offer(NamedTuple):
    total: int


class PlainState(llm_envs.State):
    turn, opening_rewards = 0, (-1.0, -2.0)

    def legal(self, seat):
        return np.full(3, seat == self.turn, np.int8)

    def apply(self, action, amount):
        self.announce(everyone_but(1), self.turn, Offer(amount))
        self.turn = OVER if action == STOP else 1 - self.turn
        return (3.0, 0.0) if action == STOP else None

    def apply_amounts(self, action, amounts):
        return self.apply(action, sum(amounts))

    def observe(self, seat):
        return np.zeros(1, np.int8)


class Plain(Shared, llm_envs.Game):
    def start(self, seed, setup):
        return PlainState()


class STATE(Record):
    rng: Stream
    turn: Int8
    offered: Int32


@compiled
def start(state, log):
    pay(log, 0, -1.0)
    pay(log, 1, -2.0)


@compiled
def legal(state, seat, mask):
    for action in range(3):
        mask[action] = seat == state.turn


@compiled
def step(state, log, action, amount):
    for _ in range(5000 if action == BABBLE else 1):
        emit(log, EVERYONE & ~2, state.turn, Offer(state.offered))
    state.turn = OVER if action == STOP else 1 - state.turn
    if action == STOP:
        pay(log, 0, 3.0)


@compiled
def observe(state, seat, view):
    view[0] = 0


class Compiled(Shared, CompiledGame):
    rules = view = sys.modules[__name__]

    def prepare(self, state, setup):
        pass

    def enter_amounts(self, state, action, amounts):
        state.offered = sum(amounts)
        return 0


@pytest.fixture(params=[Plain, Compiled])
def env(request):
    env = GameEnv(request.param(llm_envs.Settings()))
    env.reset(seed=0)
    return env


def test_a_stalled_game_is_truncated(env):
    steps = []
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        steps.append((terminated, truncated, observation["action_mask"].any()))
        assert bool(env.pending()) != truncated
        env.step(None if truncated else WAIT)
    assert steps == [(False, False, True)] * 5 + [(False, True, False)] * 2


def test_a_game_that_ends_with_its_last_move_is_not_truncated(env):
    for action in [WAIT] * 4 + [STOP]:
        env.step(action)
    assert env.last()[2:4] == (True, False)


def test_a_batch_truncates_each_game_at_its_own_limit_and_pays_the_deal(env):
    batch = Batch(env.game, 2, seed=0)
    totals = batch.reset().rewards
    ends = []
    for number in range(1, 13):
        result = batch.step([WAIT, STOP if number in (2, 12) else WAIT])
        totals = totals + result.rewards
        ends += [(number, game, result.truncated[game]) for game in result.done.nonzero()[0]]
    assert ends == [(2, 1, False), (5, 0, True), (7, 1, True), (10, 0, True), (12, 1, False)]
    assert totals.tolist() == [[-3, -6], [3, -6]]


def test_a_move_carries_several_numbers_to_everybody_but_one_seat(env):
    for wrong in (
        {"amounts": (1, 2)},
        {"amounts": (1, 2, 0.5)},
        {"amounts": (1, 2, 3), "amount": 1},
    ):
        with pytest.raises(llm_envs.IllegalMove, match="mount"):
            env.step(llm_envs.Move(WAIT, **wrong))
    env.step(llm_envs.Move(WAIT, amounts=(1, 2, 3)))
    (offer,) = env.all_events()
    assert offer.data == Offer(total=6)
    assert [offer.reaches(reader) for reader in (0, 1, SPECTATOR)] == [True, False, True]
    assert ["offer" in env.observe(agent)["text"] for agent in env.agents] == [True, False]


def test_too_many_events_in_one_step_are_an_error_and_not_a_loss():
    env = GameEnv(Compiled(llm_envs.Settings()))
    env.reset(seed=0)
    with pytest.raises(RuntimeError, match="must pause with the turn AGAIN"):
        env.step(BABBLE)
