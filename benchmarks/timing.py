"""Rates in CPU time, and the loops that every game's benchmark shares.

A workload is a function that does some work and returns how many units that was.
"""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

import llm_envs
from llm_envs.wrappers import TextWrapper

ROUNDS = 5
SECONDS = 0.3


@dataclass
class Comparison:
    name: str
    ours: Callable[[], int]
    peer_name: str = ""
    peer: Callable[[], int] | None = None
    target: float | None = None
    """The least ratio to the peer."""


def rate(workload, clock=time.process_time, seconds=SECONDS):
    started, done = clock(), 0
    while (elapsed := clock() - started) < seconds:
        done += workload()
    return done / elapsed


def rates(comparison, seconds=SECONDS):
    """Median rates, after a warm-up. The two take turns, so that they meet the same load."""
    workloads = [each for each in (comparison.ours, comparison.peer) if each]
    for workload in workloads:
        workload()
    rounds = [[rate(each, seconds=seconds) for each in workloads] for _ in range(ROUNDS)]
    return [median(column) for column in zip(*rounds, strict=True)]


def aec_games(env):
    """Any PettingZoo env: a game of random legal moves, with every observation and mask."""

    def play():
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(legal[int(random.random() * len(legal))])
                decisions += 1
        return decisions

    return play


def aec(game, **options):
    return aec_games(llm_envs.make(game, **options))


def replies(game, **options):
    """Through TextWrapper: a prompt out and a JSON reply in, for every move."""
    env = TextWrapper(llm_envs.make(game, **options))

    def play():
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            _, _, terminated, _, info = env.last()
            env.step(None if terminated else f'{{"move": "{random.choice(info["legal_moves"])}"}}')
            decisions += not terminated
        return decisions

    return play


def batch(game, count=1024, **options):
    games = llm_envs.make_batch(game, count, seed=0, **options)
    games.reset()

    def step():
        games.step(games.sample())
        return count

    return step


def open_spiel(name, parameters, tensor):
    import pyspiel

    game = pyspiel.load_game(name, parameters)
    observe = getattr(pyspiel.State, tensor)

    def play():
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                observe(state)
                decisions += 1
            legal = state.legal_actions()
            state.apply_action(legal[int(random.random() * len(legal))])
        return decisions

    return play
